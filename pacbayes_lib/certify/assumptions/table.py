"""What the checks need to know of X: its identifiers, its dates, and which rows are equal."""

import re
from typing import Any

import numpy as np
import pandas as pd

from pacbayes_lib._core import NDArray, Rows, check
from pacbayes_lib.certify import tables

Keys = NDArray[np.uint64]
_CELLS_AT_A_TIME = 2**15
_SAMPLE, _MOST_COLUMNS = 2000, 128
_NUMBERS = ["integer", "floating", "bool"]
_DATE = re.compile(r"\d{4}([-/])\d\d(\1\d\d|$)|(?P<year_last>\d\d?[/.]\d\d?[/.]\d{4})")
_TIME = re.compile(r"(.*[\W_])?(timestamp|date)", re.IGNORECASE)
_IDENTIFIER = re.compile(r"Unnamed: \d+|(?i:(.*[\W_])?id|index|row([\W_]?n\w*)?)|.*[a-z]I[dD]")


class Table:
    """X as a frame. `keys` are equal for rows that differ only in identifiers and dates."""

    def __init__(self, X: Any, groups: Rows | None, rng: np.random.Generator) -> None:
        table = tables.frame(X)
        self.names = list(table.columns)
        dated = [i for i, kind in enumerate(table.dtypes) if _are_dates(kind, table, i)]
        found = _identifiers(table) if len(getattr(X, "shape", ())) <= 2 else []
        self.identifiers = [place for place in found if place not in dated]
        columns = {f"column {self.names[i]!r}": table.iloc[:, i] for i in dated}
        #: The place in time of each row, by each column or index of dates.
        self.times = {
            name: _times(x) for name, x in columns.items() if not _restates_a_feature(x, table)
        }
        for level in map(table.index.get_level_values, range(table.index.nlevels)):
            if _are_dates(level.dtype, level[:64].to_frame(), 0):
                self.times["the index"] = _times(level)
        left_out = sorted({*self.identifiers, *dated})
        if 0 < len(left_out) < table.shape[1]:
            table = table.iloc[:, np.delete(np.arange(table.shape[1]), left_out)]
        self.keys = hashes(table)
        # On millions of keys, sorting is several times faster than a hash table.
        self.repeats = int(np.count_nonzero(np.diff(np.sort(self.keys)) == 0))
        first = ~pd.Index(self.keys).duplicated() if self.repeats else np.ones(len(table), bool)
        #: One of each set of equal rows, and of each group, whose rows may resemble each other.
        self.distinct = np.flatnonzero(first)
        if groups is not None:
            self.distinct = self.distinct[~pd.Index(groups[first]).duplicated()]

        # Some of the columns, and a sample of the different rows, show what the values are like.
        if table.shape[1] > _MOST_COLUMNS:
            table = table.iloc[:, rng.permutation(table.shape[1])[:_MOST_COLUMNS]]
        some = rng.choice(self.distinct, min(len(self.distinct), _SAMPLE), replace=False)
        self.variety = _variety(table.iloc[some], len(self.distinct)) if self.repeats else 0.0
        self.measurements = _measurements(table, some)


def _measurements(table: pd.DataFrame, some: Rows) -> NDArray[Any]:
    """The columns of numbers in which rows can be near each other, centred and scaled."""
    numbers = table.select_dtypes(_NUMBERS)
    varied = numbers.iloc[some].nunique().to_numpy()
    numbers = numbers.iloc[:, np.flatnonzero(varied > (20 if varied.max(initial=0) > 20 else 1))]
    if _variety(numbers.iloc[some], len(some)) <= 3:
        return np.empty((len(table), 0))
    small = all(kind.itemsize <= 2 for kind in numbers.dtypes)
    values = numbers.to_numpy(np.float32 if small else np.float64, copy=True, na_value=np.nan)
    values = np.ascontiguousarray(values)
    if not -1e30 < values.min() <= values.max() < 1e30:
        values = np.nan_to_num(values.clip(-1e30, 1e30))
    values -= values[some].mean(0)
    spread = values[some].std(0)
    # Dividing by its own spread would magnify the noise in a column that hardly varies.
    values /= spread.clip(max(np.quantile(spread, 0.5, method="lower"), 1e-30))
    return values


def _variety(rows: pd.DataFrame, count: int) -> float:
    """The sum of the columns' entropies, over that of `count` different rows.

    Independent draws can be equal if it is near 1, and hardly ever if it is several times that.
    """
    entropy = 0.0
    for _, column in rows.items():
        if too_exact_to_recur(column):
            return np.inf
        shares = pd.Series(_keys(column)).value_counts(normalize=True).to_numpy()
        entropy -= np.log(shares @ shares)
    return float(entropy / np.log(count + 1))


def too_exact_to_recur(column: pd.Series) -> bool:
    """Numbers that were not rounded, or long texts, images and the like, nearly all different."""
    if len(pd.unique(_keys(column))) <= 0.9 * len(column):
        return False
    column = column.dropna().iloc[:64]
    if column.dtype.kind == "f":
        return bool(np.mean([len(f"{x:.7g}".strip("-0.")) for x in column] or 0) > 6)
    return bool(np.mean([len(str(x)) for x in column] or 0) > 30)


