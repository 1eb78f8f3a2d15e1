"""What makes a result a certificate: the split of the sample, and the shares of δ.

Nothing here trains a model or needs more than NumPy. Every certificate of the library comes
through this module.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

import pacbayes_lib as pb
from pacbayes_lib._core import check
from pacbayes_lib._core.check import Array
from pacbayes_lib._core.rounding import EPS

Rows = NDArray[np.intp]
Candidate = TypeVar("Candidate")

#: The standard deviations that `certify` tries for a prior, relative to its typical weight.
SPREADS = (0.06, 0.25, 1.0)
#: The standard deviations that `certify_network` tries for each tensor, in that tensor's unit.
PRIOR_DEVIATIONS = np.geomspace(1e-5, 100, 256)
_MONTE_CARLO_SHARE = 0.1
_MARGIN = 1e-9


def prior_size(n: int, prior_fraction: float) -> int:
    """The size of the prior set: the nearest whole number, which must leave a risk set."""
    fraction = check.single("prior_fraction", check.probability("prior_fraction", prior_fraction))
    size = round(fraction * n)
    if size >= n:
        raise ValueError(
            f"prior_fraction = {fraction:g} gives the prior all {n} points and leaves no risk set. "
            "Choose a smaller one."
        )
    return size


def training_size(n: int, train_fraction: float, unit: str) -> int:
    """How many of `n` rows or groups train the model: at least one, and not all."""
    fraction = check.single("train_fraction", check.probability("train_fraction", train_fraction))
    size = round(fraction * n)
    if size in (0, n):
        purpose, remedy = ("test", "smaller") if size else ("train", "larger")
        raise ValueError(
            f"train_fraction = {fraction:g} leaves none of the {n:,} {unit} to {purpose} on. "
            f"Choose a {remedy} one, or pass prefit=True for a model that is already fitted."
        )
    return size


def random_split(n: int, size: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """`size` of the numbers below `n`, and the others. No data go in, so none can affect it."""
    first, rest = np.split(rng.permutation(n), [size])
    return first, rest


def split_rows(
    count: int, size: int, groups: Rows | None, rng: np.random.Generator
) -> tuple[Rows, Rows]:
    """Training rows in a random order, and test rows: `size` of `count` rows or groups train."""
    trains = np.zeros(count, dtype=bool)
    trains[random_split(count, size, rng)[0]] = True
    if groups is not None:
        trains = trains[groups]
    return rng.permutation(np.flatnonzero(trains)), np.flatnonzero(~trains)


def warn_if_dependent(x: Array, split: int, stacklevel: int = 3) -> None:
    """For samples of single real inputs, along the last axis, that are split in the order given."""
    n, steps = x.shape[-1], np.diff(x)
    repeats = np.max(np.sum(np.diff(np.sort(x)) == 0, axis=-1))
    in_order = (steps >= 0).all(-1) | (steps <= 0).all(-1)
    if repeats > n / 10:
        warnings.warn(
            f"{repeats} of the {n} inputs of a sample in x repeat an earlier one. That is harmless "
            "if new inputs would too. If they are copies, the points are not independent draws "
            "and the bound is no certificate. Drop the copies.",
            stacklevel=stacklevel,
        )
    # Twelve independent inputs are in order about four times in a billion.
    if split and n >= 12 and np.any(in_order & steps.any(-1)):
        warnings.warn(
            "x is sorted, so its last points are not independent draws and the bound is no "
            "certificate. Shuffle the points first.",
            stacklevel=stacklevel,
        )


def with_margin(q: Any, kl: Any) -> tuple[Any, Any]:
    """q and KL raised past the rounding error of the float64 sums and solves that gave them."""
    return np.minimum(q + _MARGIN, 1.0), np.maximum(kl, 0) + _MARGIN


class Evidence(NamedTuple, Generic[Candidate]):
    chosen: Candidate
    q_estimate: float
    q: float
    kl: float
    bound: float


@dataclass(frozen=True)
class DeltaShares:
    """How a PAC-Bayes certificate divides δ among all that is chosen on its risk set.

    The risk set has `n` rows, and there are a number of `priors`. `draws` is 0 if q is exact.
    """

    n: int
    delta: float
    priors: int
    draws: int

    @property
    def betas(self) -> Array:
        """The best β is near √(2α / q(1 - q)). These suit nα = 6 and q from 1/2 to 1/250."""
        return math.sqrt(12 / self.n) * np.array([2.0, 4, 8, 16])

    @property
    def monte_carlo(self) -> float:
        return self.delta * _MONTE_CARLO_SHARE if self.draws else 0.0

    @property
    def each_prior(self) -> float:
        """The grid bound divides this again among the values of β."""
        return (self.delta - self.monte_carlo) / self.priors

    def q_bound(self, estimate: float) -> float:
        return pb.chernoff_bound(estimate, self.draws, self.monte_carlo) if self.draws else estimate

    def bound(self, q: float, kl: float) -> float:
        return pb.catoni_grid_bound(q, kl, self.n, self.each_prior, self.betas)

    def certify(
        self,
        candidates: Sequence[Candidate],
        trial: Callable[[Candidate], tuple[float, float]],
        final: Callable[[Candidate], tuple[float, float]],
    ) -> Evidence[Candidate]:
        """Choose a posterior and its prior, and then bound its risk (Theorem 11.2).

        Both functions give a candidate's q and KL. `trial` may be rough. `final` is called once,
        after the choice, and must give q exactly or as the mean of `draws` fresh draws.
        """
        chosen = min(candidates, key=lambda one: self.bound(*with_margin(*trial(one))))
        estimate, kl = map(float, with_margin(*final(chosen)))
        q = self.q_bound(estimate)
        return Evidence(chosen, estimate, q, kl, self.bound(q, kl))


@dataclass(frozen=True)
class NetworkShares:
    """How `certify_network` divides δ, for a risk set of `n` rows and a number of `tensors`.

    A tenth is for the draws. Half of the rest is for one fixed prior as its own posterior. The
    other half is shared equally among the priors that have a deviation from the grid for each
    tensor, which adds the logarithm of their number to the KL.
    """

    n: int
    delta: float
    tensors: int

    @property
    def monte_carlo(self) -> float:
        return self.delta * _MONTE_CARLO_SHARE

    @property
    def grid_term(self) -> float:
        return self.tensors * math.log(len(PRIOR_DEVIATIONS))

    def q_bound(self, error_rates: Array) -> float:
        """A bound on q, from i.i.d. numbers in [0, 1] whose mean it is."""
        mean, variance = with_margin(error_rates.mean(), error_rates.var(ddof=1))
        return pb.empirical_bernstein_bound(
            mean, min(variance, 0.5), len(error_rates), self.monte_carlo
        )

    def bound(self, q: float, kl: float | None) -> float:
        """`kl` is None for the fixed prior. It has not seen the rows, so they are a test set."""
        half = (self.delta - self.monte_carlo) / 2
        if kl is None:
            return pb.chernoff_bound(q, self.n, half)
        return pb.maurer_bound(q, kl + self.grid_term + _MARGIN, self.n, half)


class HeldOut(NamedTuple):
    q: Any  # None if there are no rows.
    n: int
    bound: float
    inequality: str


def held_out_bound(losses: NDArray[Any], groups: Rows | None, delta: float) -> HeldOut:
    """The test-set bound for these losses. With `groups`, each group is one example.

    Booleans are a 0-1 loss, and get the binomial tail. Numbers get Chernoff's bound even if each
    is 0 or 1, since the loss of a new row might not be.
    """
    rows = len(losses)
    if not rows:
        return HeldOut(None, 0, 1.0, "none")
    if groups is None and losses.dtype == bool:
        errors = int(np.count_nonzero(losses))
        bound = pb.binomial_tail_bound(errors, rows, delta)
        return HeldOut(errors / rows, rows, bound, "binomial tail")
    if groups is not None:
        sizes = np.bincount(groups)
        losses = np.bincount(groups, losses)[sizes > 0] / sizes[sizes > 0]
    q, n = float(losses.mean()), len(losses)
    raised = min(q * (1 + 2 * rows * EPS), 1.0)  # past the rounding of the sums
    return HeldOut(q, n, pb.chernoff_bound(raised, n, delta), "Chernoff")


def class_shares(delta: float, classes: int) -> tuple[float, float]:
    """The parts of δ for the overall bound and for each class, so that all hold together."""
    return delta / 2, delta / (2 * classes)
