"""A posterior over thresholds: widening it raises its empirical risk and lowers its KL."""

import numpy as np
from scipy import special

from pacbayes_lib import finite
from pacbayes_lib._core import Array, as_bound, complexity_term
from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, controls, thresholds

_WIDTHS = (0.002, 2)
_CURVES = {
    "bound": ("mcallester_1999", "McAllester (Theorem 3.5)"),
    "q": ("empirical", "empirical risk q"),
    "p": ("truth", "true risk p"),
}


class McAllesterExplorer(Explorer):
    """A Gaussian posterior over 101 thresholds, and McAllester's bound under a uniform prior.

    The bound is Theorem 3.5. It is a little looser than the McAllester–Maurer bound, which
    `mcallester_bound` computes. The width is the Gaussian's standard deviation. At ``n=30`` the
    sample is the running example's; a larger `n` adds points to it.

    Parameters: `centre`, `width`, `n` and `delta`.
    """

    _picture_text = (
        "Left: a Gaussian posterior over thresholds, with their empirical and true risks. "
        "Right: McAllester's bound and both Gibbs risks, against the posterior's width."
    )

    centre = Number(0.6, "centre", "of the posterior", (0, 1), step=0.005)
    width = Number(0.02, "width", "of the posterior", _WIDTHS)
    n = controls.n(30, (1, thresholds.LARGEST_N))
    delta = controls.delta()

    def readouts(self) -> dict[str, float]:
        return self._values(self.width)

    def _posterior(self, width: float) -> Array:
        return special.softmax(-0.5 * ((thresholds.POSITIONS - self.centre) / width) ** 2)

    def _values(self, width: float) -> dict[str, float]:
        posterior = self._posterior(width)
        q = float(finite.gibbs_risk(posterior, thresholds.empirical_risks(self.n)))
        p = float(finite.gibbs_risk(posterior, thresholds.TRUE_RISKS))
        kl = float(finite.kl_divergence(posterior, thresholds.UNIFORM))
        margin = np.sqrt(complexity_term(kl + np.log(2 * self.n), 2 * self.n - 1, self.delta))
        return {"q": q, "kl": kl, "bound": float(as_bound(q + margin)), "p": p}

    def _data(self) -> Data:
        return thresholds.script_data()

    def _draw(self, left: Panel, right: Panel) -> None:
        thresholds.draw_posterior(left, self._posterior(self.width))
        thresholds.draw_risks(left, self.n)
        left.finish("threshold", "risk", ylim=(0, 1), legend="upper left")

        right.sweep(self._values, np.geomspace(*_WIDTHS, 70), _CURVES, self.width)
        right.set(xscale="log", ylim=(0, 1.02))
        right.finish("width of the posterior", "Gibbs risk", legend="upper left")
