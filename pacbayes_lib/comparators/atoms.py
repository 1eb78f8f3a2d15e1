"""The distribution of (q, KL) that a comparator is fitted to."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import optimize

import pacbayes_lib as pb
from pacbayes_lib._core import Array, ArrayLike, check
from pacbayes_lib.bounds.comparator import Comparator
from pacbayes_lib.bounds.moment import peak_brackets

#: A bound this close to 1 is not worth the enormous slopes that it would take.
VACUOUS = 1 - 1e-7


@dataclass(frozen=True, eq=False)
class Atoms:
    q: Array
    kl: Array
    weights: Array
    n: int
    delta: float

    @classmethod
    def checked(cls, atoms: ArrayLike, weights: ArrayLike | None, n: int, delta: float) -> "Atoms":
        q, kl = _checked_atoms(atoms)
        delta = check.delta(delta)
        return cls(q, kl, _checked_weights(weights, q.size), check.single_count("n", n), delta)

    def __getitem__(self, which: np.ndarray) -> "Atoms":
        """Some of the atoms, with their weights as they were."""
        return replace(self, q=self.q[which], kl=self.kl[which], weights=self.weights[which])

    def __len__(self) -> int:
        return self.q.size

    @property
    def alpha(self) -> Array:
        return (self.kl - np.log(self.delta)) / self.n

    @property
    def conjectured_bounds(self) -> Array:
        return pb.conjectured_kl_bound(self.q, self.kl, self.n, self.delta)

    @property
    def own_betas(self) -> Array:
        """Each atom's β*, with 50 for infinity: e⁻⁵⁰ is below the precision of a double."""
        return pb.optimal_beta(self.q, self.kl, self.n, self.delta).clip(max=50)

    def worth_fitting(self) -> "Atoms":
        """Those that have weight and can have a bound below 1, with repeats merged."""
        kept = self[(self.weights > 0) & (self.conjectured_bounds < VACUOUS)]
        # NumPy sorts complex numbers many times faster than it sorts rows.
        pairs, place = np.unique(kept.q + 1j * kept.kl, return_inverse=True)
        weights = np.bincount(place, kept.weights).astype(float)
        return replace(self, q=pairs.real, kl=pairs.imag, weights=weights)

    def mean(self, bounds: Array) -> Array:
        """The expected bound along the last axis, if any atom that was left out gets 1."""
        return np.minimum(bounds, 1) @ self.weights + max(0.0, 1 - self.weights.sum())

    def bounds(self, comparator: Comparator) -> Array:
        return pb.generic_bound(comparator, self.q, self.kl, self.n, self.delta)

    def catoni_bounds(self, beta: ArrayLike) -> Array:
        return pb.catoni_bound(self.q, self.kl, self.n, self.delta, np.asarray(beta)[..., None])

    def best_beta(self) -> float:
        """The β with the lowest expected Catoni bound. The cap at 1 makes several local minima."""
        grid = np.union1d(np.geomspace(self.own_betas.min() / 2, 50, 2000), self.own_betas)
        brackets = peak_brackets(grid, -self.mean(self.catoni_bounds(grid)))
        found = [
            optimize.minimize_scalar(
                lambda beta: float(self.mean(self.catoni_bounds(beta))),
                bounds=(low, high),
                options={"xatol": 1e-10},
            )
            for low, high in zip(*brackets, strict=True)
        ]
        return float(min(found, key=lambda result: result.fun).x)


def _checked_atoms(atoms: Any) -> tuple[Array, Array]:
    try:
        rows = atoms if isinstance(atoms, np.ndarray) and atoms.ndim else list(atoms)
    except TypeError:
        raise ValueError(f"atoms must be a list of (q, kl) pairs, got {atoms!r}") from None
    if not len(rows):
        raise ValueError("atoms must hold at least one (q, kl) pair, got none")
    with suppress(ValueError):
        pairs = check.real("atoms", rows)
        if pairs.shape[1:] == (2,):
            return check.probability("q", pairs[:, 0]), check.non_negative("kl", pairs[:, 1])
    # Checking one row at a time is slow, but it names the atom that is at fault.
    q, kl = np.transpose([_checked_atom(i, row) for i, row in enumerate(rows)])
    return q, kl


def _checked_atom(index: int, row: ArrayLike) -> Array:
    name = f"atoms[{index}]"
    pair = check.real(name, row)
    if pair.shape != (2,):
        raise ValueError(f"{name} must be a pair (q, kl), got {row!r:.80}")
    try:
        return np.array([check.probability("q", pair[0]), check.non_negative("kl", pair[1])])
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _checked_weights(weights: ArrayLike | None, size: int) -> Array:
    values = np.ones(size) if weights is None else check.non_negative("weights", weights)
    if values.shape != (size,):
        raise ValueError(
            f"weights must hold one number for each of {size} atoms, got {weights!r:.80}"
        )
    check.require("weights", values, np.isfinite(values), "be finite")
    if not values.any():
        raise ValueError(f"weights must not all be zero, got {weights!r:.80}")
    values = values / values.max()
    return values / values.sum()
