"""A lower bound on the expected bound of every comparator, for two atoms (Theorem 7.5).

A dual solution is a joint law of an atom, a count k and a bias r. It yields a pair (t₁, t₂) that no
comparator can beat at both atoms. The best planes for some weights suggest one, through the
multipliers of their constraints. The result is valid because the theorem's conditions are checked.
"""

from dataclasses import replace

import numpy as np
from scipy import optimize, special

from pacbayes_lib._core import Array, ArrayLike, check
from pacbayes_lib.bounds.moment import log_pmf
from pacbayes_lib.comparators.atoms import VACUOUS, Atoms
from pacbayes_lib.comparators.exchange import Exchange, kl_tangents

LARGEST_N = 200
MOST_WITNESSES = 10**8
_MARGIN = 1e-10  # by which a dual solution meets its inequality, to cover rounding


def two_atom_lower_bound(
    atoms: ArrayLike, n: int, delta: float, *, weights: ArrayLike | None = None, witnesses: int = 60
) -> float:
    """A number that no comparator's expected bound on two atoms is below (Theorem 7.5).

    It is at least the expected conjectured bound. `witnesses` is the number of dual solutions, and
    more of them raise it towards the optimum. Each is checked in floating point, so this is a
    computation and not a formal proof.
    Both atoms need 0 < q < 1, a positive weight and a conjectured bound below 1, n may be at
    most 200, and `witnesses` at most 10⁸.
    """
    pair = Atoms.checked(atoms, weights, check.single_count("n", n, LARGEST_N), delta)
    witnesses = check.single_count("witnesses", witnesses, MOST_WITNESSES)
    if len(pair) != 2:
        raise ValueError(f"atoms must hold exactly two pairs, got {len(pair)}")
    unfit = (pair.q == 0) | (pair.conjectured_bounds >= VACUOUS) | (pair.weights == 0)
    for i in np.flatnonzero(unfit):
        raise ValueError(
            f"atoms[{i}] must have 0 < q < 1, a positive weight and a conjectured bound below 1, "
            f"got ({pair.q[i]:g}, {pair.kl[i]:g}) with weight {pair.weights[i]:g}"
        )

    # Weights that favour one atom or the other trace the frontier. Both ends are at p*.
    found = {12.0: pair.conjectured_bounds, -12.0: pair.conjectured_bounds}
    start = kl_tangents(pair)
    for _ in range(witnesses):
        tilts = sorted(found, reverse=True)
        lowest = _staircase(pair, np.array([found[tilt] for tilt in tilts]))[:-1].argmin()
        tilt = (tilts[lowest] + tilts[lowest + 1]) / 2
        search = Exchange(replace(pair, weights=special.expit(np.array([tilt, -tilt]))), start)
        search.improve(40, lambda estimate: None)
        found[tilt] = np.maximum(_frontier_point(search), pair.conjectured_bounds)
        start = search.best
    points = np.array(sorted(found.values(), key=tuple))
    return float(_staircase(pair, points).min())


def _staircase(pair: Atoms, points: Array) -> Array:
    """For each j, the least mean of bounds that reach t₁ of point j but of no later point."""
    later = np.append(points[1:, 1], pair.conjectured_bounds[1])
    needed = np.maximum.accumulate(later[::-1])[::-1]
    return pair.weights[0] * points[:, 0] + pair.weights[1] * needed


def _frontier_point(search: Exchange) -> Array:
    """(t₁, t₂) from the dual solution that the planes suggest, or zeros if it is not valid."""
    atoms, assignment, q = search.atoms, search.assignment, search.q
    law = search.multipliers()[:, None] * search.constraints(search.best)[1]
    try:
        for i in (0, 1):
            law[assignment == i] = _with_mean(
                law[assignment == i], np.broadcast_to(q, law.shape)[assignment == i], atoms.q[i]
            )
        law /= law.sum()
        masses = np.array([law[assignment == i].sum() for i in (0, 1)])
        rows = law.sum(axis=1, keepdims=True)

        def violation(shrink: float) -> float:
            log_reference = log_pmf(atoms.n, shrink * search.r)
            kl = special.rel_entr(law, rows).sum() - law[law > 0] @ log_reference[law > 0]
            return float(kl - atoms.n * masses @ atoms.alpha)

        shrink = 1.0
        if violation(shrink) > -_MARGIN:
            shrink = optimize.brentq(lambda x: violation(x) + _MARGIN, 0.99, 1, xtol=1e-15)
    except ValueError:  # A root was not bracketed.
        return np.zeros(2)

    def means(values: Array) -> Array:
        return np.array([(law * values)[assignment == i].sum() for i in (0, 1)]) / masses

    # The theorem's two conditions, checked on the finished dual solution.
    if violation(shrink) <= 0 and np.allclose(means(q), atoms.q, rtol=1e-12, atol=0):
        return means(shrink * search.r[:, None])
    return np.zeros(2)


def _with_mean(masses: Array, q: Array, mean: float) -> Array:
    """The masses, tilted so that q has exactly this mean under them."""

    def tilted(t: float) -> Array:
        return masses * np.exp(t * (q - mean))

    if not masses.any():
        raise ValueError("the atom has no mass")
    return tilted(optimize.brentq(lambda t: float(tilted(t) @ (q - mean)), -50, 50, xtol=1e-14))
