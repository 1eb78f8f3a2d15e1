"""A prior on the thresholds, and the Occam bound that it gives to each of them."""

import numpy as np
from scipy import special

import pacbayes_lib as pb
from pacbayes_lib._core import Array
from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, controls, thresholds

_TIE = 1e-12  # The leftmost of thresholds this close is the best, whatever the rounding.


class OccamExplorer(Explorer):
    """Occam's bound for each of 101 thresholds, under a prior that you place (Theorem 2.3).

    The prior mass of the threshold t is proportional to ``exp(-abs(t - centre) / width)``. At
    ``n=30`` the sample is ``finite.ThresholdProblem().sample(30, seed=0)``.

    Parameters: `centre`, `width`, `n` and `delta`.
    """

    _picture_text = (
        "Left: the empirical risk, true risk and Occam bound of each threshold, with dots at the "
        "lowest bound and its true risk, and a dotted line for the uniform prior. Right: the "
        "prior, a peak that falls away on both sides of its centre, and the uniform prior."
    )

    centre = Number(0.5, "centre", "of the prior", (0, 1), step=0.01)
    # At the least width the far thresholds have mass e^-500, which a double still holds.
    width = Number(0.2, "width", "of the prior", (0.002, 10))
    n = controls.n(30, (1, thresholds.LARGEST_N))
    delta = controls.delta()

    def readouts(self) -> dict[str, float]:
        prior = self._prior()
        # Ranked before the cap, so that there is a best threshold even when every bound is 1.
        margins = np.sqrt(-(np.log(prior) + np.log(self.delta)) / (2 * self.n))
        uncapped = thresholds.empirical_risks(self.n) + margins
        best = np.argmax(uncapped <= uncapped.min() + _TIE)
        return {
            "occam": float(self._bounds(prior)[best]),
            "threshold": float(thresholds.POSITIONS[best]),
            "true_risk": float(thresholds.TRUE_RISKS[best]),
            "bits": float(-np.log2(prior[best])),
            "uniform": float(self._bounds(thresholds.UNIFORM).min()),
        }

    def _prior(self) -> Array:
        return special.softmax(-np.abs(thresholds.POSITIONS - self.centre) / self.width)

    def _bounds(self, prior: Array) -> Array:
        return pb.occam_bound(thresholds.empirical_risks(self.n), prior, self.n, self.delta)

    def _data(self) -> Data:
        return thresholds.script_data()

    def _draw(self, left: Panel, right: Panel) -> None:
        x, prior, best = thresholds.POSITIONS, self._prior(), self.readouts()

        left.line(x, self._bounds(prior), "occam", label="Occam, your prior")
        # Under the uniform prior, Occam's bound is Hoeffding's at δ/101, so it takes that style.
        left.line(x, self._bounds(thresholds.UNIFORM), "hoeffding", label="Occam, uniform prior")
        thresholds.draw_risks(left, self.n)
        left.dot(best["threshold"], best["occam"], "occam")
        left.dot(best["threshold"], best["true_risk"], "truth", markersize=4)
        left.finish("threshold", "risk", ylim=(0, 1.04), legend="upper left")

        right.bars(x, prior, 0.01, "prior", alpha=0.6, label="your prior")
        right.horizontal(1 / x.size, "hoeffding", label="uniform prior")
        right.dot(best["threshold"], 2 ** -best["bits"], "occam")
        right.finish("threshold", "prior mass P(h)", legend="best")
