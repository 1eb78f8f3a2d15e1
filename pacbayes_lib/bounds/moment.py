"""An upper bound on ln I_Δ, the supremum over r of a binomial moment, by branch and bound.

A maximum over a grid of r would err downward. But on a cell [a, b], Δ(k/n, ·) lies below its chord
and the binomial log-probability below its tangent at the middle. The log-moment therefore lies
below a convex function of r, whose maximum is at a or b. Cells whose ceiling exceeds the best
value seen are halved, the highest first, until none is left or the limit on cells is reached.
Either way the highest ceiling is a valid answer.
"""

import functools

import numpy as np
from scipy import special

from pacbayes_lib._core import EPS, Array
from pacbayes_lib.bounds.comparator import CheckedComparator

_TOLERANCE = 1e-10
_FIRST_CELLS = 64
_MOST_CELLS = 2**16
_MOST_TERMS = 2**24  # cells × (n + 1); fewer if each is a separate call of the comparator
_TERMS_PER_BLOCK = 2**16
_NARROWEST = 4 * EPS


def log_moment_ceiling(comparator: CheckedComparator, n: int) -> float:
    edges = sine_grid(_FIRST_CELLS)
    left, right = edges[:-1], edges[1:]
    ceiling, best = _cell_ceilings(comparator, n, left, right)
    most_terms = _MOST_TERMS if comparator.takes_arrays else _MOST_TERMS // 8
    cells_left = min(_MOST_CELLS, most_terms // (n + 1))

    while cells_left > 0:
        excess = np.where(right - left > _NARROWEST, ceiling - best, 0.0)
        highest = excess.max()
        if highest <= _TOLERANCE:
            break
        # Halving a cell quarters its excess, so only those within a quarter of the highest are cut.
        chosen = np.flatnonzero(excess > max(_TOLERANCE, highest / 4))
        chosen = chosen[np.argsort(-excess[chosen])[: (cells_left + 1) // 2]]
        middle = (left[chosen] + right[chosen]) / 2
        new_left, new_right = np.append(left[chosen], middle), np.append(middle, right[chosen])
        new_ceiling, seen = _cell_ceilings(comparator, n, new_left, new_right)
        left = np.append(np.delete(left, chosen), new_left)
        right = np.append(np.delete(right, chosen), new_right)
        ceiling = np.append(np.delete(ceiling, chosen), new_ceiling)
        best, cells_left = max(best, seen), cells_left - new_left.size

    rounding = n * (2 * comparator.error + 16 * EPS * (1 + np.log(n)))
    return float(ceiling.max() + rounding)


def _cell_ceilings(
    comparator: CheckedComparator, n: int, left: Array, right: Array
) -> tuple[Array, float]:
    """A ceiling on the log-moment in each cell, and the largest value at any cell's middle."""
    k = np.arange(n + 1.0)
    q = k / n
    ceiling, best = np.empty(left.size), -np.inf
    rows = _TERMS_PER_BLOCK // (n + 1)
    for first in range(0, left.size, rows):
        block = slice(first, first + rows)
        a, b = left[block, None], right[block, None]
        r = (a + b) / 2
        at_a, at_r, at_b = (comparator(q, p) for p in (a, r, b))
        comparator.require_convex((q, a, at_a), (q, r, at_r), (q, b, at_b), (r - a) / (b - a))
        comparator.require_convex(
            (q[:-2], r, at_r[:, :-2]), (q[1:-1], r, at_r[:, 1:-1]), (q[2:], r, at_r[:, 2:]), 0.5
        )
        at_middle = log_pmf(n, r[:, 0])
        slope = k / r - (n - k) / (1 - r)
        ceiling[block] = np.maximum(
            log_sum_exp(at_middle + slope * (a - r) + n * at_a),
            log_sum_exp(at_middle + slope * (b - r) + n * at_b),
        )
        best = max(best, log_sum_exp(at_middle + n * at_r).max())
    return ceiling, best


def sine_grid(cells: int) -> Array:
    """Edges of cells of [0, 1], spaced as sin²θ, since a binomial changes fastest near the ends."""
    return np.sin(np.linspace(0, np.pi / 2, cells + 1)) ** 2


def peak_brackets(grid: Array, values: Array) -> tuple[Array, Array]:
    """The grid's points on either side of each local maximum, the ends included."""
    padded = np.pad(values, 1, constant_values=-np.inf)
    at = np.flatnonzero((values > padded[:-2]) & (values >= padded[2:]))
    return grid[np.maximum(at - 1, 0)], grid[np.minimum(at + 1, grid.size - 1)]


def log_pmf(n: int, r: Array) -> Array:
    """ln Pr(Bin(n, r) = k), with a last axis for k."""
    k, r = np.arange(n + 1), r[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        ones, zeros = k * np.log(r), (n - k) * np.log1p(-r)
    ones[..., 0] = zeros[..., n] = 0
    return _log_choose(n) + ones + zeros


@functools.lru_cache(maxsize=8)
def _log_choose(n: int) -> Array:
    k = np.arange(n + 1.0)
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def log_sum_exp(terms: Array) -> Array:
    """Along rows. SciPy's handles signs and infinities, and takes several times as long."""
    top = terms.max(axis=1, keepdims=True)
    return top[:, 0] + np.log(np.exp(terms - top).sum(axis=1))
