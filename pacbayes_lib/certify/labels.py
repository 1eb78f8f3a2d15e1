"""Labels, targets and groups of any kind, as checked arrays with one entry for each row."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pacbayes_lib._core import NDArray, Rows, check

_MOST_FRACTIONAL_CLASSES = 20


def as_array(values: Any) -> NDArray[Any]:
    """A list's items keep their own types, and masked entries become missing."""
    values = check.untracked(values)
    if np.ma.is_masked(values):
        return np.asarray(np.where(values.mask, np.array(None), values.data.astype(object)))
    if hasattr(values, "__array__"):
        return np.asarray(values)
    if isinstance(values, list | tuple):
        values = [x.tolist() if hasattr(x, "requires_grad") else x for x in values]
        values = [as_array(x) if np.ma.is_masked(x) else x for x in values]
        values = [x.item() if isinstance(x, np.ndarray) and not x.ndim else x for x in values]
    try:
        return np.asarray(values, dtype=object)
    except ValueError:  # Arrays that differ in a later axis, such as images of different widths.
        return np.fromiter(values, object)


def for_each_row(values: Any, rows: int, name: str, what: str, wide: bool = False) -> NDArray[Any]:
    """One of `what`, such as "label", for each row. If `wide`, each may be several values."""
    array = as_array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if not array.ndim or (array.ndim > 1 and not wide):
        raise ValueError(
            f"{name} must be one column of {what}s, got shape {array.shape}. "
            f"Give one {what} for each row."
        )
    if len(array) != rows:
        raise ValueError(
            f"the lengths differ: {rows} rows{' of features' * (what == 'label')} and "
            f"{len(array)} {what}s. Give one {what} for each row."
        )
    if (missing := np.argwhere(pd.isna(array))).size:
        raise ValueError(
            f"{name} has missing values, first in row {missing[0, 0]}. "
            f"Drop those rows, or give each its {what}."
        )
    return _narrowed(array)


def encoded(values: NDArray[Any]) -> tuple[Rows, list[Any]]:
    """The different values, in order of appearance, and each row's place in that list."""
    codes, found = pd.factorize(values.astype(object) if values.dtype.kind in "SU" else values)
    return codes, [plain(value) for value in found]


def places(values: NDArray[Any], classes: Iterable[Any]) -> tuple[Rows, list[Any]]:
    """Each value's place among the classes, or -1, and the values that are not among them."""
    (codes, found), known = encoded(values), {label: place for place, label in enumerate(classes)}
    unknown = [label for label in found if label not in known]
    return np.array([known.get(label, -1) for label in found])[codes], unknown


def group_numbers(groups: Any, rows: int) -> Rows | None:
    if groups is None:
        return None
    return pd.factorize(for_each_row(groups, rows, "groups", "group"))[0]


def shares(y: NDArray[Any], weights: NDArray[Any] | None = None) -> dict[Any, float]:
    """Each label's share of the rows."""
    codes, found = encoded(y)
    totals = np.bincount(codes, weights)
    return dict(zip(found, totals / totals.sum(), strict=True))


def plain(label: Any) -> Any:
    """NumPy's numbers and text as Python's. Its dates stay, since they could turn into integers."""
    return label.item() if isinstance(label, np.generic) and label.dtype.kind not in "mM" else label


def in_order(labels: Any) -> list[Any]:
    """Numbers in their own order, and anything else by its text."""
    return sorted(labels, key=lambda x: (x, "") if isinstance(x, int | float) else (np.inf, str(x)))


def are_real_valued(y: NDArray[Any]) -> bool:
    """Whether these look like measurements. A few fractions, such as 0.5 and 1.5, may be labels."""
    if y.dtype.kind != "f" or np.all(y == np.rint(y)):
        return False
    return len(pd.unique(y.ravel())) > min(_MOST_FRACTIONAL_CLASSES, len(y) // 2)


def are_classes(y: NDArray[Any]) -> bool:
    """Whether these look like labels, each of which has several rows on average."""
    return y.ndim == 1 and not are_real_valued(y) and len(pd.unique(y)) <= len(y) // 4


def listed(labels: list[Any]) -> str:
    return ", ".join(f"{label!r:.40}" for label in labels[:5]) + ", ..." * (len(labels) > 5)


def _narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Objects that are all numbers, or all truth values, get the type that scikit-learn needs."""
    numeric = ("integer", "floating", "mixed-integer-float", "boolean")
    if array.dtype == object and pd.api.types.infer_dtype(array.ravel()) in numeric:
        return np.array(array.tolist())
    return array
