"""The Gibbs posterior as β varies, and Catoni's bound when β is chosen from a grid."""

import numpy as np

from pacbayes_lib import finite
from pacbayes_lib._core import Array, ArrayLike
from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, controls, thresholds
from pacbayes_lib.plots.style import colour

_GRID_RANGE = (0.1, 10)


class CatoniExplorer(Explorer):
    """Catoni's bound at the Gibbs posterior (Proposition 4.3), and on a grid of β (Theorem 4.6).

    The problem is `finite.ThresholdProblem` with a uniform prior. The sample is the first `n`
    points of one sequence, which starts with the book's running sample of 30. The grid cuts the
    range from 0.1 to 10 into `points` equal parts on a logarithmic scale, and takes their middles.

    Parameters: `beta`, `points`, `n` and `delta`.
    """

    _picture_text = (
        "Left: the Gibbs posterior concentrates on the thresholds with the fewest errors. Right: "
        "Catoni's bound falls and then rises as β grows. The bounds of a grid of J values lie a "
        "little above it, because each has ln J added to its KL."
    )

    beta = controls.beta(1.0)
    points = Number(5, "J", "points in the grid", (1, 100), whole=True)
    n = controls.n(30, (5, thresholds.LARGEST_N))
    delta = controls.delta()

    def readouts(self) -> dict[str, float]:
        posterior, q, kl, bound = self._fit(self.beta)
        return {
            "q": float(q),
            "kl": float(kl),
            "catoni": float(bound),
            "catoni_grid": float(np.min(self._fit(self._grid(), 1 / self.points).bound)),
            "true_risk": float(finite.gibbs_risk(posterior, thresholds.TRUE_RISKS)),
        }

    def _grid(self) -> Array:
        return np.geomspace(*_GRID_RANGE, 2 * self.points + 1)[1::2]

    def _fit(self, beta: ArrayLike, share: float = 1) -> finite._GibbsBound:
        """The Gibbs posterior and Catoni's bound on it, given this share of δ."""
        risks = thresholds.empirical_risks(self.n)
        return finite._gibbs_bound(risks, thresholds.UNIFORM, self.n, share * self.delta, beta)

    def _data(self) -> Data:
        return thresholds.script_data() | {"grid_range": list(_GRID_RANGE)}

    def _draw(self, left: Panel, right: Panel) -> None:
        now = self._fit(self.beta)
        thresholds.draw_posterior(left, now.posterior)
        thresholds.draw_risks(left, self.n)
        left.finish("threshold", "error rate", ylim=(0, 1), legend="upper right")

        betas, grid = np.geomspace(*controls.BETA_AXIS, 200), self._grid()
        fits, on_grid = self._fit(betas), self._fit(grid, 1 / self.points).bound
        right.line(betas, fits.bound, "catoni")
        right.line(betas, fits.posterior @ thresholds.TRUE_RISKS, "truth")
        right.vlines(grid, self._fit(grid).bound, on_grid, color=colour("catoni_grid"))
        right.dot(grid, on_grid, "catoni_grid", markersize=3, label="grid, with ln J added")
        right.dot(self.beta, now.bound, "catoni")
        right.finish("β", "bound on the true risk", xscale="log", ylim=(0, 1.03), legend="best")
