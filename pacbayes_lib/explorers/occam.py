"""A prior on the thresholds, and the Occam bound that it gives to each of them."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy import special

import pacbayes_lib as pb
from pacbayes_lib._core.check import Array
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

_TIE = 1e-12  # The leftmost of thresholds this close is the best, whatever the rounding.


class _Curves(NamedTuple):
    empirical: Array
    prior: Array
    bounds: Array
    uniform_bounds: Array
    best: int


class OccamExplorer(Explorer):
    """Occam's bound for each of 101 thresholds, under a prior that you place (Theorem 2.3).

    The prior mass of the threshold t is proportional to ``exp(-abs(t - centre) / width)``. At
    ``n=30`` the sample is ``finite.ThresholdProblem().sample(30, seed=0)``.

    Parameters: `centre`, `width`, `n` and `delta`.
    """

    _kind = "occam"
    _picture_text = (
        "Left: the empirical risk, true risk and Occam bound of each threshold, with dots at the "
        "lowest bound and its true risk, and a dotted line for the uniform prior. Right: the "
        "prior, a peak that falls away on both sides of its centre, and the uniform prior."
    )

    centre = Number(0.5, "centre", "of the prior", (0, 1), step=0.01)
    # At the least width the far thresholds have mass e^-500, which a double still holds.
    width = Number(0.2, "width", "of the prior", (0.002, 10))
    n = Number(30, "N", "sample size", (1, LARGEST_N), whole=True)
    delta = delta_control()

    def readouts(self) -> dict[str, float]:
        _, prior, bounds, uniform_bounds, best = self._curves()
        return {
            "occam": float(bounds[best]),
            "threshold": float(PROBLEM.thresholds[best]),
            "true_risk": float(PROBLEM.true_risks[best]),
            "bits": float(-np.log2(prior[best])),
            "uniform": float(uniform_bounds.min()),
        }

    def _curves(self) -> _Curves:
        n, delta = self.n, self.delta
        empirical = empirical_risks(n)
        prior = special.softmax(-np.abs(PROBLEM.thresholds - self.centre) / self.width)
        # Ranked before the cap, so that there is a best threshold even when every bound is 1.
        uncapped = empirical + np.sqrt(-(np.log(prior) + np.log(delta)) / (2 * n))
        return _Curves(
            empirical,
            prior,
            bounds=np.asarray(pb.occam_bound(empirical, prior, n, delta)),
            uniform_bounds=np.asarray(pb.occam_bound(empirical, UNIFORM, n, delta)),
            best=int(np.argmax(uncapped <= uncapped.min() + _TIE)),
        )

    def _data(self) -> dict[str, Any]:
        return script_data()

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        thresholds = PROBLEM.thresholds
        empirical, prior, bounds, uniform_bounds, best = self._curves()

        left.plot(thresholds, bounds, **line("occam", label="Occam, your prior"))
        # Under the uniform prior, Occam's bound is Hoeffding's at δ/101, so it takes that style.
        left.plot(thresholds, uniform_bounds, **line("hoeffding", label="Occam, uniform prior"))
        left.plot(thresholds, empirical, **line("empirical"))
        left.plot(thresholds, PROBLEM.true_risks, **line("truth"))
        left.plot(thresholds[best], bounds[best], "o", color=colour("occam"))
        left.plot(thresholds[best], PROBLEM.true_risks[best], "o", ms=4, color=colour("truth"))
        left.set(xlabel="threshold", ylabel="risk", ylim=(0, 1.04))
        left.legend(loc="upper left", fontsize=8)

        right.bar(thresholds, prior, 0.01, color=colour("prior"), alpha=0.6, label="your prior")
        right.axhline(1 / thresholds.size, **line("hoeffding", label="uniform prior"))
        right.plot(thresholds[best], prior[best], "o", color=colour("occam"))
        right.set(xlabel="threshold", ylabel="prior mass P(h)")
        right.legend(fontsize=8)
