"""The search for the best maximum of planes, one for each of a given set of atoms (Theorem 7.3).

Plane i is T_i(q, p) = α_i + a_i (p - t_i) - b_i (q - q_i). If the maximum of the planes has a
moment of at most 1, atom i has a bound of at most t_i. So we minimise the mean of the t_i, subject
to infinitely many constraints: one for each r, and each way of assigning a plane to every k.

Each constraint is smooth, and only a few matter. The exchange method solves the problem under the
constraints found so far, finds the peaks of that answer's true moment, and adds them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from pacbayes_lib._core import Array, ArrayLike, check
from pacbayes_lib.bounds.moment import log_pmf, log_sum_exp, peak_brackets, sine_grid
from pacbayes_lib.comparators.atoms import VACUOUS, Atoms

_LARGEST_SLOPE = 1e7  # Steeper planes would lose more to rounding than they could gain.
_ENDS = special.expit(np.linspace(-19, -6, 60))
_GRID = np.unique([*sine_grid(400), *_ENDS, *1 - _ENDS])


@dataclass(frozen=True, eq=False)
class Planes:
    """The maximum over i of ``intercepts[i] + q_slopes[i] * q + p_slopes[i] * p``."""

    intercepts: Array
    q_slopes: Array
    p_slopes: Array

    @classmethod
    def at(cls, atoms: Atoms, point: Array) -> "Planes":
        """From a point of the search: an array with rows t, a and b."""
        t, a, b = point
        return cls(atoms.alpha - a * t + b * atoms.q, -b, a)

    def __call__(self, q: ArrayLike, p: ArrayLike) -> Array:
        return self.each(check.real("q", q), check.real("p", p)).max(axis=0)

    def each(self, q: Array, p: Array) -> Array:
        planes = zip(self.intercepts, self.q_slopes, self.p_slopes, strict=True)
        return np.array([c + u * q + v * p for c, u, v in planes])


def _peaks(planes: Planes, n: int) -> tuple[Array, Array]:
    """The local maxima in r of the log-moment, and their heights."""
    q = np.arange(n + 1) / n

    def height(r: Array) -> Array:
        return log_sum_exp(log_pmf(n, r) + n * planes(q, r[:, None]))

    low, high = peak_brackets(_GRID, height(_GRID))
    for _ in range(5):
        tried = np.linspace(low, high, 17, axis=1)
        heights = height(tried.ravel()).reshape(tried.shape)
        r, step = tried[np.arange(low.size), heights.argmax(axis=1)], (high - low) / 16
        low, high = np.maximum(r - step, 0), np.minimum(r + step, 1)
    return r, heights.max(axis=1)


class Exchange:
    def __init__(self, atoms: Atoms, start: Array) -> None:
        self.atoms, self.q = atoms, np.arange(atoms.n + 1) / atoms.n
        # A constraint is a value of r and, for each k, the plane that is evaluated there. Each
        # plane starts with a constraint that uses it for every k, so that none is unbounded.
        self._set(start[0].clip(0, 1), np.arange(len(atoms))[:, None].repeat(self.q.size, axis=1))
        self.best = self._normalise(start)

    @property
    def expected_bound(self) -> float:
        return float(self.atoms.mean(self.best[0]))

    def improve(self, rounds: int, report: Callable[[float], object]) -> None:
        radius, weights = 1.0, self.atoms.weights
        for _ in range(rounds):
            proposal = self._propose(radius)
            normalised = self._normalise(proposal)
            predicted, gain = (weights @ (self.best[0] - x[0]) for x in (proposal, normalised))
            if gain > 0:
                self.best = normalised
            if gain > predicted / 2:
                radius = min(1.0, 2 * radius)
            elif not gain > 0:
                radius *= 0.7
            report(self.expected_bound)
            if abs(predicted) < 1e-10:
                break

    def constraints(self, point: Array) -> tuple[Array, Array]:
        """Each constraint's log-moment, and the share of it that each k has."""
        atoms, (t, a, b), i = self.atoms, point, self.assignment
        plane = atoms.alpha[i] + a[i] * (self.r[:, None] - t[i]) - b[i] * (self.q - atoms.q[i])
        terms = self._log_pmf + atoms.n * plane
        total = log_sum_exp(terms)
        return total, np.exp(terms - total[:, None])

    def multipliers(self) -> Array:
        """The constraints' Lagrange multipliers at the best point."""
        slack = self.constraints(self.best)[0]
        conditions = np.vstack([self._jacobian(self.best).T, 100 * slack])
        return optimize.nnls(conditions, np.append(self._cost(), 0), maxiter=100 * slack.size)[0]

    def _set(self, r: Array, assignment: np.ndarray) -> None:
        self.r, self.assignment, self._log_pmf = r, assignment, log_pmf(self.atoms.n, r)

    def _normalise(self, point: Array) -> Array:
        """Add the point's peaks as constraints, and move its planes until their moment is 1."""
        planes, (t, a, b) = Planes.at(self.atoms, point), point
        r, heights = _peaks(planes, self.atoms.n)
        r = np.append(r, t.clip(0, 1))
        assignment = planes.each(self.q, r[:, None]).argmax(axis=0)
        self._set(np.append(self.r, r), np.vstack([self.assignment, assignment]))
        return np.array([t + heights.max() / (self.atoms.n * a), a, b])

    # The solver works in coordinates z around the best point, in which a unit step changes a
    # log-moment by about one.

    def _point(self, z: Array) -> Array:
        (dt, da, db), (t, a, b), n = z.reshape(3, -1), self.best, self.atoms.n
        return np.array([t + dt / (n * a), a * np.exp(da / n**0.5), b + db / n**0.5])

    def _cost(self) -> Array:
        cost = np.append(self.atoms.weights / self.best[1], np.zeros(2 * len(self.atoms)))
        return cost / cost.sum()

    def _jacobian(self, point: Array) -> Array:
        """Of minus the constraints' log-moments."""
        (t, a, _), size, root_n = point, len(self.atoms), self.atoms.n**0.5
        shares = self.constraints(point)[1]
        slot = (np.arange(self.r.size)[:, None] * size + self.assignment).ravel()
        mass, errors = (
            np.bincount(slot, x.ravel(), self.r.size * size).reshape(-1, size)
            for x in (shares, shares * self.q)
        )
        by_a, by_b = mass * a * (t - self.r[:, None]), errors - mass * self.atoms.q
        return np.hstack([mass * a / self.best[1], root_n * by_a, root_n * by_b])

    def _propose(self, radius: float) -> Array:
        """The best point near the best so far, under the constraints found so far."""
        size, root_n, cost = len(self.atoms), self.atoms.n**0.5, self._cost()
        keep = np.argsort(-self.constraints(self.best)[0])[: 40 + 10 * size]
        self._set(self.r[keep], self.assignment[keep])
        low = -radius * root_n * np.repeat([8, 0.5, 1], size)
        high = -low.reshape(3, size)
        high[1] = np.minimum(high[1], root_n * np.log(_LARGEST_SLOPE / self.best[1]).clip(0))
        constraint = {
            "type": "ineq",
            "fun": lambda z: -self.constraints(self._point(z))[0],
            "jac": lambda z: self._jacobian(self._point(z)),
        }
        result = optimize.minimize(  # type: ignore[call-overload]
            lambda z: cost @ z,
            np.zeros(3 * size),
            jac=lambda z: cost,
            method="SLSQP",
            bounds=optimize.Bounds(low, high.ravel()),
            constraints=constraint,
            tol=1e-11,
            options={"maxiter": max(10, 120 // size)},
        )
        return self._point(np.nan_to_num(result.x).clip(low, high.ravel()))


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
