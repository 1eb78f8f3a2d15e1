"""From losses to a test-set bound, overall and for each class."""

from typing import Any, NamedTuple

import numpy as np

import pacbayes_lib as pb
from pacbayes_lib._core import EPS, ONE_BOUND, Ledger, NDArray, Rows
from pacbayes_lib.certify import labels

SMALLEST_DELTA = 1e-80  # It leaves every class a share that the binomial tail can take.


def shares(delta: float, classes: int, candidates: int) -> tuple[Ledger, float, float]:
    """The ledger, and the δ of one overall bound and of one class's bound."""
    ledger, of = Ledger(delta), f" of the {candidates:,} candidates" if candidates > 1 else ""
    if not classes:
        return ledger, ledger.spend(f"the bounds{of}" if of else ONE_BOUND, among=candidates), 0
    overall = ledger.spend(f"the overall bound{of and 's'}{of}", delta / 2, candidates)
    name = f"the bounds on the {classes:,} classes{of}"
    return ledger, overall, ledger.spend(name, delta / 2, classes * candidates)


def evidence(
    losses: NDArray[Any],
    delta: float,
    groups: Rows | None = None,
    members: dict[Any, Rows] | None = None,
    candidates: int = 1,
) -> dict[str, Any]:
    """A certificate's numbers, for one of some `candidates`. `members` has each class's rows."""
    _, overall, each = shares(delta, len(members or ()), candidates)
    by_class = {
        label: _bound(losses[rows], None if groups is None else groups[rows], each)
        for label, rows in (members or {}).items()
    }
    return _bound(losses, groups, overall)._asdict() | {
        "delta": delta,
        "class_bounds": {label: x.bound for label, x in by_class.items()} or None,
        "class_q": {label: x.q for label, x in by_class.items()} or None,
        "class_n": {label: x.n for label, x in by_class.items()} or None,
    }


def members(y: NDArray[Any], others: list[Any] | None = None) -> dict[Any, Rows]:
    """The rows of each class, in the order of the labels. `others` may have none."""
    class_of, classes = labels.encoded(y)
    ends = np.bincount(class_of).cumsum()
    rows = dict(zip(classes, np.split(np.argsort(class_of), ends[:-1]), strict=True))
    everything = labels.in_order({*classes, *(others or ())})
    return {label: rows.get(label, class_of[:0]) for label in everything}


def group_means(losses: NDArray[Any], groups: Rows | None) -> NDArray[Any]:
    """With `groups`, each is one example, whose loss is the mean over its rows."""
    if groups is None:
        return losses
    sizes = np.bincount(groups)
    return np.asarray(np.bincount(groups, losses)[sizes > 0] / sizes[sizes > 0])


class _Bound(NamedTuple):
    q: float | None
    n: int
    bound: float
    inequality: str


def _bound(losses: NDArray[Any], groups: Rows | None, delta: float) -> _Bound:
    """Numbers get Chernoff's bound even if each is 0 or 1, since a new row's might not be."""
    if not (rows := len(losses)):
        return _Bound(None, 0, 1.0, "none")
    losses = group_means(losses, groups)
    if losses.dtype == bool:
        errors = int(np.count_nonzero(losses))
        bound = pb.binomial_tail_bound(errors, rows, delta)
        return _Bound(errors / rows, rows, bound, "binomial tail")
    q, n = float(losses.mean()), len(losses)
    raised = min(q * (1 + 2 * rows * EPS), 1.0)  # past the rounding of the sums
    return _Bound(q, n, pb.chernoff_bound(raised, n, delta), "Chernoff")
