"""Signs that a certificate says less than it seems to, or that its assumption is false."""

from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pacbayes_lib._accounting import Rows
from pacbayes_lib._core.certificate import percentage
from pacbayes_lib.certify.labels import as_array, listed

_RARE = 0.4  # A class is rare if it has less than this part of an equal share.
_CELLS_AT_A_TIME = 2**15


def about_classes(bound: float, shares: dict[Any, float], has_class_bounds: bool) -> list[str]:
    """`bound` is on the rate of errors, and `shares` gives each label's share of the rows."""
    found, baseline = [], 1 - max(shares.values())
    if bound >= baseline:
        found.append(
            "This is a weak promise: always giving the commonest label is wrong on only "
            f"{baseline:.1%} of your rows."
        )
    rarest = min(shares, key=shares.__getitem__)
    if (share := shares[rarest]) < _RARE / len(shares):
        name = "One class" if rarest is None else f"The class {rarest!r}"
        missed = f"up to {percentage(bound / share)}" if bound < share else "all"
        remedy = (
            "Read its own bound above."
            if has_class_bounds
            else "For a bound on each class, use certify_holdout with per_class=True."
        )
        found.append(
            f"{name} is rare: it has {100 * share:.2g}% of the rows. At that share, the overall "
            f"bound allows {missed} of its cases to be missed. {remedy}"
        )
    return found


def about_rows(rows: int, repeats: int, row_numbers: tuple[str, ...]) -> list[str]:
    found = []
    if repeats > rows / 10:
        found.append(
            f"{repeats:,} rows repeat an earlier one. That is harmless if new cases would too. If "
            "they are copies, the assumption is false and so is the promise. Drop the copies, or "
            "give them the same value in the groups of certify_holdout."
        )
    if row_numbers:
        found.append(
            f"Column {listed(list(row_numbers))} looks like a row number or an identifier. If the "
            "rows are sorted, it can give away the label, and it will not do so for new rows: the "
            "promise is then false. Drop it."
        )
    return found


def count_repeats(X: Any, groups: Rows | None = None) -> int:
    """How many rows have the features of an earlier one, other than in their own group."""
    keys = _hashes(X)
    within_groups = 0 if groups is None else _repeats(keys + pd.util.hash_array(groups))
    return _repeats(keys) - within_groups


def _repeats(keys: NDArray[np.uint64]) -> int:
    # On millions of keys, sorting is several times faster than a hash table.
    ordered = np.sort(keys)
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def row_number_columns(X: Any) -> tuple[str, ...]:
    """Columns of different whole numbers that are in order, leave few gaps, or have no name."""
    if sparse.issparse(X):
        return ()
    table = _frame(X)
    top = table.head(64).select_dtypes("number").to_numpy(np.float64, na_value=np.nan)
    with np.errstate(invalid="ignore"):
        possible = np.all(top == np.rint(top), axis=0) & np.diff(np.sort(top, 0), axis=0).all(0)
    numeric = table.select_dtypes("number")
    columns = (numeric.iloc[:, place] for place in np.flatnonzero(possible))
    return tuple(str(column.name) for column in columns if _numbers_the_rows(column))


def _numbers_the_rows(column: pd.Series) -> bool:
    if not ((column % 1 == 0).all() and column.is_unique):
        return False
    in_order = column.is_monotonic_increasing or column.is_monotonic_decreasing
    dense = float(column.max()) - float(column.min()) < 2 * len(column)
    return bool(in_order or dense or str(column.name).startswith("Unnamed: "))


def _frame(X: Any) -> pd.DataFrame:
    """Any dense input as a table with a row for each example. An array is not copied."""
    if isinstance(X, pd.DataFrame):
        return X
    cells = as_array(X)
    names = list(X.columns) if hasattr(X, "columns") else None
    return pd.DataFrame(cells.reshape(len(cells), -1), columns=names, copy=False).infer_objects()


def _hashes(X: Any) -> NDArray[np.uint64]:
    """A 64-bit number for each row, which equal rows share."""
    rng = np.random.default_rng(0)
    if sparse.issparse(X):
        rows = cast(Any, X).tocsr().sorted_indices()
        return np.asarray(pd.util.hash_array(rows @ rng.random(rows.shape[1])))
    table = _frame(X)
    numbers, others = table.select_dtypes("number"), table.select_dtypes(exclude="number")
    keys = np.zeros(len(table), np.uint64)
    if others.shape[1]:
        keys += pd.util.hash_pandas_object(others.astype(str), index=False).to_numpy()
    # pandas would take a column at a time, which is several times slower for a long or wide array.
    cells, width = numbers.to_numpy(np.float64, na_value=np.nan), max(numbers.shape[1], 1)
    factors = rng.integers(2**64, size=cells.shape[1], dtype=np.uint64) | 1
    step = max(_CELLS_AT_A_TIME // width, 1)
    for first in range(0, len(cells), step):
        block = cells[first : first + step]
        keys[first : first + step] += (
            pd.util.hash_array(block.ravel()).reshape(block.shape) @ factors
        )
    return keys
