"""The paper's tasks: x is uniform on [-2, 2], and y is the sign of a draw of a Gaussian process.

This module needs NumPy alone. `meta` offers the same public names.
"""

from dataclasses import dataclass

import numpy as np

from pacbayes_lib._core import Array, ArrayLike, check

__all__ = ["Tasks", "sample_tasks"]

EDGE = 2.0
LENGTH_SCALE = 0.7
#: Midpoints of equal cells of [-2, 2]. A true risk is a mean over them.
GRID = EDGE * ((2 * np.arange(500) + 1) / 500 - 1)

# The process is a Fourier series whose period is so long that its wrapping round is invisible on
# [-2, 2]: the covariance is within 1e-12 of the kernel. Unlike eigenfunctions, whose signs depend
# on the linear algebra library, the series gives the same tasks for a seed on every machine.
_PERIOD = 10.0
_HARMONICS = np.concatenate([np.arange(17), np.arange(1, 17)])
FREQUENCIES = 2 * np.pi * _HARMONICS / _PERIOD
PHASES = np.where(np.arange(_HARMONICS.size) < 17, 0, np.pi / 2)
_SPECTRUM = np.exp(-0.5 * (LENGTH_SCALE * FREQUENCIES) ** 2) * np.where(_HARMONICS > 0, 2, 1)
AMPLITUDES = np.sqrt(_SPECTRUM * np.sqrt(2 * np.pi) * LENGTH_SCALE / _PERIOD)

_BALANCE_POINTS = 300
_BLOCK, _POINTS_AT_A_TIME = 2048, 8192
_MOST_TASKS, _LARGEST_N, _MOST_POINTS = 4 * 10**6, 10**6, 2 * 10**8
#: Each use has its own random stream, so that no seed makes a test task a training task.
_STREAMS = {"tasks": 0, "training": 1, "pool": 2}


@dataclass(frozen=True, eq=False)
class Tasks:
    """Data sets with the functions that labelled them. Each array has one row for each task."""

    #: The inputs, in [-2, 2], of shape (tasks, n).
    x: Array
    #: The labels, -1 or +1, of shape (tasks, n).
    y: Array
    #: The coefficients of each task's function, as a Fourier series.
    coefficients: Array

    def __post_init__(self) -> None:
        x, y = data_sets(self.x, self.y)
        coefficients = check.real("coefficients", self.coefficients)
        if coefficients.shape != (shape := (len(x), AMPLITUDES.size)):
            raise ValueError(f"coefficients must have shape {shape}, got {coefficients.shape}")
        vars(self).update(x=x, y=y, coefficients=coefficients)

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: int | slice | ArrayLike) -> "Tasks":
        """Some of the tasks. A single index gives a batch of one."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])  # type: ignore[index]
        return Tasks(self.x[chosen], self.y[chosen], self.coefficients[chosen])

    def __repr__(self) -> str:
        return f"<{len(self):,} tasks of {self.x.shape[1]} points>"

    def function(self, x: ArrayLike) -> Array:
        """Each task's function, at inputs of shape (m,) for all tasks or (tasks, m)."""
        return evaluate(self.coefficients, inputs("x", x, len(self)))

    def labels(self, x: ArrayLike) -> Array:
        """The true labels, -1 or +1, at inputs as for `function`."""
        return sign(self.function(x))


def sample_tasks(count: int, n: int = 30, seed: int = 0) -> Tasks:
    r"""Draw `count` tasks of `n` points each.

    The function has the kernel :math:`\exp(-(x - x')^2 / (2 \cdot 0.7^2))`, and is drawn again
    until between 45% and 55% of a 300-point grid is positive. For one seed, a larger `count` adds
    tasks to the same first ones. Whatever the seed, `train` has seen none of them.

    `count` may be at most 4 × 10⁶, `n` at most 10⁶, and their product at most 2 × 10⁸.

    >>> from pacbayes_lib import meta
    >>> meta.sample_tasks(1000, n=30, seed=0)
    <1,000 tasks of 30 points>
    """
    n = check.single_count("n", n, most=_LARGEST_N)
    count = task_count("count", count, n)
    coefficients = sample_functions(count, seed, "tasks")
    x = np.random.default_rng([_STREAMS["tasks"], 1, seed]).uniform(-EDGE, EDGE, (count, n))
    return Tasks(x, sign(evaluate(coefficients, x)), coefficients)


def task_count(name: str, value: int, n: int) -> int:
    """Check a number of tasks of `n` points each."""
    return check.single_count(name, value, most=min(_MOST_TASKS, _MOST_POINTS // n))


def sample_functions(count: int, seed: int, stream: str) -> Array:
    """The coefficients of `count` balanced functions."""
    rng = np.random.default_rng([_STREAMS[stream], 0, check.seed(seed)])
    on_grid = basis(np.linspace(-EDGE, EDGE, _BALANCE_POINTS)).T
    kept, total = [], 0
    while total < count:
        drawn = rng.standard_normal((_BLOCK, AMPLITUDES.size))
        positive = np.count_nonzero(drawn @ on_grid > 0, axis=1)
        kept.append(drawn[abs(2 * positive - _BALANCE_POINTS) <= _BALANCE_POINTS // 10])
        total += len(kept[-1])
    return np.concatenate(kept)[:count]


def basis(x: Array) -> Array:
    """The terms of the series, along a new last axis. Their coefficients are standard normal."""
    return AMPLITUDES * np.cos(x[..., None] * FREQUENCIES - PHASES)


def evaluate(coefficients: Array, x: Array) -> Array:
    if x.ndim == 1:
        return coefficients @ basis(x).T
    values, step = np.empty(x.shape), max(_POINTS_AT_A_TIME // max(x.shape[1], 1), 1)
    for first in range(0, len(x), step):
        rows = slice(first, first + step)
        values[rows] = np.einsum("tmk,tk->tm", basis(x[rows]), coefficients[rows])
    return values


def sign(values: Array) -> Array:
    return np.where(values > 0, 1.0, -1.0)


def inputs(name: str, value: ArrayLike, tasks: int) -> Array:
    """Check inputs that are shared by the tasks, or given for each."""
    x = check.real(name, value)
    if x.ndim != 1 and (x.ndim != 2 or len(x) != tasks):
        raise ValueError(f"{name} must have shape (m,) or ({tasks}, m), got shape {x.shape}")
    return check.require(name, x, abs(x) <= EDGE, "lie in [-2, 2]")


def data_sets(x: ArrayLike, y: ArrayLike, n: int | None = None) -> tuple[Array, Array]:
    """Check a batch of labelled data sets, of `n` points each if that is given."""
    x, y = check.real("x", x), check.real("y", y)
    if x.ndim != 2 or not x.size or n not in (None, x.shape[1]):
        hint = "; for a single task, pass x[None] and y[None]" if x.ndim == 1 else ""
        raise ValueError(f"x must have shape (tasks, {n or 'n'}), got shape {x.shape}{hint}")
    if y.shape != x.shape:
        raise ValueError(f"y must have the shape of x, {x.shape}, got shape {y.shape}")
    return inputs("x", x, len(x)), check.require("y", y, abs(y) == 1, "be -1 or +1")
