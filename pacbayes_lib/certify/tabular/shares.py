"""All that `certify` chooses on its risk set, and how δ is shared among the choices."""

import math

from pacbayes_lib.certify.posterior.bound import RiskBound, ledger_for

#: The standard deviations that are tried for a prior, relative to its typical weight.
SPREADS = (0.06, 0.25, 1.0)


def risk_bound(n: int, delta: float, draws: int) -> RiskBound:
    """Theorem 11.2, for a risk set of `n` rows. `draws` is 0 if q is exact."""
    # The best β is near √(2α / q(1 - q)). These suit nα = 6 and q from 1/2 to 1/250.
    betas = tuple(math.sqrt(12 / n) * factor for factor in (2, 4, 8, 16))
    name = f"the {len(SPREADS) * len(betas)} pairs of a prior's spread and a beta that were tried"
    return RiskBound(ledger_for(delta, draws > 0), n, name, priors=len(SPREADS), betas=betas)
