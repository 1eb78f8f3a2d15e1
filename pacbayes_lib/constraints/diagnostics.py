"""Convergence diagnostics for Hamiltonian Monte Carlo."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_lib._core import check
from pacbayes_lib._core.check import Result

LOWEST_ACCEPTANCE, MOST_DIVERGENT, HIGHEST_R_HAT = 0.6, 0.01, 1.1


class MixingWarning(UserWarning):
    """The draws may not represent their target. A certificate made from them is still valid."""


@dataclass(frozen=True)
class Diagnostics:
    """How a run of Hamiltonian Monte Carlo went, after its warm-up.

    Attributes:
        acceptance: The fraction of proposals accepted. Below 0.6 is poor.
        divergences: The number of divergent transitions: trajectories whose energy grew without
            limit. More than 1% of the proposals is poor.
        proposals: The number of trajectories.
        r_hat: The largest split R-hat of the predictions, over 21 inputs. Above 1.1 is poor.
    """

    acceptance: float
    divergences: int
    proposals: int
    r_hat: float

    @property
    def poor(self) -> bool:
        """Whether any of the three is poor."""
        return not (
            self.acceptance >= LOWEST_ACCEPTANCE
            and self.divergences <= MOST_DIVERGENT * self.proposals
            and self.r_hat <= HIGHEST_R_HAT
        )

    def __str__(self) -> str:
        return (
            f"acceptance {self.acceptance:.2f}, {self.divergences} divergent transitions in "
            f"{self.proposals:,}, R-hat {self.r_hat:.2f}"
        )


def warn_if_poor(diagnostics: Diagnostics) -> None:
    """Warn the caller of the function that calls this."""
    if diagnostics.poor:
        message = (
            f"The chains mixed poorly ({diagnostics}). A certificate is still valid, but may be "
            "loose. Try a Sampler with more leaps or warmup, or a larger sigma."
        )
        warnings.warn(message, MixingWarning, stacklevel=3)


def r_hat(values: ArrayLike) -> Result:
    """Split R-hat, for values of shape (..., chains, draws).

    Each chain is cut in two. R-hat is the standard deviation of all the values over that within a
    half. It is near 1 if the halves agree, and infinite if no chain has moved.
    """
    values = check.real("values", values)
    check.require("values", values, np.isfinite(values), "be finite")
    if values.ndim < 2 or values.shape[-1] < 4 or not values.size:
        raise ValueError(
            f"values must have shape (..., chains, draws) with 4 draws or more, got {values.shape}"
        )
    n = values.shape[-1] // 2
    halves = np.concatenate([values[..., :n], values[..., -n:]], axis=-2)
    within = halves.var(axis=-1, ddof=1).mean(axis=-1)
    between = halves.mean(axis=-1).var(axis=-1, ddof=1)
    ratio = np.divide(between, within, out=np.full_like(within, np.inf), where=within > 0)
    return check.result(np.sqrt((n - 1) / n + ratio))
