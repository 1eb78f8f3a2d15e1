"""The two halves of the generic theorem: a comparator's exponential moment, and inversion."""

import numpy as np
from scipy import special, stats

import pacbayes_lib as pb
from pacbayes_lib.bounds.comparator import Comparator
from pacbayes_lib.explorers._shared import Choice, Explorer, Number, Panel, controls

# The square is one-sided: the moment of 2(p - q)² has so flat a peak that the search is slow.
_LABELS = {
    "square": "square: s(p − q)₊²",
    "difference": "difference: s(p − q)",
    "catoni": "Catoni's, with β = s",
    "kl": "kl(q, p), which has no scale",
}


class ComparatorExplorer(Explorer):
    """A comparator's exponential moment against r, and the bound that it gives (Theorem 5.2).

    Parameters: `comparator` ("square", "difference", "catoni" or "kl"), `scale`, `q`, `kl`, `n`
    and `delta`. The scale multiplies the square and the difference, is Catoni's β, and has no
    effect on kl. `n` is at most 50, so that the browser can find the moment within one frame;
    `generic_bound` goes further. The readout `level` is the complexity term, (KL + ln(I/δ))/N.
    """

    _picture_text = (
        "Left: the comparator's log-moment against the true risk r, with its supremum marked. "
        "Right: the comparator against p. The bound is where it reaches the complexity term."
    )

    comparator = Choice("Δ", "comparator", _LABELS)
    scale = Number(2.0, "s", "scale", (0.5, 6), step=0.05)
    q = controls.q(0.02)
    kl = controls.kl(1.0)
    n = controls.n(30, (1, 50), step=1)
    # With δ near 1 the complexity term could be small enough to show the search's error of 1e-10.
    delta = controls.delta(limits=(1e-100, 0.5))

    def readouts(self) -> dict[str, float]:
        case = self.q, self.kl, self.n, self.delta
        if self.comparator == "catoni":
            log_moment, bound = 0.0, pb.catoni_bound(*case, self.scale)
        else:
            function = self._function()
            log_moment, bound = pb.log_moment(function, self.n), pb.generic_bound(function, *case)
        return {
            "moment": float(np.exp(log_moment)),
            "level": float(self.kl + log_moment - np.log(self.delta)) / self.n,
            "bound": bound,
            "pac_bayes_kl": pb.pac_bayes_kl_bound(*case),
        }

    def _function(self) -> Comparator:
        s = self.scale
        functions: dict[str, Comparator] = {
            "square": lambda q, p: s * np.maximum(p - q, 0) ** 2,
            "difference": lambda q, p: s * (p - q),
            "catoni": lambda q, p: -np.log1p(p * np.expm1(-s)) - s * q,
            "kl": pb.kl_bernoulli,
        }
        return functions[self.comparator]

    def _draw(self, left: Panel, right: Panel) -> None:
        n, function, values = self.n, self._function(), self.readouts()
        style = {"catoni": "catoni", "kl": "pac_bayes_kl"}.get(self.comparator, "generic")
        risks = np.linspace(0, 1, 301)[1:-1]

        k = np.arange(n + 1)[:, None]
        terms = stats.binom.logpmf(k, n, risks) + n * function(k / n, risks)
        supremum = np.log(values["moment"])
        top = max(4, 1.2 * supremum)
        left.horizontal(supremum, "guide", label=r"supremum, $\ln I_\Delta$")
        left.line(risks, special.logsumexp(terms, axis=0), style, label=None)
        left.finish("true risk r", "log-moment", ylim=(-0.06 * top, top), legend="upper left")

        level, curve = values["level"], function(self.q, risks)
        right.band(risks[curve <= level], -level, level, style, alpha=0.16, label="feasible p")
        right.horizontal(level, "guide", label="complexity term")
        right.line(risks, curve, style, label="Δ(q, p)")
        right.dot(values["bound"], level, style, label="bound")
        right.finish("p", "comparator", ylim=(-0.6 * level, 2.2 * level), legend="upper right")
