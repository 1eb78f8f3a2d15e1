"""The error for a false assumption, the argument that overrides it, and the check of one column.

The checks of tables and of models are in `certify/assumptions/`.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from pacbayes_lib._core import check
from pacbayes_lib._core.check import Array

Assume: TypeAlias = str | Iterable[str] | None

#: Each value of `assume`, and what the caller vouches for by giving it.
CLAIMS = {
    "pretrained": "what was fitted beforehand has seen none of these rows",
    "repeats": "rows that repeat or resemble others are independent draws all the same",
    "dates": "the rows are independent draws whatever their dates or their order",
    "row_numbers": "a column that looks like a row number is a real feature",
    "batches": "the answer for a row does not depend on the other rows of its batch",
}


class AssumptionError(ValueError):
    """The data or the model show that the certificate's assumption is false.

    The message says what was seen, the remedy, and the value of `assume` that overrides the check.
    """


def refusal(seen: str, remedy: str, name: str | None = None) -> AssumptionError:
    override = f'If you know that {CLAIMS[name]}, pass assume="{name}".' if name else ""
    return AssumptionError(f"{seen} {remedy} {override or 'No assume overrides this.'}")


def names(assume: Assume) -> tuple[str, ...]:
    """The argument `assume`, checked."""
    several = isinstance(assume, Iterable) and not isinstance(assume, str)
    given = list(assume or ()) if several or assume is None else [assume]
    return tuple(dict.fromkeys(check.one_of("assume", name, CLAIMS) for name in given))


def check_samples(x: Array, y: Array, split: int, assume: Assume) -> None:
    """For samples of single real inputs, along the last axis, that are split in the order given."""
    x, y = np.atleast_2d(x, y)
    repeats, n = np.max(np.sum(np.diff(np.sort(x + 1j * y)) == 0, axis=1)), x.shape[1]
    if "repeats" not in names(assume) and repeats > n / 10:
        seen = f"{repeats} of the {n} points of a sample repeat an earlier one."
        raise refusal(seen, "Copies are not independent draws: drop them.", "repeats")
    for name, values in (("x", x), ("y", y)) if split else ():
        steps = np.diff(values)
        in_order = values[(steps >= 0).all(1) | (steps <= 0).all(1)]
        if sum(min(_log_chance_of_order(row) + math.log(len(x)), 0) for row in in_order) < -16:
            seen = f"{name} is sorted, so the last {n - split} points are not independent draws."
            raise refusal(seen, "Shuffle the points first.")


def _log_chance_of_order(values: Array) -> float:
    """How likely a shuffle is to leave these values sorted, upward or downward."""
    ties = np.unique(values, return_counts=True)[1]
    return math.log(2) + sum(map(math.lgamma, ties + 1)) - math.lgamma(len(values) + 1)
