"""A pool of functions from the task distribution, on which the Gibbs posterior is exact."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from pacbayes_lib import binomial_tail_bound, catoni_bound, finite
from pacbayes_lib._core import Array, ArrayLike, Assume, NDArray, assumed, check
from pacbayes_lib.tasks import EDGE, Tasks, basis, data_sets, inputs, sample_functions

__all__ = ["Pool"]

_Indices: TypeAlias = NDArray[np.intp]
_Flags: TypeAlias = NDArray[np.bool_]
#: One word for each hypothesis. Its bit i is set if the hypothesis errs on point i.
_Errors: TypeAlias = NDArray[np.uint64]
#: A hypothesis starts at -1 and changes sign at each of its breaks. Row j lists the cell of every
#: hypothesis's break j. Those with the most breaks come first, so the rows only get shorter. Every
#: hypothesis is positive somewhere, so the first row is complete.
_Breaks: TypeAlias = list[_Indices]

_CELLS = 2000
_AT_MIDPOINTS = basis(EDGE * ((2 * np.arange(_CELLS) + 1) / _CELLS - 1)).T
_BITS = np.uint64(1) << np.arange(64, dtype=np.uint64)
_LARGEST_POOL = 4_000_000
_MOST_VOTES = 50


class Pool:
    """A finite class of `size` step functions, drawn independently of every task (Chapter 10).

    Cut [-2, 2] into 2,000 equal cells. A hypothesis gives a whole cell the sign that its function
    has at the midpoint, and the bounds are exact for these hypotheses. True risks compare the
    midpoints only. The *empirical risk minimisers* of a set of points are the hypotheses with the
    fewest errors on it. A task may have at most 64 points, and `size` may be at most 4,000,000.
    Sorted or repeated points get an `AssumptionError`. ``assume="repeats"`` allows the latter.

    >>> from pacbayes_lib import meta
    >>> meta.Pool(1000, seed=0)
    <pool of 1,000 hypotheses>
    """

    def __init__(self, size: int, seed: int = 0) -> None:
        size = check.single_count("size", size, most=_LARGEST_POOL)
        self._seed = seed
        functions, found = sample_functions(size, seed, "pool"), []
        for first in range(0, size, 256):
            positive = functions[first : first + 256] @ _AT_MIDPOINTS > 0
            found.append(first * _CELLS + np.flatnonzero(np.diff(positive, prepend=False)))
        owner, cell = np.divmod(np.concatenate(found), _CELLS)
        counts = np.bincount(owner, minlength=size)
        order = np.argsort(-counts, kind="stable")
        starts, counts = (counts.cumsum() - counts)[order], counts[order]
        self._breaks: _Breaks = [cell[starts[counts > j] + j] for j in range(counts[0])]

    def __len__(self) -> int:
        return self._breaks[0].size

    def __repr__(self) -> str:
        return f"<pool of {len(self):,} hypotheses>"

    def coefficients(self) -> Array:
        """The pool's functions, as in `Tasks`. They are in the order drawn, unlike `labels`."""
        return sample_functions(len(self), self._seed, "pool")

    def labels(self, x: ArrayLike) -> NDArray[np.int8]:
        """Each hypothesis's labels, -1 or +1, at m inputs: an array of shape (size, m)."""
        cells = _cell(inputs("x", check.sequence("x", check.real("x", x)), 1))
        positive = np.zeros((cells.size, len(self)), dtype=bool)
        for row in self._breaks:
            positive[:, : row.size] ^= row <= cells[:, None]
        return np.asarray(2 * positive.T.astype(np.int8) - 1)

    def gibbs(
        self,
        tasks: Tasks,
        prior_size: int,
        beta: float,
        delta: float = 0.1,
        *,
        assume: Assume = None,
    ) -> finite.Coverage:
        """Each task's Catoni bound and true Gibbs risk, for the Gibbs posterior.

        The prior is uniform on the empirical risk minimisers of the first `prior_size` points, and
        the rest are the risk set. ``beta=inf`` gives the version-space bound (Proposition 10.2).
        """
        n = _held_out(tasks, "prior_size", prior_size, assume)
        beta = check.single("beta", check.positive("beta", beta))
        delta = check.delta(delta)
        shares, risks = [], []
        for _, _, truth, members, errors in self._split(tasks, int(prior_size)):
            prior = np.full(errors.size, 1 / errors.size)
            posterior = finite.gibbs_posterior(errors / n, prior, n, beta)
            shares.append(np.bincount(errors, minlength=n + 1) / errors.size)
            risks.append(posterior @ _disagreements(members, truth) / _CELLS)
        bounds = _catoni(np.array(shares), n, delta, np.array([beta]))
        return finite.Coverage(bounds[:, 0], np.array(risks))

    def vote(
        self,
        tasks: Tasks,
        training_size: int,
        delta: float = 0.1,
        reweight: bool = False,
        *,
        assume: Assume = None,
    ) -> finite.Coverage:
        """Each task's binomial tail bound and true risk, for a classifier with a test set.

        The classifier is the majority vote of the empirical risk minimisers of the first
        `training_size` points, with ties going to +1. With `reweight`, they vote again and again,
        with weights that lower the expected bound (Proposition 10.1), until nothing changes.
        """
        n = _held_out(tasks, "training_size", training_size, assume)
        delta = check.delta(delta)
        tail = binomial_tail_bound(np.arange(n + 1), n, delta)
        slope = _slope(tail, np.arange(_CELLS + 1) / _CELLS)
        bounds, risks = [], []
        for x, y, truth, members, _ in self._split(tasks, int(training_size)):
            positive = _majority(members, np.ones(members[0].size))
            for _step in range(_MOST_VOTES if reweight else 0):
                before = positive
                positive = _majority(members, slope[_disagreements(members, before)])
                if np.array_equal(before, positive):
                    break
            bounds.append(tail[np.count_nonzero(positive[_cell(x[-n:])] != (y[-n:] > 0))])
            risks.append(np.mean(positive != truth))
        return finite.Coverage(np.array(bounds), np.array(risks))

    def sweep(
        self, tasks: Tasks, betas: ArrayLike, delta: float = 0.1, *, assume: Assume = None
    ) -> tuple[Array, Array]:
        """The bounds of `gibbs` and of the plain `vote`, at every split and every β at once.

        They have shapes (tasks, N, betas) and (tasks, N), and the second index is the size of the
        prior or training set. Each is a certificate, but the least of a task's bounds is not.
        """
        total = _points_per_task(tasks)
        assumed.check_samples(tasks.x, tasks.y, total - 1, assume)
        betas = check.sequence("betas", check.positive("betas", betas))
        delta = check.delta(delta)
        sizes = total - np.arange(total)
        catoni = np.empty((len(tasks), total, betas.size))
        mistakes = np.empty((len(tasks), total), dtype=int)
        for task, (x, y) in enumerate(zip(tasks.x, tasks.y, strict=True)):
            shares, mistakes[task] = _every_split(self._errors(x, y), y)
            catoni[task] = _catoni(shares, sizes[:, None], delta, betas)
        counts = np.minimum(np.arange(total + 1)[:, None], sizes)
        return catoni, binomial_tail_bound(counts, sizes, delta)[mistakes, np.arange(total)]

    def _errors(self, x: Array, y: Array) -> _Errors:
        """A break flips the labels of all points from its cell on, so it takes one look-up."""
        bits, in_cell = _BITS[: x.size], np.zeros(_CELLS, dtype=np.uint64)
        np.add.at(in_cell, _cell(x), bits)
        flipped = in_cell[::-1].cumsum()[::-1].copy()
        errors = np.full(len(self), bits[y > 0].sum())
        for row in self._breaks:
            errors[: row.size] ^= flipped.take(row)
        return errors

    def _split(
        self, tasks: Tasks, size: int
    ) -> Iterator[tuple[Array, Array, _Flags, _Breaks, NDArray[np.uint8]]]:
        """Each task's points and true cells, its minimisers, and their errors on the rest."""
        for x, y, function in zip(tasks.x, tasks.y, tasks.coefficients, strict=True):
            errors = self._errors(x, y)
            early = np.bitwise_count(errors & _BITS[:size].sum())
            kept = np.flatnonzero(early == early.min())
            members = [row.take(kept[: kept.searchsorted(row.size)]) for row in self._breaks]
            late = np.bitwise_count(errors.take(kept)) - early.min()
            yield x, y, function @ _AT_MIDPOINTS > 0, members, late


