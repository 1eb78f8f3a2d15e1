"""A hold-out bound for any model. Read this file to see which step may see which rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import indexable

from pacbayes_lib import __version__
from pacbayes_lib import _accounting as accounting
from pacbayes_lib._accounting import Rows
from pacbayes_lib._core import check
from pacbayes_lib.certify import cautions, data, estimators, labels, losses
from pacbayes_lib.certify.holdout_result import HoldoutCertificate

_SMALLEST_DELTA = 1e-80  # It leaves every class a share that the binomial tail can take.


def certify_holdout(
    model: Any,
    X: Any,
    y: Any,
    delta: float = 0.05,
    train_fraction: float = 0.5,
    prefit: bool = False,
    groups: Any = None,
    per_class: bool = False,
    loss: losses.Loss | None = None,
    seed: int = 0,
) -> HoldoutCertificate:
    """Bound a model's risk on new cases, from rows that it was not trained on.

    The bound is the binomial tail (Theorem 1.7) for a 0-1 loss on independent rows, and otherwise
    Chernoff's (Theorem 1.5). Fix all the arguments before you see a result: to keep the best of J
    runs, give each ``delta / J``. Your model and your data are not changed.

    Args:
        model: A scikit-learn estimator or Pipeline, with all its preprocessing inside it. A copy
            is fitted. With `prefit`, anything that has ``predict``, or a function of X.
        X: A row for each example, in whatever form the model takes: an array, a data frame, a
            sparse matrix or a list. There must be at least ten. They may be sorted.
        y: A label or a target for each row, paired by position and not by an index.
        delta: The probability with which the certificate may fail, from 1e-80 up to 1.
        train_fraction: The share of the rows, or of the groups, chosen at random for training.
        prefit: Whether the model is already fitted. All the rows are then test rows, and **must be
            new to it**: not used to train it, tune it or choose it.
        groups: For each row, the patient, customer or other source that it comes from. Rows of
            one group may depend on each other. Whole groups are held out, each counts as one
            example, and there must be at least ten.
        per_class: Whether to bound the risk on each class too. The overall bound then has half of
            `delta` and the classes share the rest, so that all the bounds hold together.
        loss: A function of the arrays ``y_true`` and ``y_pred`` that gives a number in [0, 1] for
            each row. Return booleans for a 0-1 loss. The default counts wrong labels.
        seed: Fixes the split, and each ``random_state`` of the model that is None.

    >>> from sklearn.datasets import load_digits
    >>> from sklearn.svm import SVC
    >>> from pacbayes_lib.certify import certify_holdout
    >>> certify_holdout(SVC(), *load_digits(return_X_y=True)).bound < 0.04
    True
    """
    delta, seed = check.delta(delta, _SMALLEST_DELTA), check.seed(seed)
    _check_options(loss, prefit, per_class)
    estimators.check(model, prefit)
    X, rows = _rows_of(X)
    y = labels.for_each_row(y, rows, "y", "label", wide=loss is not None and not per_class)
    has_classes = loss is None or per_class
    if has_classes:
        _refuse_regression(model, y, loss)
    group_of = None if groups is None else _group_numbers(groups, rows)
    unit, count = ("rows", rows) if group_of is None else ("groups", int(group_of.max()) + 1)
    data.require_enough(count, unit)

    splitting, seeding = np.random.default_rng(seed).spawn(2)
    size = 0 if prefit else accounting.training_size(count, train_fraction, unit)
    train, test = accounting.split_rows(count, size, group_of, splitting)

    # The model sees the training rows alone, and is fixed before it meets a test row.
    if not prefit:
        model = estimators.fitted(
            model, estimators.rows_for(model, X, train, train), y[train], seeding
        )
    given = estimators.predict(
        model, estimators.rows_for(model, X, test, None if prefit else train)
    )
    predictions = losses.checked_predictions(given, test, wide=loss is not None)

    class_of, classes = labels.encoded(y) if has_classes else (np.empty(0, np.intp), [])
    if loss is None:
        row_losses, unknown = losses.zero_one(class_of[test], classes, predictions)
    else:
        row_losses, unknown = losses.custom(loss, y[test], predictions, test), []

    test_groups = None if group_of is None else group_of[test]
    by_class, overall_delta, assumes_classes = {}, delta, False
    if per_class:
        known = estimators.known_classes(model, y[train])
        assumes_classes = known is None and group_of is not None
        members = _rows_by_class(class_of[test], classes, known, group_of is not None)
        overall_delta, each = accounting.class_shares(delta, len(members))
        for label, mine in members.items():
            their_groups = None if test_groups is None else test_groups[mine]
            by_class[label] = accounting.held_out_bound(row_losses[mine], their_groups, each)
    overall = accounting.held_out_bound(row_losses, test_groups, overall_delta)

    found = []
    if loss is None:
        weights = None if group_of is None else 1 / np.bincount(group_of)[group_of]
        shares = dict(zip(classes, np.bincount(class_of, weights) / count, strict=True))
        found += cautions.about_classes(overall.bound, shares, per_class)
    repeats, numbered = cautions.count_repeats(X, group_of), cautions.row_number_columns(X)
    found += [
        *cautions.about_rows(rows, repeats, numbered),
        *estimators.cautions(model, unknown, prefit),
    ]
    return HoldoutCertificate(
        bound=overall.bound,
        q=overall.q,
        n=overall.n,
        n_train=size,
        delta=delta,
        inequality=overall.inequality,
        class_bounds={label: x.bound for label, x in by_class.items()} or None,
        class_q={label: x.q for label, x in by_class.items()} or None,
        class_n={label: x.n for label, x in by_class.items()} or None,
        cautions=tuple(found),
        model=model,
        test_rows=test,
        _assumes_classes=assumes_classes,
        method="certify_holdout",
        settings={
            "train_fraction": None if prefit else float(train_fraction),
            "prefit": bool(prefit),
            "groups": group_of is not None,
            "per_class": bool(per_class),
            "loss": None if loss is None else getattr(loss, "__name__", type(loss).__name__),
        },
        seed=seed,
        version=__version__,
    )


def _check_options(loss: Any, prefit: Any, per_class: Any) -> None:
    for name, value in (("prefit", prefit), ("per_class", per_class)):
        if not isinstance(value, bool | np.bool_):
            raise ValueError(f"{name} must be True or False, got {name} = {value!r:.80}")
    if loss is not None and not callable(loss):
        raise ValueError(f"loss must be a function of y_true and y_pred, got loss = {loss!r:.80}")


def _rows_of(X: Any) -> tuple[Any, int]:
    """X in a form whose rows can be selected, and their number."""
    if isinstance(X, str | bytes | dict) or not (
        getattr(X, "shape", ()) or isinstance(X, list | tuple)
    ):
        raise ValueError(
            f"X must have a row for each example, got {X!r:.80}. Pass an array, a data frame, a "
            "sparse matrix or a list."
        )
    rows = X.shape[0] if hasattr(X, "shape") else len(X)
    return indexable(X)[0], rows


def _refuse_regression(model: Any, y: NDArray[Any], loss: losses.Loss | None) -> None:
    regressor = isinstance(model, BaseEstimator) and is_regressor(model)
    if loss is None and (regressor or labels.are_real_valued(y)):
        raise ValueError(
            f"{'the model is a regressor' if regressor else 'y is real-valued'}, so counting wrong "
            "labels means nothing. For regression, pass a loss in [0, 1], such as "
            "loss=lambda y_true, y_pred: abs(y_true - y_pred) > tolerance."
        )
    if labels.are_real_valued(y):
        raise ValueError("y is real-valued, so it has no classes. Leave out per_class.")


def _group_numbers(groups: Any, rows: int) -> Rows:
    return labels.encoded(labels.for_each_row(groups, rows, "groups", "group"))[0]


def _rows_by_class(
    class_of: Rows, classes: list[Any], known: list[Any] | None, grouped: bool
) -> dict[Any, Rows]:
    """The test rows that each class's bound may use. A class with none gets the bound 1."""
    ends = np.bincount(class_of, minlength=len(classes)).cumsum()
    rows = dict(zip(classes, np.split(np.argsort(class_of), ends[:-1]), strict=True))
    if grouped and known is not None:
        # Which classes the test groups have may depend on their losses, so it may decide nothing.
        rows = {label: rows[label] for label in known if label in rows}
    everything = labels.in_order({*classes, *(known or ())})
    return {label: rows.get(label, class_of[:0]) for label in everything}
