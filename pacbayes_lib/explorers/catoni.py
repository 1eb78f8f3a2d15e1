"""The Gibbs posterior as β varies, and Catoni's bound when β is chosen from a grid."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from pacbayes_lib import finite
from pacbayes_lib._core.check import Array, Result
from pacbayes_lib.explorers._shared.controls import Number, delta_control
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.explorers._shared.thresholds import (
    LARGEST_N,
    PROBLEM,
    UNIFORM,
    empirical_risks,
    script_data,
)
from pacbayes_lib.plots.style import colour, line

_BETA_AXIS = (0.05, 50)
_GRID_RANGE = (0.1, 10)


class CatoniExplorer(Explorer):
    """Catoni's bound at the Gibbs posterior (Proposition 4.3), and on a grid of β (Theorem 4.6).

    The problem is `finite.ThresholdProblem` with a uniform prior. The sample is the first `n`
    points of one sequence, which starts with the book's running sample of 30. The grid cuts the
    range from 0.1 to 10 into `points` equal parts on a logarithmic scale, and takes their middles.

    Parameters: `beta`, `points`, `n` and `delta`.
    """

    _kind = "catoni"
    _picture_text = (
        "Left: the Gibbs posterior concentrates on the thresholds with the fewest errors. Right: "
        "Catoni's bound falls and then rises as β grows. The bounds of a grid of J values lie a "
        "little above it, because each has ln J added to its KL."
    )

    beta = Number(1.0, "β", "Catoni's parameter", _BETA_AXIS)
    points = Number(5, "J", "points in the grid", (1, 100), whole=True)
    n = Number(30, "N", "sample size", (5, LARGEST_N), whole=True)
    delta = delta_control()

    def readouts(self) -> dict[str, float]:
        posterior, q, kl, bound = self._fit(self.beta)
        return {
            "q": float(q),
            "kl": float(kl),
            "catoni": float(bound),
            "catoni_grid": float(np.min(self._bound(self._grid(), 1 / self.points))),
            "true_risk": float(finite.gibbs_risk(posterior, PROBLEM.true_risks)),
        }

    def _grid(self) -> Array:
        return np.geomspace(*_GRID_RANGE, 2 * self.points + 1)[1::2]

    def _fit(self, beta: ArrayLike, share: float = 1) -> finite._GibbsBound:
        """The Gibbs posterior and Catoni's bound on it, given this share of δ."""
        risks = empirical_risks(self.n)
        return finite._gibbs_bound(risks, UNIFORM, self.n, share * self.delta, beta)

    def _bound(self, beta: ArrayLike, share: float = 1) -> Result:
        return self._fit(beta, share).bound

    def _data(self) -> dict[str, Any]:
        return script_data() | {"grid_range": list(_GRID_RANGE)}

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        thresholds, posterior = PROBLEM.thresholds, self._fit(self.beta)[0]
        heights = 0.76 * posterior / posterior.max()
        left.bar(
            thresholds, heights, 0.01, color=colour("posterior"), label="posterior, scaled to fit"
        )
        left.plot(thresholds, empirical_risks(self.n), **line("empirical"))
        left.plot(thresholds, PROBLEM.true_risks, **line("truth"))
        left.set(xlabel="threshold", ylabel="error rate", ylim=(0, 1))

        betas, grid = np.geomspace(*_BETA_AXIS, 200), self._grid()
        right.semilogx(betas, self._bound(betas), **line("catoni"))
        right.plot(betas, self._fit(betas)[0] @ PROBLEM.true_risks, **line("truth"))
        on_grid = self._bound(grid, 1 / self.points)
        right.vlines(grid, self._bound(grid), on_grid, color=colour("catoni_grid"))
        right.plot(grid, on_grid, ".", color=colour("catoni_grid"), label="grid, with ln J added")
        right.plot(self.beta, self._bound(self.beta), "o", color=colour("catoni"))
        right.set(xlabel="β", ylabel="bound on the true risk", ylim=(0, 1.03))
        left.legend(loc="upper right", fontsize=8)
        right.legend(loc="upper center", fontsize=8)