def _disagreements(members: _Breaks, positive: _Flags) -> _Indices:
    """The number of cells in which each member differs from a classifier."""
    from_here = np.where(positive, -1, 1)[::-1].cumsum()[::-1]
    cells = np.full(members[0].size, positive.sum())
    for j, row in enumerate(members):
        cells[: row.size] += ((-1) ** j * from_here).take(row)
    return cells


def _majority(members: _Breaks, weights: Array) -> _Flags:
    jumps = np.zeros(_CELLS)
    for j, row in enumerate(members):
        jumps += (-1) ** j * np.bincount(row, weights[: row.size], _CELLS)
    return np.asarray(2 * jumps.cumsum() >= weights.sum())


def _cell(x: Array) -> _Indices:
    return np.minimum(((x + EDGE) * (_CELLS / (2 * EDGE))).astype(np.intp), _CELLS - 1)


def _points_per_task(tasks: Tasks) -> int:
    if not isinstance(tasks, Tasks):
        raise ValueError(f"tasks must come from sample_tasks, got a {type(tasks).__name__}")
    total = data_sets(tasks.x, tasks.y)[0].shape[1]
    if total > _BITS.size:
        raise ValueError(f"tasks must have at most {_BITS.size} points each, got {total}")
    return total


def _held_out(tasks: Tasks, name: str, size: int, assume: Assume) -> int:
    """Check the tasks and a split of them, and count the points that it leaves."""
    total = _points_per_task(tasks)
    if check.single(name, check.real(name, size)) not in range(total):
        raise ValueError(f"{name} must be a whole number from 0 to {total - 1}, got {size!r}")
    assumed.check_samples(tasks.x, tasks.y, int(size), assume)
    return total - int(size)


