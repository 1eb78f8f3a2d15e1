"""A reader's function Δ(q, p), evaluated with its values and its convexity checked."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from pacbayes_lib._core import EPS, Array, check

Comparator: TypeAlias = Callable[[Any, Any], Any]
#: Coordinates q and p, and the comparator's values there. The three broadcast together.
Points: TypeAlias = tuple[Array, Array, Array]

_BLOCK = 2**14  # Points per call, which limits the memory of a comparator with wide hidden layers.
_LARGEST_VALUE = 1e100
_REMEDY = (
    "A comparator must be finite on all of [0, 1] x [0, 1], edges included. For kl, pass "
    "pb.kl_bernoulli itself, whose moment has a closed form. If yours is NaN only on an edge or at "
    "a corner, as 0 * log(0) and 0/0 are, return its limit there: use scipy.special.xlogy or "
    "np.where. If it is infinite, use a finite convex function below it, such as the maximum of "
    "some of its tangent planes."
)


class CheckedComparator:
    """Δ, with every value checked to be finite. Creating one searches for a failure of convexity.

    The search can refute convexity but never prove it: the caller must make sure of it.
    """

    def __init__(self, function: Comparator) -> None:
        if not callable(function):
            raise ValueError(f"comparator must be a function f(q, p), got {function!r:.80}")
        self._function = function
        self.takes_arrays = True
        self._precision = EPS
        grid = np.linspace(0, 1, 33)
        values = self(grid[:, None], grid)
        #: How far a value may be from the truth, by rounding or a slight failure of convexity.
        self.error = 16 * self._precision * float(np.abs(values).max())
        self._tolerance = 1e-12 + 1e-8 * float(np.ptp(values)) + 4 * self.error
        start, end = _test_chords()
        self.require_convex(self.at(*start), self.at(*(start + end) / 2), self.at(*end), 0.5)

    def __call__(self, q: Array, p: Array) -> Array:
        shape = np.broadcast_shapes(q.shape, p.shape)
        q, p = np.broadcast_to(q, shape).ravel(), np.broadcast_to(p, shape).ravel()
        values = np.empty(q.size)
        with np.errstate(all="ignore"):
            for start in range(0, q.size, _BLOCK):
                block = slice(start, start + _BLOCK)
                values[block] = self._evaluate(q[block], p[block])
        usable = np.abs(values) <= _LARGEST_VALUE
        if not usable.all():
            i = np.argmin(usable)
            raise ValueError(f"comparator is {values[i]} at {_point(q[i], p[i])}. {_REMEDY}")
        return values.reshape(shape)

    def at(self, q: Array, p: Array) -> Points:
        return q, p, self(q, p)

    def require_convex(
        self, start: Points, inner: Points, end: Points, fraction: Array | float
    ) -> None:
        """Refuse Δ if it rises above a chord at `inner`, which lies `fraction` of the way along."""
        excess = inner[2] - ((1 - fraction) * start[2] + fraction * end[2])
        worst = float(excess.max(initial=0.0))
        if worst > self._tolerance:
            i = np.unravel_index(excess.argmax(), excess.shape)
            here, one_end, other_end = (
                _point(*(np.broadcast_to(x, excess.shape)[i] for x in points[:2]))
                for points in (inner, start, end)
            )
            raise ValueError(
                f"comparator is not convex: at {here} it lies {worst:.3g} above its chord from "
                f"{one_end} to {other_end}. The generic theorem needs convexity in q and p jointly."
            )
        self.error = max(self.error, worst)

    def _evaluate(self, q: Array, p: Array) -> Array:
        if self.takes_arrays:
            try:
                values = np.asarray(self._call(q.copy(), p.copy()))
                if values.shape == q.shape and values.dtype.kind in "iuf":
                    return values
            except (TypeError, ValueError, RuntimeError):  # The last is from tensors.
                pass
            # Written for single numbers, with math.log, max or if. A real fault recurs below.
            self.takes_arrays = False
        return np.array([self._one(*point) for point in zip(q.tolist(), p.tolist(), strict=True)])

    def _one(self, q: float, p: float) -> float:
        try:
            return float(self._call(q, p))
        except (ArithmeticError, ValueError) as error:
            raise ValueError(f"comparator fails at {_point(q, p)}: {error}. {_REMEDY}") from error
        except TypeError as error:
            raise ValueError(
                "comparator must take (q, p) and return one real number for each pair, but at "
                f"{_point(q, p)}: {error}"
            ) from error

    def _call(self, q: Array | float, p: Array | float) -> Any:
        """Δ's values, with NaN for any that are masked. The precision of their type is noted."""
        returned = self._function(q, p)
        if isinstance(returned, float):
            return returned
        values = np.asarray(check.untracked(returned))
        if values.dtype.kind == "f":
            self._precision = max(self._precision, float(np.finfo(values.dtype).eps))
        return np.where(returned.mask, np.nan, values) if np.ma.is_masked(returned) else values


def _point(q: float, p: float) -> str:
    return f"(q, p) = ({q:.10g}, {p:.10g})"


@functools.cache
def _test_chords() -> tuple[Array, Array]:
    """Ends of chords of the square: all those of a lattice, and short ones in every direction."""
    lattice = np.mgrid[0:9, 0:9].reshape(2, -1) / 8
    first, second = np.triu_indices(lattice.shape[1], 1)
    rng, size = np.random.default_rng(0), 8192
    centre, angle = rng.random((2, size)), rng.uniform(0, np.pi, size)
    step = 10 ** rng.uniform(-2.5, -0.5, size) * np.array([np.cos(angle), np.sin(angle)])
    return (
        np.hstack([lattice[:, first], (centre - step).clip(0, 1)]),
        np.hstack([lattice[:, second], (centre + step).clip(0, 1)]),
    )
