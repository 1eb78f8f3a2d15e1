"""From draws of a posterior, and its KL, to a bound on its true Gibbs risk."""

from typing import Any

import pacbayes_lib as pb
from pacbayes_lib._core import Array, Ledger, check, with_margin

ROWS_PER_DRAW = 32
_DRAWS = "the draws"


def ledger_for(delta: float, draws: bool = True) -> Ledger:
    """A tenth is for the draws, if q is not exact."""
    ledger = Ledger(delta)
    if draws:
        ledger.spend(_DRAWS, delta * 0.1)
    return ledger


def usual_draws(n: int) -> int:
    return min(max(n // 2, 4000), 20_000)


class RiskBound:
    """The bound for a risk set of `n` rows, which spends `share` of the ledger on `name`.

    That is divided among some `priors`. The inequality is Maurer's, or with `betas` the best of
    Catoni's on that grid.
    """

    def __init__(
        self,
        ledger: Ledger,
        n: int,
        name: str,
        share: float | None = None,
        priors: int = 1,
        betas: tuple[float, ...] = (),
    ) -> None:
        self.ledger, self.n, self.betas = ledger, n, betas
        self.monte_carlo = ledger.shares.get(_DRAWS, 0.0)
        self.each_prior = ledger.spend(name, share, priors)

    def q_bound(self, mean: float, draws: int, variance: float | None = None) -> float:
        """A bound on q, from i.i.d. numbers in [0, 1] whose mean it is. With none, it is exact."""
        if variance is not None:
            return pb.empirical_bernstein_bound(mean, min(variance, 0.5), draws, self.monte_carlo)
        return pb.chernoff_bound(mean, draws, self.monte_carlo) if draws else mean

    def bound(self, q: float, kl: float | None) -> float:
        """`kl` is None for a fixed prior as its own posterior, to which the rows are a test set."""
        if kl is None:
            return pb.chernoff_bound(q, self.n, self.each_prior)
        if not self.betas:
            return pb.maurer_bound(q, kl, self.n, self.each_prior)
        return pb.catoni_grid_bound(q, kl, self.n, self.each_prior, self.betas)

    def evidence(self, losses: Array, kl: float | None) -> dict[str, Any]:
        """A certificate's numbers, from the mean loss of each draw on rows of its own."""
        mean, variance = with_margin(losses.mean(), losses.var(ddof=1))
        q = self.q_bound(mean, len(losses), variance)
        return {
            "bound": self.bound(q, None if kl is None else with_margin(q, kl)[1]),
            "q": q,
            "q_estimate": float(losses.mean()),
            "draws": len(losses),
            "n": self.n,
            "delta": self.ledger.delta,
        }


def checked_draws(draws: int | None) -> int | None:
    if draws is not None and (draws := check.single_count("draws", draws, 10**7)) == 1:
        raise ValueError("draws must be at least 2, for there to be a variance, got draws = 1")
    return draws
