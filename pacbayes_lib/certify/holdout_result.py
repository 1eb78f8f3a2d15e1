"""A hold-out certificate, and its statement. Every number in it is rounded to the weaker claim."""

from dataclasses import dataclass, field
from typing import Any

from pacbayes_lib._accounting import Rows
from pacbayes_lib._core.certificate import BaseCertificate, confidence, number, percentage

_MOST_CLASSES_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class HoldoutCertificate(BaseCertificate):
    """What `certify_holdout` returns. Print it for a statement in plain words."""

    #: With probability at least 1 - `delta`, the true risk of `model` is at most this. With
    #: groups, that is the expected loss on a random row of a new group.
    bound: float
    #: The mean loss on the test rows. With groups, it is the mean of the groups' mean losses.
    q: float
    #: The number of test rows, or of test groups.
    n: int
    #: The number of training rows, or of training groups. It is 0 with `prefit`.
    n_train: int
    #: The probability that `bound`, or any of `class_bounds`, fails.
    delta: float
    #: ``"binomial tail"`` or ``"Chernoff"``.
    inequality: str
    #: With `per_class`, each label's bound on the risk among the cases that have that label. With
    #: groups, it is for a random such row of a new group that has one.
    class_bounds: dict[Any, float] | None
    #: With `per_class`, each label's `q`, or None if it has no test rows.
    class_q: dict[Any, float | None] | None
    #: With `per_class`, each label's `n`.
    class_n: dict[Any, int] | None
    #: Reasons to doubt the certificate's assumption or its use, as sentences.
    cautions: tuple[str, ...]
    #: The model that is certified. It is the fitted copy, or with `prefit` your own.
    model: Any
    #: The positions in X of the test rows.
    test_rows: Rows
    _assumes_classes: bool = field(default=False, kw_only=True)

    def __repr__(self) -> str:
        return str(self)

    def _record(self) -> dict[str, Any]:
        record = super()._record() | {"model": _name(self.model)}
        del record["test_rows"]
        return record

    def _statement(self) -> tuple[str, list[tuple[str, str]]]:
        settings = self.settings or {}
        prefit, grouped, loss = settings["prefit"], settings["groups"], settings["loss"]
        unit, show = "groups" if grouped else "rows", number if loss else percentage
        claim = f"has a mean loss of at most {number(self.bound)}"
        if not loss:
            claim = f"is wrong on at most {percentage(self.bound)}"
        cases = "new cases" if not grouped else "the rows of a new group, on average over groups"
        headline = (
            f"With {confidence(self.delta)} confidence, the model {claim} "
            f"{'on' if loss else 'of'} {cases}."
        )
        kind = getattr(self.model, "__name__", type(self.model).__name__)
        details = [
            ("Model", self._about_model(kind, prefit, unit)),
            ("New cases", self._about_cases(grouped)),
            ("Assumption", self._assumption(prefit, grouped)),
            (
                "Evidence",
                f"On n = {self.n:,} test {unit}, the {'mean loss' if loss else 'error rate'} is "
                f"q = {number(self.q)}. The {self.inequality} bound was used.",
            ),
        ]
        if self.class_bounds and self.class_n:
            details.append(("Each class", self._about_classes(grouped, loss)))
            for label in list(self.class_bounds)[:_MOST_CLASSES_SHOWN]:
                bound, count = show(self.class_bounds[label]), self.class_n[label]
                details.append(("", f"{label!r:.30}: at most {bound}, from {count:,} test {unit}"))
            if len(self.class_bounds) > _MOST_CLASSES_SHOWN:
                details.append(("", "The rest are in class_bounds."))
        return headline, details + [("Caution", text) for text in self.cautions]

    def _about_model(self, kind: str, prefit: bool, unit: str) -> str:
        if prefit:
            return f"Your {kind}, as it was passed. The promise does not survive a change to it."
        return (
            f"A copy of your {kind}, fitted to {self.n_train:,} {unit} chosen at random. It is "
            "this result's model. The promise does not cover one fitted to all the rows."
        )

    def _about_cases(self, grouped: bool) -> str:
        if grouped:
            return (
                "A random row of a new group from the same source as yours. Every group counts "
                "equally, however many rows it has."
            )
        return "A new row from the same source as yours."

    def _assumption(self, prefit: bool, grouped: bool) -> str:
        text = (
            "Your groups are drawn independently from that source. Rows within a group may depend "
            "on each other."
            if grouped
            else "Your rows are drawn independently from that source. If several come from one "
            "patient or customer, pass groups."
        )
        if prefit:
            text += (
                f" These {'groups' if grouped else 'rows'} must be new to the model: none was used "
                "to train it, tune it or choose it."
            )
        if self._assumes_classes:
            text += " The list of classes was known before the data were seen."
        return f"{text} This run was not picked from several."

    def _about_classes(self, grouped: bool, loss: str | None) -> str:
        which = "in a new group that has the class" if grouped else "among new cases of that class"
        return (
            f"The {'mean loss' if loss else 'error rate'} {which}. These bounds and the first hold "
            "together."
        )


def _name(model: Any) -> str:
    """An estimator with its settings, on one line, or else the name of the function or class."""
    if hasattr(model, "get_params"):
        return " ".join(repr(model).split())
    return str(getattr(model, "__name__", type(model).__name__))
