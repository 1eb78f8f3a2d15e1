"""`certify_holdout` against reference values, and its coverage where the risk is known."""

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

import pacbayes_lib as pb
from pacbayes_lib.certify import certify_holdout


def first_column(X):
    return X[:, 0]


def with_errors(y, wrong, **options):
    """The certificate of a fixed model that is wrong on just these rows."""
    predictions = np.where(wrong, 1 - np.asarray(y), y)[:, None]
    return certify_holdout(first_column, predictions, y, prefit=True, **options)


def most_failures(trials, delta):
    return stats.binom.ppf(0.999, trials, delta)


def test_reference_values():
    assert with_errors(np.zeros(200, int), np.arange(200) < 10).bound == pytest.approx(
        0.083335, abs=1e-6
    )
    # Each class has δ/4, and the overall bound δ/2.
    y = np.repeat([0, 1], [180, 20])
    c = with_errors(y, np.r_[np.arange(180) < 9, np.arange(20) < 2], per_class=True, delta=0.1)
    assert c.class_bounds == pytest.approx({0: 0.092791, 1: 0.316983}, abs=1e-6)
    assert (c.bound, c.class_n) == (pb.binomial_tail_bound(11, 200, 0.05), {0: 180, 1: 20})

    groups = np.arange(500) // 10
    c = with_errors(np.zeros(500, int), np.arange(500) % 10 == 0, groups=groups)
    assert (c.bound, c.n, c.inequality) == (pytest.approx(0.233784, abs=1e-6), 50, "Chernoff")

    zeros, options = np.zeros((200, 1)), {"loss": lambda y, z: abs(y - z) / 4, "prefit": True}
    c = certify_holdout(first_column, zeros, np.full(200, 0.4), **options)
    assert 4 * c.bound == pytest.approx(0.638972, abs=1e-6)
    assert c.bound >= pb.chernoff_bound(0.1, 200, 0.05)


def test_only_a_loss_that_is_boolean_gets_the_binomial_tail():
    y, wrong = np.zeros(100, int), np.arange(100) < 10
    boolean = with_errors(y, wrong, loss=lambda y, z: y != z)
    numeric = with_errors(y, wrong, loss=lambda y, z: 1.0 * (y != z))
    assert boolean.bound == pb.binomial_tail_bound(10, 100, 0.05)
    assert numeric.bound == pytest.approx(pb.chernoff_bound(0.1, 100, 0.05))


def test_every_group_counts_equally_and_a_class_counts_the_groups_that_have_it():
    groups = np.r_[np.zeros(90, int), np.arange(1, 20)]  # One large group, always wrong.
    y = np.r_[np.zeros(90, int), np.ones(9, int), np.zeros(10, int)]
    c = with_errors(y, groups == 0, groups=groups, per_class=True)
    assert (c.q, c.n, c.class_n) == (1 / 20, 20, {0: 11, 1: 9})
    assert c.class_bounds[0] == pytest.approx(pb.chernoff_bound(1 / 11, 11, 0.05 / 4))
    assert "classes was known before" in " ".join(str(c).split())


def test_plain_rows_are_covered_and_with_little_to_spare():
    """The coverage is exact: a sum over the number of errors."""
    bounds = np.array([with_errors(np.zeros(40, int), np.arange(40) < k).bound for k in range(41)])
    risks = np.linspace(0, 1, 2001)[:, None]
    failure = (stats.binom.pmf(np.arange(41), 40, risks) * (bounds < risks)).sum(axis=1)
    assert 0.049 < failure.max() <= 0.05


def test_a_model_that_memorises_noise_is_covered():
    rng, model = np.random.default_rng(0), KNeighborsClassifier(1)
    runs = [
        certify_holdout(model, rng.random((60, 2)), rng.integers(2, size=60), 0.2, seed=seed)
        for seed in range(100)
    ]
    assert 0 < sum(c.bound < 0.5 for c in runs) <= most_failures(100, 0.2)


