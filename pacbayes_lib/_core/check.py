"""Argument checks. Each returns a float64 array or raises a ValueError that names the argument."""

import math
import numbers
from collections.abc import Collection
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
#: A float if every argument was a scalar, otherwise an array.
Result: TypeAlias = Any

#: Above this, float64 cannot tell neighbouring whole numbers apart.
LARGEST_COUNT = 2**53


def untracked(value: Any) -> Any:
    """A tensor's values, with no gradient and on the CPU. Anything else is returned as it is."""
    if not hasattr(value, "requires_grad"):
        return value
    value = value.detach().cpu()
    return value.float() if "bfloat" in str(value.dtype) else value  # NumPy has no such type.


def real(name: str, value: ArrayLike) -> Array:
    """Convert to float64, refusing text, None, complex numbers, masked items and ragged lists."""
    if _has_masked(value):
        raise ValueError(f"{name} has masked elements. Drop them, or fill them in.")
    try:
        array = np.asarray(untracked(value))
        if array.dtype.kind in "biuf" or (
            array.dtype.kind == "O"
            and all(isinstance(item, numbers.Real | Decimal) for item in array.flat)
        ):
            return array.astype(np.float64, copy=False)
    except (ValueError, TypeError, OverflowError, RuntimeError):  # The last is from tensors.
        pass
    raise ValueError(f"{name} must be a real number or an array of them, got {value!r:.80}")


def _has_masked(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_has_masked(item) for item in value if not isinstance(item, float | int))
    return bool(np.ma.is_masked(value))


def require(name: str, values: Array, ok: ArrayLike, rule: str) -> Array:
    """Return `values`, or report the first element at which `ok` is false."""
    if np.all(ok):
        return values
    index = tuple(int(i) for i in np.argwhere(~np.asarray(ok))[0])
    place = f"{name}[{', '.join(map(str, index))}]" if index else name
    shown = repr(float(values[index])).removesuffix(".0")
    raise ValueError(f"{name} must {rule}, got {place} = {shown}")


def probability(name: str, value: ArrayLike) -> Array:
    x = real(name, value)
    return require(name, x, (x >= 0) & (x <= 1), "lie in [0, 1]")


def open_interval(name: str, value: ArrayLike, upper: int) -> Array:
    x = real(name, value)
    return require(name, x, (x > 0) & (x < upper), f"lie strictly between 0 and {upper}")


def non_negative(name: str, value: ArrayLike) -> Array:
    x = real(name, value)
    return require(name, x, x >= 0, "be zero or positive")


def positive(name: str, value: ArrayLike) -> Array:
    x = real(name, value)
    return require(name, x, x > 0, "be positive")


def count(name: str, value: ArrayLike) -> Array:
    x = real(name, value)
    require(name, x, (x >= 1) & np.isfinite(x) & (x == np.floor(x)), "be a positive whole number")
    return require(name, x, x <= LARGEST_COUNT, "be at most 2**53")


def single(name: str, values: Array) -> float:
    """The value of an argument that may not be an array."""
    if values.ndim:
        raise ValueError(f"{name} must be a single number, got an array of shape {values.shape}")
    return float(values)


def single_count(name: str, value: ArrayLike, most: int = LARGEST_COUNT) -> int:
    x = count(name, value)
    return int(single(name, require(name, x, x <= most, f"be at most {most:,}")))


def product(sizes: dict[str, int], most: int, purpose: str = "to fit in memory") -> None:
    """Limit the product of some sizes, each of which has been checked."""
    if math.prod(sizes.values()) > most:
        names, values = " × ".join(sizes), " × ".join(f"{size:,}" for size in sizes.values())
        raise ValueError(f"{names} must be at most {most:,} {purpose}, got {values}. Lower one.")


def delta(value: ArrayLike, least: float = 0.0) -> float:
    """One probability of failure. `least` is for a method that cannot take every δ."""
    x = open_interval("delta", value, 1)
    return single("delta", require("delta", x, x >= least, f"be at least {least:g}"))


def seed(value: object) -> int:
    if not isinstance(value, numbers.Integral) or not 0 <= int(value) < 2**63:
        raise ValueError(f"seed must be a whole number from 0 to 2**63 - 1, got seed = {value!r}")
    return int(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, got {name} = {value!r}")
    return value


def sequence(name: str, values: Array) -> Array:
    if values.ndim != 1 or not values.size:
        raise ValueError(f"{name} must be a non-empty list of numbers, got shape {values.shape}")
    return values


def common_shape(**arrays: Array) -> tuple[int, ...]:
    """The shape that the arguments broadcast to."""
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} has shape {a.shape}" for name, a in arrays.items() if a.ndim)
        raise ValueError(f"the arguments do not broadcast together: {shapes}") from None


def bound_arguments(
    q: ArrayLike, kl: ArrayLike, n: ArrayLike, delta: ArrayLike, **checked: Array
) -> tuple[Array, Array, Array, Array]:
    """Check the four arguments of every PAC-Bayes bound, and that `checked` fits their shapes."""
    q, kl = probability("q", q), non_negative("kl", kl)
    n, delta = count("n", n), open_interval("delta", delta, 1)
    common_shape(q=q, kl=kl, n=n, delta=delta, **checked)
    return q, kl, n, delta


def result(values: ArrayLike) -> Result:
    array = np.asarray(values, dtype=np.float64)
    return array if array.ndim else float(array)