def _are_dates(kind: Any, table: pd.DataFrame, place: int) -> bool:
    if kind.kind in "biufc":
        return bool(_TIME.fullmatch(str(table.columns[place])))
    top = table.iloc[:64, place].dropna()
    return kind.kind == "M" or (len(top) > 0 and all(_DATE.match(str(x)) for x in top))


def _times(dates: Any) -> Rows:
    codes, found = pd.factorize(dates, sort=True)
    if len(found) and (match := _DATE.match(str(found[0]))) and match["year_last"]:
        return np.argsort(pd.to_datetime(found, format="mixed", errors="coerce").argsort())[codes]
    return codes


def _restates_a_feature(dates: pd.Series, table: pd.DataFrame) -> bool:
    """Whether the dates only restate a feature, as a date of birth does an age."""
    some = slice(None, None, len(table) // _SAMPLE + 1)
    numbers = table.iloc[some].select_dtypes(_NUMBERS).drop(columns=dates.name, errors="ignore")
    varied = numbers.nunique()
    ranks = numbers.loc[:, (varied > 20) & (varied < len(numbers))].rank().reset_index(drop=True)
    return bool(np.any(abs(ranks.corrwith(pd.Series(_times(dates.iloc[some])).rank())) > 0.99))


def _identifiers(table: pd.DataFrame) -> list[int]:
    """Columns that count the rows, or that are named as identifiers and have many values."""
    named = [i for i, name in enumerate(table.columns) if _IDENTIFIER.fullmatch(str(name))]
    numeric = np.flatnonzero([kind.kind in "iuf" for kind in table.dtypes])
    top = table.iloc[:64, numeric].to_numpy(np.float64, na_value=np.nan)
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(top, axis=0)
        even = np.isclose(steps, steps[0], 1e-3, 0).all(0) & (table.shape[1] > 1)
        possible = (np.all(top == np.rint(top), 0) | even) & np.diff(np.sort(top, 0), 1, 0).all(0)
    many = max(len(table) / 20, 10)
    counted = [i for i in numeric[possible].tolist() if _counts_the_rows(table.iloc[:, i])]
    return sorted(
        {*counted, *(i for i in named if len(pd.unique(_keys(table.iloc[:, i]))) >= many)}
    )


def _counts_the_rows(column: pd.Series) -> bool:
    """Whether the values are so dense on their grid that independent draws would have had a tie."""
    with np.errstate(invalid="ignore", over="ignore"):
        gaps = np.diff(np.sort(column.to_numpy(np.float64, na_value=np.nan)))
        step = gaps.min() if np.allclose(np.median(gaps), gaps.min(), 1e-3, 0) else 1
        return bool(gaps.min() > 0 and len(column) * step >= min(20, len(column)) * gaps.mean())


def _keys(column: pd.Series) -> Keys:
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = pd.Series([_contents(cell) for cell in column])
    return np.asarray(pd.util.hash_pandas_object(column, index=False))


def _contents(cell: Any) -> int:
    """Equal for equal cells. The text of a long array would leave out its middle."""
    if hasattr(cell, "__array__") or hasattr(cell, "__array_interface__"):
        cell = np.asarray(check.untracked(cell))
        return hash((cell.shape, cell.tobytes()))
    return hash(tuple(map(_contents, cell)) if isinstance(cell, list | tuple) else repr(cell))


def hashes(table: pd.DataFrame) -> Keys:
    """A 64-bit number for each row, which equal rows share."""
    keys, factors = np.zeros(len(table), np.uint64), np.random.default_rng(0)
    for _, column in table.select_dtypes(exclude=_NUMBERS).items():
        keys += _keys(column) * (factors.integers(2**64, dtype=np.uint64) | 1)
    # pandas would take a column at a time, which is several times slower for a long or wide array.
    numbers = table.select_dtypes(_NUMBERS)
    one_type = len(set(numbers.dtypes)) == 1 and isinstance(numbers.dtypes.iloc[0], np.dtype)
    cells = numbers.to_numpy() if one_type else numbers.to_numpy(np.float64, na_value=np.nan)
    odd = factors.integers(2**64, size=cells.shape[1], dtype=np.uint64) | 1
    step = max(_CELLS_AT_A_TIME // max(cells.shape[1], 1), 1)
    for first in range(0, len(cells), step):
        block = cells[first : first + step].astype(np.float64, copy=False)
        keys[first : first + step] += pd.util.hash_array(block.ravel()).reshape(block.shape) @ odd
    return keys


def scrambled(X: Any, rows: Rows, others: Rows, places: list[int], names: list[Any]) -> Any:
    """Some rows of X, with the columns at `places`, called `names`, taken from `others`."""
    ours, theirs = tables.take(X, rows), tables.take(X, others)
    if isinstance(ours, pd.DataFrame):
        for place in places:
            ours.isetitem(place, theirs.iloc[:, place].array)
    elif hasattr(ours, "with_columns"):
        return ours.with_columns(theirs[:, places])
    elif isinstance(ours, list) and isinstance(ours[0], dict):
        return [a | {x: b[x] for x in names if x in b} for a, b in zip(ours, theirs, strict=True)]
    elif np.ndim(ours[:1]) == 1:
        return theirs
    elif isinstance(ours, list):
        pairs = zip(ours, theirs, strict=True)
        return [[(b if i in places else a)[i] for i in range(len(a))] for a, b in pairs]
    else:
        ours[:, places] = theirs[:, places]
    return ours
