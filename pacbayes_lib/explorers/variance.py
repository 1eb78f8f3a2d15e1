"""Four test-set bounds for a loss with three values."""

import numpy as np

import pacbayes_lib as pb
from pacbayes_lib.explorers._shared import Explorer, Number, Panel, controls

_ETAS = 0.8 / 2 ** np.arange(8)
_CURVES = {
    "chernoff": ("chernoff", "Chernoff"),
    "empirical_bernstein": ("group_1", "empirical Bernstein"),
    "split_kl": ("group_3", "split-kl"),
    "unexpected_bernstein": ("group_4", "unexpected Bernstein"),
}


class VarianceExplorer(Explorer):
    """Chernoff's bound beside three bounds that use the spread of the losses (Chapter 14).

    A fraction `share` of the `n` losses equal `middle`. Of the others, a fraction `ones` equal 1
    and the rest equal 0. The hypothesis is fixed, so there is no KL term.

    Parameters: `middle`, `share`, `ones`, `n` and `delta`.
    """

    _picture_text = (
        "Left: the frequencies of the three values of the loss. Right: each bound less the "
        "empirical risk, against the share of the middle value. Chernoff's bound is lowest when "
        "that share is small, and the other three fall below it as the share grows."
    )

    middle = Number(0.3, "μ", "middle value of the loss", (0.01, 0.99), step=0.01)
    share = Number(0.95, "share", "of losses equal to μ", (0, 1), step=0.01)
    ones = Number(0.3, "ones", "share of the others equal to 1", (0, 1), step=0.01)
    n = controls.n(1000, (10, 100_000), limits=(2, 100_000))
    delta = controls.delta(0.05)

    def readouts(self) -> dict[str, float]:
        return self._values(self.share)

    def _values(self, share: float) -> dict[str, float]:
        mu, n, delta = self.middle, self.n, self.delta
        zeros, ones = (1 - share) * (1 - self.ones), (1 - share) * self.ones
        q = share * mu + ones
        variance = (zeros * q**2 + share * (mu - q) ** 2 + ones * (1 - q) ** 2) * n / (n - 1)
        c = np.log(2 / delta) / n
        split = mu + (1 - mu) * pb.kl_inverse(ones, c) - mu * pb.kl_inverse_lower(zeros, c)
        # Theorem 14.5, for Z = (loss - μ)/(1 - μ).
        v, alpha = ones + zeros * (mu / (1 - mu)) ** 2, np.log(_ETAS.size / delta) / n
        margins = (v * (-np.log1p(-_ETAS) - _ETAS) + alpha) / _ETAS
        return {
            "chernoff": pb.chernoff_bound(q, n, delta),
            "empirical_bernstein": pb.empirical_bernstein_bound(q, min(variance, 0.5), n, delta),
            "split_kl": min(split, 1.0),
            "unexpected_bernstein": min(q + (1 - mu) * float(margins.min()), 1.0),
            "q": q,
            "variance": variance,
        }

    def _draw(self, left: Panel, right: Panel) -> None:
        others = 1 - self.share
        heights = others * (1 - self.ones), self.share, others * self.ones
        left.bars([0, self.middle, 1], heights, 0.06, "empirical")
        left.vertical(self.readouts()["q"], "truth", label="q")
        left.finish("loss", "share of the sample", ylim=(0, 1.05), legend="best")

        def margins(share: float) -> dict[str, float]:
            values = self._values(share)
            return {name: values[name] - values["q"] for name in _CURVES}

        right.sweep(margins, np.linspace(0, 1, 101), _CURVES, self.share)
        right.finish("share of losses equal to μ", "bound − q", ylim=(0, None), legend="lower left")
