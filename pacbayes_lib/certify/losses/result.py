"""A test-set certificate, and its statement. Every number in it is rounded to the weaker claim."""

from dataclasses import dataclass
from typing import Any

from pacbayes_lib._core import Ledger
from pacbayes_lib._core.certificate import BaseCertificate, Statement, claim, number, percentage
from pacbayes_lib.certify.losses import bound

_MOST_CLASSES_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class LossesCertificate(BaseCertificate):
    """What `certify_losses` returns. Print it for a statement in plain words."""

    #: With probability at least 1 - `delta`, the chosen candidate's true risk is at most this.
    #: With groups, that is the expected loss on a random row of a new group.
    bound: float
    #: Its mean loss on the rows. With groups, it is the mean of the groups' mean losses.
    q: float
    #: The number of rows, or of groups.
    n: int
    #: The probability that `bound`, or any of `class_bounds`, fails.
    delta: float
    #: ``"binomial tail"`` or ``"Chernoff"``.
    inequality: str
    #: With `classes`, each label's bound on the risk among the cases that have that label.
    class_bounds: dict[Any, float] | None
    #: With `classes`, each label's `q`.
    class_q: dict[Any, float] | None
    #: With `classes`, each label's `n`.
    class_n: dict[Any, int] | None
    #: The label or the index of the chosen column. It is None if `losses` was not a table.
    choice: Any
    #: The number of columns that it was chosen from.
    candidates: int

    @property
    def cautions(self) -> tuple[str, ...]:
        """What is true but weak or doubtful about the certificate, as sentences."""
        text = "There are more candidates than examples. Is the table the right way round?"
        return (text,) if self.candidates > self.n else ()

    def _record(self) -> dict[str, Any]:
        return super()._record() | {"cautions": self.cautions}

    def _ledger(self) -> Ledger:
        return bound.shares(self.delta, len(self.class_n or ()), self.candidates)[0]

    def _statement(self) -> Statement:
        subject = "the model" if self.choice is None else f"the candidate {self.choice!r:.60}"
        assumption = (
            "No row was used to train or write a candidate, and every candidate that was "
            "tried on them is here. Losses alone cannot show this, so none of it was checked."
        )
        grouped = (self.settings or {})["groups"]
        counts_errors = self.inequality == "binomial tail"
        return statement(self, subject, counts_errors, assumption, grouped and bool(self.class_n))


def statement(
    c: Any, subject: str, counts_errors: bool, assumption: str, assumes_classes: bool
) -> Statement:
    """The words for `bound.evidence`, whose numbers `c` has as fields."""
    grouped = c.settings["groups"]
    unit, mean = "groups" if grouped else "rows", "error rate" if counts_errors else "mean loss"
    cases, new = "new cases", "A new row from the same source as yours."
    independence = "If several come from one patient or customer, pass groups."
    if grouped:
        cases = "the rows of a new group, on average over groups"
        new = (
            "A random row of a new group from the same source as yours. Every group counts "
            "equally, however many rows it has."
        )
        independence = "Rows within a group may depend on each other."
    assumption = (
        f"Your {unit} are drawn independently from that source. {independence} {assumption}"
    )
    if assumes_classes:
        assumption += " The list of classes was known before the data were seen."
    evidence = f"On n = {c.n:,} test {unit}, the {mean} is q = {number(c.q)}."
    details = [
        ("New cases", new),
        ("Assumption", assumption),
        ("Evidence", f"{evidence} The {c.inequality} bound was used."),
    ]
    if c.class_bounds:
        which = "in a new group that has the class" if grouped else "among new cases of that class"
        together = "These bounds and the first hold together."
        details.append(("Each class", f"The {mean} {which}. {together}"))
        for label in list(c.class_bounds)[:_MOST_CLASSES_SHOWN]:
            most = (percentage if counts_errors else number)(c.class_bounds[label])
            source = f"from {c.class_n[label]:,} test {unit}"
            details.append(("", f"{label!r:.30}: at most {most}, {source}"))
        if len(c.class_bounds) > _MOST_CLASSES_SHOWN:
            details.append(("", "The rest are in class_bounds."))
    return claim(c, subject, counts_errors, cases), details
