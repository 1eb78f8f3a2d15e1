"""A vote of equally accurate voters whose errors are correlated, and its two certificates."""

import numpy as np
from scipy import special

import pacbayes_lib as pb
from pacbayes_lib._core import Array
from pacbayes_lib.explorers._shared import Explorer, Number, Panel, controls

_CURVES = {
    "first_order": ("group_2", "first-order bound"),
    "tandem": ("group_1", "tandem bound"),
    "vote": ("truth", "risk of the vote"),
}


class VoteExplorer(Explorer):
    """The risk of a majority vote, and its first-order and tandem bounds (Chapter 16).

    The voters have equal weight, so KL is 0. Each is right with probability `accuracy`, and the
    errors of any two have the given `correlation`: the number who err is beta-binomial. There are
    two labels, and a tie counts as an error. The bounds are for a sample of size `n` whose
    empirical risks equal the true ones.

    Parameters: `accuracy`, `correlation`, `voters`, `n` and `delta`.
    """

    _picture_text = (
        "Left: the distribution of the share of voters who are wrong. The vote errs where the "
        "share is at least one half. Right: as the correlation grows, the tandem bound rises in "
        "nearly a straight line, while the first-order bound stays level."
    )

    accuracy = Number(0.85, "accuracy", "of each voter, 1 − p", (0.4, 0.99), step=0.01)
    correlation = Number(0.1, "ρ", "correlation of their errors", (0, 1), step=0.01)
    voters = Number(51, "M", "number of voters", (1, 201), whole=True)
    n = controls.n(1000, (30, 1_000_000), limits=(1, 1e9))
    delta = controls.delta(0.05)

    def readouts(self) -> dict[str, float]:
        return self._values(self.correlation)

    def _wrong_counts(self, correlation: float) -> Array:
        """The probability that 0, 1, ..., M voters are wrong."""
        p, counts = 1 - self.accuracy, np.arange(self.voters + 1)
        if correlation == 1:
            return np.where(counts == 0, 1 - p, 0) + np.where(counts == self.voters, p, 0)

        # Rising products keep their precision as the correlation tends to 0; beta functions do not.
        def log_products(start: float) -> Array:
            factors = start * (1 - correlation) + counts[:-1] * correlation
            return np.append(0, np.log(factors).cumsum())

        log_choose = np.log(special.comb(self.voters, counts))
        return np.exp(
            log_choose + log_products(p) + log_products(1 - p)[::-1] - log_products(1)[-1]
        )

    def _values(self, correlation: float) -> dict[str, float]:
        p = 1 - self.accuracy
        t = p**2 + p * (1 - p) * (correlation + (1 - correlation) / self.voters)
        return {
            "vote": float(self._wrong_counts(correlation)[(self.voters + 1) // 2 :].sum()),
            "first_order": min(2 * pb.maurer_bound(p, 0, self.n, self.delta), 1.0),
            "tandem": pb.tandem_bound(t, 0, self.n, self.delta),
            "twice_p": 2 * p,
            "four_t": 4 * t,
        }

    def _draw(self, left: Panel, right: Panel) -> None:
        shares, chances = np.linspace(0, 1, self.voters + 1), self._wrong_counts(self.correlation)
        width, half = min(0.8 / self.voters, 0.08), (self.voters + 1) // 2
        left.bars(shares[:half], chances[:half], width, "posterior", label="vote right")
        left.bars(shares[half:], chances[half:], width, "truth", label="vote wrong")
        left.vertical(0.5, "guide")
        left.finish("W, the share of voters who are wrong", "probability", legend="upper right")

        right.sweep(self._values, np.linspace(0, 1, 41), _CURVES, self.correlation)
        right.finish("correlation ρ", "risk", ylim=(0, 1.05), legend="upper left")