def test_groups_are_covered_and_ignoring_them_is_caught():
    """Each patient's visits are nearly alike, and the label is a coin for each patient."""
    rng, groups, model = np.random.default_rng(0), np.arange(300) // 10, KNeighborsClassifier(1)
    failures = {"groups": 0, "rows": 0}
    for seed in range(40):
        X = rng.normal(size=(30, 3))[groups] + 0.01 * rng.normal(size=(300, 3))
        y = rng.integers(2, size=30)[groups]
        failures["groups"] += certify_holdout(model, X, y, groups=groups, seed=seed).bound < 0.5
        unchecked = certify_holdout(model, X, y, seed=seed, assume=["repeats", "dates"])
        failures["rows"] += unchecked.bound < 0.5
    assert failures["groups"] <= 0.05 * 40 and failures["rows"] == 40


def test_ignoring_groups_is_caught_for_a_fitted_model_too():
    """Ten copies of each of 50 rows, at a risk of 0.1. These probabilities are exact."""
    groups, y = np.arange(500) // 10, np.zeros(500, int)
    chances = stats.binom.pmf(np.arange(8), 50, 0.1)
    by_rows = [with_errors(y, groups < k).bound < 0.1 for k in range(8)]
    by_groups = [with_errors(y, groups < k, groups=groups).bound < 0.1 for k in range(8)]
    assert chances @ by_rows == pytest.approx(0.250, abs=1e-3)
    assert chances @ by_groups <= 0.05


@pytest.mark.parametrize("grouped", [False, True])
def test_the_classes_and_the_overall_bound_hold_together(grouped):
    rng, delta, trials = np.random.default_rng(0), 0.4, 200
    risks, shares = np.array([0.1, 0.3, 0.5, 0.2]), np.array([0.4, 0.3, 0.2, 0.1])
    copies = np.arange(600) // 3 if grouped else np.arange(200)
    failures = 0
    for _ in range(trials):
        y = rng.choice(4, 200, p=shares)
        X = np.where(rng.random(200) < risks[y], (y + 1) % 4, y)[copies, None]
        options = {"prefit": True, "per_class": True, "groups": copies if grouped else None}
        c = certify_holdout(first_column, X, y[copies], delta, **options)
        failures += c.bound < risks @ shares or any(list(c.class_bounds.values()) < risks)
    assert 0 < failures <= delta * trials


class Spy(BaseEstimator):
    def fit(self, X, y):
        self.seen_ = X[:, 0].copy()
        return self

    def predict(self, X):
        return np.zeros(len(X), int)


def test_the_model_sees_no_test_row_or_group_and_the_split_ignores_the_data():
    X, y, groups = np.arange(100)[:, None], np.arange(100) % 2, np.arange(100) % 20
    c = certify_holdout(Spy(), X, y, train_fraction=0.7)
    assert sorted([*c.model.seen_, *c.test_rows]) == list(range(100)) and (c.n_train, c.n) == (
        70,
        30,
    )
    assert list(certify_holdout(Spy(), -X, 0 * y, train_fraction=0.7).test_rows) == list(
        c.test_rows
    )
    c = certify_holdout(Spy(), X, y, train_fraction=0.7, groups=groups)
    assert not set(groups[c.model.seen_]) & set(groups[c.test_rows]) and (c.n_train, c.n) == (14, 6)


def test_a_class_with_no_test_row_or_unknown_before_the_test_gets_the_bound_one():
    X, y = np.arange(40)[:, None], np.zeros(40, int)
    test = certify_holdout(Spy(), X, y, groups=X).test_rows
    y[np.setdiff1d(range(40), test)[0]], y[test[:5]] = 1, 2
    c = certify_holdout(Spy(), X, y, groups=X, per_class=True, loss=lambda y, z: 0.0 * y)
    assert c.class_bounds[1] == c.class_bounds[2] == 1 > c.class_bounds[0]
    assert c.class_q[1] is None
