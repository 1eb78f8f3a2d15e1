"""How `certify_network` divides δ."""

import math

import numpy as np

from pacbayes_lib.certify.posterior.bound import RiskBound, ledger_for

#: The standard deviations that are tried for each tensor's prior, in that tensor's unit.
PRIOR_DEVIATIONS = np.geomspace(1e-5, 100, 256)


def risk_bounds(n: int, delta: float) -> tuple[RiskBound, RiskBound]:
    """For one fixed prior as its own posterior, and for the trained posterior."""
    ledger = ledger_for(delta)
    half = ledger.left / 2
    return (
        RiskBound(ledger, n, "the prior as its own posterior (Chernoff's bound)", half),
        RiskBound(ledger, n, "the trained posterior (Maurer's bound)", half),
    )


def grid_term(tensors: int) -> float:
    """The trained posterior's share is divided among all the priors, which adds this to the KL."""
    return tensors * math.log(len(PRIOR_DEVIATIONS))
