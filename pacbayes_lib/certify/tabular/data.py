"""From the tables that people have (arrays, lists, data frames) to checked, scaled numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler

from pacbayes_lib._core import Array, NDArray
from pacbayes_lib.certify import labels, tables

_LARGEST_VALUE = 1e150  # A larger one would overflow a variance.
_CLIP = 4  # in standard deviations


def table(X: Any, name: str = "X") -> Array:
    """The features in float64."""
    cells = tables.dense(X, name)
    if cells.ndim != 2 or not cells.size:
        raise ValueError(
            f"{name} must be a table with a row for each example and rows of equal length, got "
            f"shape {cells.shape}. Write one feature as [[a], [b]] and one row as [[a, b]]."
        )
    checked = tables.Cells(cells, name, tables.columns(X) or range(cells.shape[1]))
    checked.require_numbers(
        "Drop those rows, or fill the gaps with a constant that you choose without looking at the "
        "data: a mean over all the rows would leak the risk set into the prior.",
        "Drop the column or convert it, or correct that cell. For categories, use certify_holdout "
        "with a Pipeline.",
    )
    values = cells.astype(np.float64)
    checked.refuse(abs(values) > _LARGEST_VALUE, "infinite or huge values", "Clip or rescale it.")
    return values


def two_classes(y: NDArray[Any]) -> NDArray[Any]:
    """The labels that stand for -1 and +1, in an order that does not depend on the rows'."""
    found = sorted(labels.encoded(y)[1], key=str)
    if len(found) == 2:
        return np.array(found, dtype=None if type(found[0]) is type(found[1]) else object)
    if len(found) == 1:
        remedy = "A classifier needs examples of both: collect some of the other class."
    elif labels.are_real_valued(y):
        remedy = "It is real-valued. For regression, use certify_holdout with a loss."
    else:
        remedy = (
            "Group them into two, such as one class against the rest: y == label. Or use "
            "certify_holdout, which takes any number of classes, and regression."
        )
    raise ValueError(
        f"y must have two classes, but has {len(found)} ({labels.listed(found)}). {remedy}"
    )


def signs(y: NDArray[Any], classes: NDArray[Any]) -> Array:
    known = list(map(labels.plain, classes))
    places, unknown = labels.places(y, known)
    if unknown:
        raise ValueError(f"the labels must be {' or '.join(map(repr, known))}, got {unknown[0]!r}")
    return 2.0 * places - 1


@dataclass(frozen=True, eq=False)
class Scaling:
    """Standardises each column as the prior set suggests, and clips outliers."""

    scaler: StandardScaler | None

    @classmethod
    def fitted(cls, prior_set: Array) -> "Scaling":
        return cls(StandardScaler().fit(prior_set) if len(prior_set) > 1 else None)

    def __call__(self, X: Array) -> Array:
        if self.scaler is None:  # With nothing to learn a scale from, this tames any range.
            return np.asarray(np.arcsinh(X))
        with np.errstate(over="ignore"):
            return np.asarray(((X - self.scaler.mean_) / self.scaler.scale_).clip(-_CLIP, _CLIP))
