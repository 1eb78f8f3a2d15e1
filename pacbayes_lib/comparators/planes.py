"""The best maximum of planes (Theorem 7.3), and where the search for it starts."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_lib._core.check import Array
from pacbayes_lib.comparators.atoms import VACUOUS, Atoms
from pacbayes_lib.comparators.exchange import Exchange, Planes


def catoni_tangents(atoms: Atoms, beta: ArrayLike) -> Array:
    """Rows t, a and b of the planes that touch C_β at each atom's bound."""
    beta = np.broadcast_to(beta, len(atoms))
    height = beta * atoms.q + atoms.alpha
    return np.array([np.expm1(-height) / np.expm1(-beta), -np.expm1(-beta) * np.exp(height), beta])


def kl_tangents(atoms: Atoms) -> Array:
    """At p*, kl has the same tangent as Catoni's comparator at β*."""
    return catoni_tangents(atoms, atoms.own_betas)


def fit_planes(atoms: Atoms, rounds: int, report: Callable[[float], object]) -> list[Planes]:
    """The best planes found, and as a safeguard some that are as good as the best Catoni bound.

    The search starts once from kl's tangents at all atoms, and once from the best Catoni
    comparator's. Since bounds are capped at 1, that may give up on some atoms: they get no plane.
    """
    starts, safeguard = [(atoms, kl_tangents(atoms))], []
    beta = atoms.best_beta()
    if below_one := atoms[atoms.catoni_bounds(beta) < VACUOUS]:
        starts.append((below_one, catoni_tangents(below_one, beta)))
        safeguard.append(Planes.at(*starts[-1]))

    searches = [Exchange(*start) for start in starts]
    for search in searches:
        search.improve(rounds, report)
    best = min(searches, key=lambda search: search.expected_bound)
    return [Planes.at(best.atoms, best.best), *safeguard]
