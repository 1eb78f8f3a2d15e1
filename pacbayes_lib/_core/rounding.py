"""Rounding that goes one way: a bound that is rounded down is not a bound."""

from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_lib._core import check
from pacbayes_lib._core.check import Array, Result

EPS = float(np.finfo(np.float64).eps)
_MARGIN = 1e-9


def nudge(x: Any) -> Any:
    """Raise a non-negative number past the error of a dozen operations that do not cancel."""
    with np.errstate(over="ignore"):
        return x * (1 + 8 * EPS)


def with_margin(q: Any, kl: Any) -> tuple[Any, Any]:
    """q and KL raised past the rounding error of the float64 sums and solves that gave them."""
    return np.minimum(q + _MARGIN, 1.0), np.maximum(kl, 0) + _MARGIN


def as_bound(x: Array) -> Result:
    """Round a computed bound upward and cap it at 1."""
    return check.result(np.minimum(nudge(x), 1.0))


def complexity_term(kl: Array | float, n: Array, delta: Array) -> Array:
    """(kl + ln(1/δ)) / n, rounded upward. `kl` includes any log-moment that the bound adds."""
    return nudge((kl - np.log(delta)) / n)


def round_up(bound: ArrayLike, digits: int = 4) -> Result:
    """Round a bound upward to `digits` decimal places (0 to 15), for printing.

    Formatting with ``:.4f`` rounds to the nearest, and half the time that claims more than
    was proved.

    >>> import pacbayes_lib as pb
    >>> pb.round_up(0.12341)
    0.1235
    """
    values = check.real("bound", bound)
    check.require("bound", values, values > -np.inf, "be a number")
    if digits not in range(16):
        raise ValueError(f"digits must be a whole number from 0 to 15, got digits = {digits!r}")
    place, context = Decimal(10) ** -int(digits), Context(prec=400, rounding=ROUND_CEILING)

    def one(x: float) -> float:
        # Through repr, so that 0.1 stays 0.1 although its binary value is a little larger.
        return x if x == np.inf else float(context.quantize(Decimal(repr(x)), place))

    return check.result(np.reshape([one(x) for x in values.ravel().tolist()], values.shape))