def _every_split(errors: _Errors, y: Array) -> tuple[Array, _Indices]:
    """For each split, the share of minimisers by their later errors, and the vote's errors."""
    errors, copies = np.unique(errors, return_counts=True)
    best = np.bitwise_count(errors).min()
    shares, against = np.empty((y.size, y.size + 1)), np.empty((y.size, y.size))
    for size in range(y.size):
        early = np.bitwise_count(errors & _BITS[:size].sum())
        kept = early <= best  # No other hypothesis is a minimiser here or at a later split.
        errors, copies, early = errors[kept], copies[kept], early[kept]
        fewest = early == early.min()
        late, weights = errors[fewest] & ~_BITS[:size].sum(), copies[fewest].astype(float)
        shares[size] = np.bincount(np.bitwise_count(late), weights, y.size + 1)
        octets = late.astype("<u8").view(np.uint8).reshape(-1, 8)
        against[size] = weights @ np.unpackbits(octets, axis=1, count=y.size, bitorder="little")
    minimisers = shares.sum(axis=1, keepdims=True)
    wrong = np.where(y > 0, 2 * against > minimisers, 2 * against >= minimisers)
    return shares / minimisers, wrong.sum(axis=1)


def _catoni(shares: Array, n: ArrayLike, delta: float, betas: Array) -> Array:
    """Catoni's bound, from the prior mass on each error count: β n q + KL is -ln Z."""
    normaliser = shares @ np.exp(-betas) ** np.arange(shares.shape[-1])[:, None]
    with np.errstate(divide="ignore"):
        return np.asarray(catoni_bound(0, np.maximum(-np.log(normaliser), 0), n, delta, betas))


def _slope(tail: Array, risks: Array) -> Array:
    """The derivative of the expected bound in the true risk, by de Casteljau's recursion."""
    values = (tail.size - 1) * np.diff(tail)[:, None] * np.ones_like(risks)
    while len(values) > 1:
        values = (1 - risks) * values[:-1] + risks * values[1:]
    return np.asarray(values[0])
