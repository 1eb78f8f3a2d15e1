"""From a model's predictions to a checked loss for each held-out row."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pacbayes_lib._accounting import Rows
from pacbayes_lib._core import check
from pacbayes_lib.certify import labels

Loss = Callable[[Any, Any], Any]


def checked_predictions(given: Any, rows: Rows, wide: bool) -> NDArray[Any]:
    """`rows` are the places in X of the rows predicted. If `wide`, each may get several values."""
    predictions = labels.as_array(given)
    if predictions.shape[:1] != rows.shape:
        raise ValueError(
            f"the model's predictions for {len(rows):,} rows have shape {predictions.shape}. It "
            "must return one prediction for each row."
        )
    if predictions.size > len(rows) and not wide:
        raise ValueError(
            f"the model's predictions have shape {predictions.shape}, so they are scores or "
            "probabilities and not labels. Pass a function that returns one label for each row, "
            "or a loss that takes scores."
        )
    if (missing := np.argwhere(pd.isna(predictions))).size:
        raise ValueError(
            f"the model's prediction for row {rows[missing[0, 0]]} is missing or NaN. It must "
            "predict something for every row: have it give a default."
        )
    return labels.for_each_row(predictions, len(rows), "the predictions", "prediction", wide)


def zero_one(
    truth: Rows, classes: list[Any], predictions: NDArray[Any]
) -> tuple[NDArray[np.bool_], list[Any]]:
    """Whether each prediction is wrong, and the predicted labels that are not among `classes`."""
    codes, found = labels.encoded(predictions)
    places = {label: place for place, label in enumerate(classes)}
    unknown = [label for label in found if label not in places]
    fractional = any(isinstance(label, float) and not label.is_integer() for label in unknown)
    other_kind = not {isinstance(x, str) for x in found} & {isinstance(x, str) for x in classes}
    if fractional or other_kind:
        raise ValueError(
            f"the model's predictions ({labels.listed(unknown)}) are not of the same kind as the "
            f"labels in y ({labels.listed(classes)}). Pass a function that turns them into those "
            "labels, or a loss that compares the two."
        )
    return np.array([places.get(label, -1) for label in found])[codes] != truth, unknown


def custom(loss: Loss, truth: NDArray[Any], predictions: NDArray[Any], rows: Rows) -> NDArray[Any]:
    """The loss of each row: in [0, 1], or a boolean."""
    given = check.untracked(loss(truth, predictions))
    values = check.real("the loss", given)
    if values.shape not in (rows.shape, (len(rows), 1)):
        raise ValueError(
            f"loss must return one number for each of the {len(rows):,} rows, got shape "
            f"{values.shape}. Do not average over the rows, as scikit-learn's metrics do."
        )
    values = values.ravel()
    if (bad := np.flatnonzero(~((values >= 0) & (values <= 1)))).size:
        raise ValueError(
            f"the loss must be finite and lie in [0, 1], but is {values[bad[0]]:g} for row "
            f"{rows[bad[0]]}. Divide it by a number that you fix before seeing the data, and clip "
            "it: np.clip(loss / number, 0, 1)."
        )
    return values > 0 if np.asarray(given).dtype == bool else values
