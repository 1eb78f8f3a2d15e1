"""Four test-set bounds for a loss with three values."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

import pacbayes_lib as pb
from pacbayes_lib._core.check import Result
from pacbayes_lib.explorers._shared.controls import Number, delta_control
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.plots.style import colour, line

_ETAS = 0.8 / 2 ** np.arange(8)
# The readout, style and label of each bound.
_BOUNDS = (
    ("chernoff", "chernoff", "Chernoff"),
    ("empirical_bernstein", "group_1", "empirical Bernstein"),
    ("split_kl", "group_3", "split-kl"),
    ("unexpected_bernstein", "group_4", "unexpected Bernstein"),
)


class VarianceExplorer(Explorer):
    """Chernoff's bound beside three bounds that use the spread of the losses (Chapter 14).

    A fraction `share` of the `n` losses equal `middle`. Of the others, a fraction `ones` equal 1
    and the rest equal 0. The hypothesis is fixed, so there is no KL term.

    Parameters: `middle`, `share`, `ones`, `n` and `delta`.
    """

    _kind = "variance"
    _picture_text = (
        "Left: the frequencies of the three values of the loss. Right: each bound less the "
        "empirical risk, against the share of the middle value. Chernoff's bound is lowest when "
        "that share is small, and the other three fall below it as the share grows."
    )

    middle = Number(0.3, "μ", "middle value of the loss", (0.01, 0.99), step=0.01)
    share = Number(0.95, "share", "of losses equal to μ", (0, 1), step=0.01)
    ones = Number(0.3, "ones", "share of the others equal to 1", (0, 1), step=0.01)
    n = Number(1000, "N", "sample size", (10, 100_000), limits=(2, 100_000), whole=True)
    delta = delta_control(0.05)

    def readouts(self) -> dict[str, float]:
        return {name: float(value) for name, value in self._values(self.share).items()}

    def _values(self, share: ArrayLike) -> dict[str, Result]:
        mu, n, delta, share = self.middle, self.n, self.delta, np.asarray(share)
        zeros, ones = (1 - share) * (1 - self.ones), (1 - share) * self.ones
        q = share * mu + ones
        variance = (zeros * q**2 + share * (mu - q) ** 2 + ones * (1 - q) ** 2) * n / (n - 1)
        c = np.log(2 / delta) / n
        split = mu + (1 - mu) * pb.kl_inverse(ones, c) - mu * pb.kl_inverse_lower(zeros, c)
        # Theorem 14.5, for Z = (loss - μ)/(1 - μ).
        v, alpha = ones + zeros * (mu / (1 - mu)) ** 2, np.log(_ETAS.size / delta) / n
        margins = (np.multiply.outer(v, -np.log1p(-_ETAS) - _ETAS) + alpha) / _ETAS
        return {
            "chernoff": pb.chernoff_bound(q, n, delta),
            "empirical_bernstein": pb.empirical_bernstein_bound(q, variance.clip(0, 0.5), n, delta),
            "split_kl": np.minimum(split, 1),
            "unexpected_bernstein": np.minimum(q + (1 - mu) * margins.min(axis=-1), 1),
            "q": q,
            "variance": variance,
        }

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        others, shares = 1 - self.share, np.linspace(0, 1, 101)
        heights = others * (1 - self.ones), self.share, others * self.ones
        left.bar([0, self.middle, 1], heights, 0.06, color=colour("empirical"))
        left.axvline(self.readouts()["q"], **line("truth", label="q"))
        left.set(xlabel="loss", ylabel="share of the sample", ylim=(0, 1.05))
        curves = self._values(shares)
        for name, style, label in _BOUNDS:
            right.plot(shares, curves[name] - curves["q"], **line(style, label=label))
        right.axvline(self.share, **line("guide"))
        right.set(xlabel="share of losses equal to μ", ylabel="bound − q", ylim=(0, None))
        left.legend(fontsize=8)
        right.legend(loc="lower left", fontsize=8)
