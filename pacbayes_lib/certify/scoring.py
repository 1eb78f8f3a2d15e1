"""From a predictor's answers to a checked loss for each row."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from pacbayes_lib._core import NDArray, Rows, check
from pacbayes_lib.certify import labels

Loss = Callable[[Any, Any], Any]


class Scorer:
    """Holds the checked `y`. `who` names the predictor in an error."""

    def __init__(self, y: Any, rows: int, loss: Loss | None, who: str, wide: bool = True) -> None:
        if loss is not None and not callable(loss):
            raise ValueError(f"loss must be a function of y_true and y_pred, got {loss!r:.80}")
        self.y = labels.for_each_row(y, rows, "y", "label", wide and loss is not None)
        self.loss, self.who = loss, who
        #: With the default loss, the predicted labels that no row has.
        self.unknown: dict[Any, None] = {}
        if loss is None:
            if labels.are_real_valued(self.y):
                raise needs_a_loss("y is real-valued")
            self._class_of, self._classes = labels.encoded(self.y)

    def __call__(self, answers: Any, rows: Rows) -> NDArray[Any]:
        """The losses of the answers for these rows of X: booleans, or numbers in [0, 1]."""
        predictions = self._checked(labels.as_array(answers), rows)
        if self.loss is None:
            return np.asarray(self._places(predictions) != self._class_of[rows])
        given = check.untracked(self.loss(self.y[rows], predictions))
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
                f"{rows[bad[0]]}. Divide it by a number that you fix before seeing the data, and "
                "clip it: np.clip(loss / number, 0, 1)."
            )
        return values > 0 if np.asarray(given).dtype == bool else values

    def _checked(self, predictions: NDArray[Any], rows: Rows) -> NDArray[Any]:
        if predictions.shape[:1] != rows.shape:
            raise ValueError(
                f"{self.who}'s predictions for {len(rows):,} rows have shape {predictions.shape}. "
                "It must return one prediction for each row."
            )
        if predictions.size > len(rows) and self.loss is None:
            raise ValueError(
                f"{self.who}'s predictions have shape {predictions.shape}, so they are scores or "
                "probabilities and not labels. Have it return one label for each row, or pass a "
                "loss that takes scores."
            )
        if (missing := np.argwhere(pd.isna(predictions))).size:
            raise ValueError(
                f"{self.who}'s prediction for row {rows[missing[0, 0]]} is missing or NaN. It must "
                "predict something for every row: have it give a default."
            )
        return labels.for_each_row(predictions, len(rows), "the predictions", "prediction", True)

    def _places(self, predictions: NDArray[Any]) -> Rows:
        """Each prediction's place among the classes, or -1."""
        places, unknown = labels.places(predictions, self._classes)
        fractional = any(isinstance(label, float) and not label.is_integer() for label in unknown)
        kinds = {isinstance(label, str) for label in self._classes}
        other_kind = places.max() < 0 and not kinds & {isinstance(label, str) for label in unknown}
        if fractional or other_kind:
            raise ValueError(
                f"{self.who}'s predictions ({labels.listed(unknown)}) are not of the same kind as "
                f"the labels in y ({labels.listed(self._classes)}). Pass a function that turns "
                "them into those labels, or a loss that compares the two."
            )
        self.unknown |= dict.fromkeys(unknown)
        return places

    def cautions(self) -> list[str]:
        text = (
            f"{self.who.capitalize()} predicts {labels.listed(list(self.unknown))}, which no row "
            "of y has. Those predictions count as wrong. Check that it uses the labels of y."
        )
        return [text] if self.unknown else []


def needs_a_loss(cause: str) -> ValueError:
    return ValueError(
        f"{cause}, so counting wrong labels means nothing. For regression, pass a loss in [0, 1], "
        "such as loss=lambda y_true, y_pred: abs(y_true - y_pred) > tolerance."
    )


def name_of(function: Any) -> str | None:
    return None if function is None else getattr(function, "__name__", type(function).__name__)
