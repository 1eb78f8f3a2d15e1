"""Splits of a sample. No data go in, so none can affect them."""

import numpy as np
from numpy.typing import NDArray

from pacbayes_lib._core import check

Rows = NDArray[np.intp]


def prior_size(n: int, prior_fraction: float) -> int:
    """The size of the prior set: the nearest whole number, which must leave a risk set."""
    fraction = check.single("prior_fraction", check.probability("prior_fraction", prior_fraction))
    size = round(fraction * n)
    if size >= n:
        raise ValueError(
            f"prior_fraction = {fraction:g} gives the prior all {n} points and leaves no risk set. "
            "Choose a smaller one."
        )
    return size


def training_size(n: int, train_fraction: float, unit: str) -> int:
    """How many of `n` rows or groups train the model: at least one, and not all."""
    fraction = check.single("train_fraction", check.probability("train_fraction", train_fraction))
    size = round(fraction * n)
    if size in (0, n):
        purpose, remedy = ("test", "smaller") if size else ("train", "larger")
        raise ValueError(
            f"train_fraction = {fraction:g} leaves none of the {n:,} {unit} to {purpose} on. "
            f"Choose a {remedy} one, or pass prefit=True for a model that is already fitted."
        )
    return size


def random_split(n: int, size: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """`size` of the numbers below `n`, and the others."""
    first, rest = np.split(rng.permutation(n), [size])
    return first, rest


def split_rows(
    count: int, size: int, groups: Rows | None, rng: np.random.Generator
) -> tuple[Rows, Rows]:
    """Training rows in a random order, and test rows: `size` of `count` rows or groups train."""
    trains = np.zeros(count, dtype=bool)
    trains[random_split(count, size, rng)[0]] = True
    if groups is not None:
        trains = trains[groups]
    return rng.permutation(np.flatnonzero(trains)), np.flatnonzero(~trains)
