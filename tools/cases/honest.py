"""Independent rows that a careless check would refuse. Each gives its certificate.

Most models here memorise their rows, so that any harsher test that is run in error fails.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from skorch import NeuralNetClassifier
from torch import nn

from pacbayes_lib.certify import certify, certify_holdout
from tools.cases import Rng, noise, short_run, signal
from tools.runs import fashion

CASES: list[Callable[..., Any]] = []
NEAREST, TREE = KNeighborsClassifier(1), DecisionTreeClassifier()


def case(function: Callable[..., Any]) -> Callable[..., Any]:
    CASES.append(function)
    return function


@cache
def _bundled(name: str) -> tuple[Any, Any]:
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def _far_off(y_true: Any, y_pred: Any) -> Any:
    return abs(y_true - y_pred) > 60


@case
def bundled_tables(rng: Rng, seed: int) -> Any:
    name = ("iris", "wine", "breast_cancer", "digits", "diabetes")[seed % 5]
    if name == "diabetes":
        return certify_holdout(KNeighborsRegressor(), *_bundled(name), loss=_far_off, seed=seed)
    return certify_holdout(NEAREST, *_bundled(name), per_class=True, seed=seed)


@case
def bundled_table_in_certify(rng: Rng, seed: int) -> Any:
    return certify(*_bundled("breast_cancer"), seed=seed)


@case
def bundled_table_drawn_with_replacement(rng: Rng, seed: int) -> Any:
    (X, y), rows = _bundled("digits"), rng.integers(1797, size=1000)
    return certify(X[rows], y[rows] > 4, seed=seed)


_fashion = cache(fashion.load)


@case
def fashion_mnist(rng: Rng, seed: int) -> Any:
    (images, labels), rows = _fashion("train"), rng.permutation(60_000)[:3000]
    return certify_holdout(NEAREST, images[rows].reshape(3000, -1), labels[rows], seed=seed)


def _looked_up(rng: Rng, levels: list[int]) -> tuple[Any, Any]:
    """Each combination of categories has a label of its own, and training misses many of them."""
    X = rng.integers(levels, size=(2000, len(levels)))
    return X, rng.integers(2, size=levels)[*X.T]


@case
def few_categorical_columns(rng: Rng, seed: int) -> Any:
    levels = ([4, 4, 4], [4] * 5, [2] * 10, [40, 25], [600])[seed % 5]
    return certify_holdout(TREE, *_looked_up(rng, levels), per_class=True, seed=seed)


@case
def one_hot_categories_and_a_real_feature(rng: Rng, seed: int) -> Any:
    X, y = _looked_up(rng, [5, 6, 8])
    table = pd.get_dummies(pd.DataFrame(X).astype(str)).assign(amount=rng.lognormal(size=2000))
    return certify_holdout(TREE, table, y, seed=seed)


@case
def short_texts_that_recur(rng: Rng, seed: int) -> Any:
    which = rng.zipf(1.3, 1500) % 3000
    model = make_pipeline(CountVectorizer(), TREE)
    texts = [f"query{k}" for k in which]
    return certify_holdout(model, texts, rng.integers(2, size=3000)[which], seed=seed)


@case
def one_real_feature(rng: Rng, seed: int) -> Any:
    x = rng.normal(size=(1000, 1)).round((16, 2, 3)[seed % 3])
    x = np.sort(x, 0) if seed % 2 else x
    return certify_holdout(NEAREST, x, np.sin(20 * x[:, 0]) > 0, seed=seed)


@case
def points_near_a_curve_or_a_plane(rng: Rng, seed: int) -> Any:
    if seed % 2:
        X, y = datasets.make_moons(1000, noise=(0, 0.05)[seed % 4 // 2], random_state=seed)
    else:
        X, y = datasets.make_classification(1000, 4, class_sep=2, random_state=seed)
    return certify_holdout(NEAREST, X, y, seed=seed)


@case
def small_classes_far_apart(rng: Rng, seed: int) -> Any:
    classes, rows = ((3, 60), (40, 400), (200, 600))[seed % 3]
    centres, y = 20 * rng.normal(size=(classes, 5)), rng.integers(classes, size=rows)
    model = KNeighborsClassifier(1).fit(centres, np.arange(classes))
    return certify_holdout(model, centres[y] + rng.normal(size=(rows, 5)), y, prefit=True)


@case
def sorted_by_label(rng: Rng, seed: int) -> Any:
    X, y = signal(rng, columns=2 + seed % 6)
    return certify_holdout(TREE, X[y.argsort()], np.sort(y), per_class=True, seed=seed)


@case
def sorted_by_a_feature(rng: Rng, seed: int) -> Any:
    income = np.sort(rng.lognormal(11, 0.6, 500)).round()
    X = pd.DataFrame({"income": income, "price_index": np.log(income) + rng.normal(0, 0.01, 500)})
    return certify_holdout(TREE, X, (income > 4e4) & (income < 9e4), seed=seed)


@case
def identifier_that_tells_nothing(rng: Rng, seed: int) -> Any:
    X, y = signal(rng)
    return certify_holdout(TREE, np.c_[np.arange(1000), X], y, seed=seed)


@case
def dates_that_tell_nothing(rng: Rng, seed: int) -> Any:
    X, y = signal(rng)
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(365, size=1000), "D")
    model = make_pipeline(FunctionTransformer(lambda x: x.drop(columns="day")), TREE)
    table = pd.DataFrame(X[y.argsort()]).add_prefix("x").assign(day=days)
    return certify_holdout(model, table, np.sort(y), per_class=True, seed=seed)


@case
def date_of_birth_beside_age(rng: Rng, seed: int) -> Any:
    days = rng.integers(18 * 365, 80 * 365, 800)
    born = pd.Timestamp("2024-01-01") - pd.to_timedelta(days, "D")
    model = make_pipeline(FunctionTransformer(lambda x: x[["age"]]), LogisticRegression())
    y = days / 365 + rng.normal(0, 3, 800) > 60
    return certify_holdout(model, pd.DataFrame({"born": born, "age": days // 365}), y, seed=seed)


@case
def many_rows_of_zeros(rng: Rng, seed: int) -> Any:
    idle = rng.random(1000) < (0.3, 0.6)[seed % 2]
    X = rng.lognormal(size=(1000, 5)) * ~idle[:, None]
    return certify_holdout(TREE, X, idle ^ (rng.random(1000) < 0.05), seed=seed)


@case
def patients_with_their_groups(rng: Rng, seed: int) -> Any:
    (X, y), patient = signal(rng, 200), np.arange(200).repeat(5)
    X = X[patient] + 0.05 * rng.normal(size=(1000, 8))
    table = pd.DataFrame(X, pd.date_range("2020-01-01", periods=1000))
    return certify_holdout(NEAREST, table, y[patient], groups=patient, seed=seed)


@case
def model_that_predicts_at_random(rng: Rng, seed: int) -> Any:
    X, y = noise(rng)[0], rng.random(1000) < 0.3
    if seed % 2:
        return certify_holdout(DummyClassifier(strategy="uniform"), X, y, per_class=True, seed=seed)

    def model(x: Any) -> Any:
        return rng.random(len(x)) < 0.5

    return certify_holdout(model, X, y, prefit=True, per_class=True, seed=seed)


@case
def signals_padded_with_zeros(rng: Rng, seed: int) -> Any:
    X, y = signal(rng, 300, 30)
    X[np.arange(30) > rng.integers(0, 30, (300, 1))] = 0
    padded = np.pad(X, [(0, 0), (600, 600)])
    if seed % 2:
        return certify_holdout(NEAREST, padded, y, seed=seed)
    model = make_pipeline(FunctionTransformer(lambda x: np.stack(x["signal"])), NEAREST)
    return certify_holdout(model, pd.DataFrame({"signal": list(padded)}), y, seed=seed)


@case
def fitted_model_on_new_rows(rng: Rng, seed: int) -> Any:
    X, y = signal(rng, 2000) if seed % 2 else _looked_up(rng, [4] * 5)
    models = [RandomForestClassifier(10), DecisionTreeClassifier(), KNeighborsClassifier(1)]
    models += [make_pipeline(StandardScaler(), last) for last in (SVC(), LogisticRegression())]
    size = rng.choice([100, 500, 1000])
    model = models[seed % 5].fit(X[:size], y[:size])
    return certify_holdout(model, X[size:], y[size:], prefit=True, seed=seed)


@case
def fresh_skorch_net(rng: Rng, seed: int) -> Any:
    X, y = signal(rng, 200)
    net = NeuralNetClassifier(nn.Linear(8, 2), criterion=nn.CrossEntropyLoss, verbose=0)
    return certify_holdout(net, np.float32(X), y, seed=seed)


@case
def fresh_module_that_may_happen_to_fit(rng: Rng, seed: int) -> Any:
    X, y = noise(rng, 300, 2)
    return short_run(nn.Linear(2, 2), X + 6 * y[:, None] - 3, y, seed=seed)


@case
def fresh_network(rng: Rng, seed: int) -> Any:
    X, y = _bundled("digits")
    module = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 2))
    return short_run(module, X[y < 2] / 8 - 1, y[y < 2], seed=seed)
