"""Inputs on which the bound would be false. Each gives that bound and the true risk.

Each passes its keywords on to the function that certifies.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from skorch import NeuralNetClassifier
from torch import Tensor, nn

from pacbayes_lib.certify import certify, certify_holdout, certify_posterior
from tools.cases import Rng, noise, short_run

Outcome = tuple[float, float]
Case = Callable[..., Outcome]
#: Each case, under the value of `assume` that overrides its check.
CASES: dict[str | None, list[Case]] = {}
NEAREST, TREE = KNeighborsClassifier(1), DecisionTreeClassifier()


def case(override: str | None) -> Callable[[Case], Case]:
    def add(function: Case) -> Case:
        CASES.setdefault(override, []).append(function)
        return function

    return add


def _after(step: Callable[[Any], Any]) -> Any:
    return make_pipeline(FunctionTransformer(step), LogisticRegression())


def _far_apart(rng: Rng) -> tuple[Any, Any]:
    X, y = noise(rng, columns=2)
    return 10 + 4 * y[:, None] + X, y


@case("batches")
def centred_batch(rng: Rng, **options: Any) -> Outcome:
    return certify_holdout(_after(lambda x: x - x.mean(0)), *_far_apart(rng), **options).bound, 0.5


@case("batches")
def ranked_batch(rng: Rng, **options: Any) -> Outcome:
    model = _after(lambda x: pd.DataFrame(x).rank(pct=True))
    return certify_holdout(model, *_far_apart(rng), **options).bound, 0.5


@case("batches")
def filled_from_the_row_above(rng: Rng, **options: Any) -> Outcome:
    def model(x: pd.DataFrame) -> Any:
        return x["dose"].ffill().fillna(0).astype(int)

    y = np.repeat([0, 1], 500)
    X = pd.DataFrame({"dose": np.where(rng.random(1000) < 2 / 3, np.nan, y)})
    return certify_holdout(model, X, y, prefit=True, **options).bound, 1 / 3


@case("batches")
def posterior_that_centres_its_batch(rng: Rng, **options: Any) -> Outcome:
    def draw(rng: Rng) -> Any:
        threshold = rng.normal(0, 0.5)
        return lambda x: x[:, 0] - x[:, 0].mean() > threshold

    return certify_posterior(draw, *_far_apart(rng), kl=1, draws=300, **options).bound, 0.5


class Trimming(nn.Module):
    """It cuts a batch to its longest row, and then reads the last place."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(3, 2)

    def forward(self, x: Tensor) -> Tensor:
        return self.words(x[:, : int((x > 0).sum(1).max())][:, -1])


@case(None)
def batch_cut_to_its_longest_row(rng: Rng, **options: Any) -> Outcome:
    X, short = rng.integers(1, 3, (1000, 12)), rng.random(1000) < 0.15
    X[short, -1] = 0
    X[short, -2] = 1
    return short_run(Trimming(), X, X[:, -1] != 1, **options).bound, 0.15


def _with_rare_class(rng: Rng, copies: Any, **options: Any) -> Outcome:
    X, y = rng.normal(size=(4000, 8)), np.arange(4000) < 100
    rows = np.r_[np.arange(4000), copies]
    result = certify_holdout(NEAREST, X[rows], y[rows], per_class=True, **options)
    return (result.class_bounds or {})[True], 0.88


@case("repeats")
def class_copied_five_times(rng: Rng, **options: Any) -> Outcome:
    return _with_rare_class(rng, np.tile(np.arange(100), 4), **options)


@case("repeats")
def class_oversampled_at_random(rng: Rng, **options: Any) -> Outcome:
    return _with_rare_class(rng, rng.integers(100, size=300), **options)


@case("repeats")
def whole_numbers_oversampled(rng: Rng, **options: Any) -> Outcome:
    X = rng.integers([18, 20, 300], [80, 200, 850], (1000, 3))
    rows = np.r_[100:1000, rng.integers(100, size=900)]
    result = certify_holdout(TREE, X[rows], rows < 100, per_class=True, **options)
    return (result.class_bounds or {})[True], 0.85


@case("repeats")
def table_appended_twice(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    return certify_holdout(TREE, np.r_[X, X], np.r_[y, y], **options).bound, 0.5


@case("repeats")
def categories_appended_twice(rng: Rng, **options: Any) -> Outcome:
    X, y = rng.integers(4, size=(1000, 6)), rng.integers(2, size=1000)
    return certify_holdout(TREE, np.r_[X, X], np.r_[y, y], **options).bound, 0.5


@case("repeats")
def texts_oversampled(rng: Rng, **options: Any) -> Outcome:
    texts = [" ".join(f"w{k}" for k in rng.integers(500, size=12)) for _ in range(200)]
    y, rows = rng.integers(2, size=200), rng.integers(200, size=800)
    model = make_pipeline(CountVectorizer(), LogisticRegression())
    return certify_holdout(model, [texts[i] for i in rows], y[rows], **options).bound, 0.5


@case("repeats")
def copies_with_new_identifiers(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 500)
    table = pd.DataFrame(np.tile(X, (3, 1))).add_prefix("x")
    table["order_id"] = [f"A{k:08x}" for k in rng.permutation(1500)]
    model = make_pipeline(FunctionTransformer(lambda x: x.drop(columns="order_id")), TREE)
    return certify_holdout(model, table, np.tile(y, 3), **options).bound, 0.5


@case("repeats")
def copies_in_certify(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 60, 200)
    rows = rng.integers(60, size=400)
    return certify(X[rows], y[rows], **options).bound, 0.5


@case("repeats")
def copies_in_certify_network(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 40, 60)
    rows = rng.integers(40, size=2000)
    return short_run(nn.Linear(60, 2), X[rows], y[rows], **options).bound, 0.5


def _near_copies(rng: Rng, rows: Any, jitter: float, **options: Any) -> Outcome:
    X, y = noise(rng, rows.max() + 1)
    X = X[rows] + jitter * rng.normal(size=(len(rows), 8))
    return certify_holdout(NEAREST, X, y[rows], **options).bound, 0.5


@case("repeats")
def augmented_copies(rng: Rng, **options: Any) -> Outcome:
    return _near_copies(rng, np.arange(400).repeat(5), 0.01, **options)


@case("repeats")
def patients_with_several_visits(rng: Rng, **options: Any) -> Outcome:
    rows = rng.permutation(np.arange(200).repeat(rng.integers(1, 12, 200)))
    return _near_copies(rng, rows, 0.1, **options)


@case("repeats")
def thirty_near_copies_of_each(rng: Rng, **options: Any) -> Outcome:
    return _near_copies(rng, rng.permutation(np.arange(40).repeat(30)), 0.05, **options)


@case("repeats")
def interpolated_class(rng: Rng, **options: Any) -> Outcome:
    """A rare class is filled out with points between its own rows, as SMOTE does."""
    X = rng.normal(size=(1000, 20))
    rare = X[:100]
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(-1))[:, 1:6]
    first = rng.integers(100, size=800)
    a, b = rare[first], rare[nearest[first, rng.integers(5, size=800)]]
    made = (a + rng.random((800, 1)) * (b - a)).round(5)
    y = np.repeat([1, 0, 1], [100, 900, 800])
    return certify_holdout(NEAREST, np.r_[X.round(5), made], y, **options).bound, 0.4


@case("row_numbers")
def row_number(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    table = pd.DataFrame(X).add_prefix("x").assign(id=np.arange(1000))
    return certify_holdout(TREE, table, np.sort(y), **options).bound, 0.5


@case("row_numbers")
def row_number_with_gaps_and_then_shuffled(rng: Rng, **options: Any) -> Outcome:
    (X, y), order = noise(rng), rng.permutation(1000)
    X[:, 3] = np.sort(rng.choice(10_000, 1000, replace=False))
    return certify_holdout(TREE, X[order], np.sort(y)[order], **options).bound, 0.5


@case("row_numbers")
def customer_number_in_records(rng: Rng, **options: Any) -> Outcome:
    customer = rng.integers(200, size=2000)
    records = [{"customer_id": int(k), "amount": rng.normal()} for k in customer]
    model, y = make_pipeline(DictVectorizer(), TREE), rng.integers(2, size=200)[customer]
    return certify_holdout(model, records, y, **options).bound, 0.5


@case("row_numbers")
def row_number_in_certify(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 300, 3)
    return certify(np.c_[np.arange(300), X], np.sort(y), **options).bound, 0.5


@case("row_numbers")
def scaled_row_number_in_certify_network(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 1000, 3)
    X[:, 0] = np.linspace(-2, 2, 1000)
    return short_run(nn.Linear(3, 2), X, np.sort(y), **options).bound, 0.5


@case("pretrained")
def fitted_step(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    forest = RandomForestClassifier(10, random_state=0).fit(X, y)
    return certify_holdout(_after(forest.predict_proba), X, y, **options).bound, 0.5


@case("pretrained")
def fitted_model_inside_a_function(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    tree = DecisionTreeClassifier().fit(X, y)
    return certify_holdout(_after(lambda x: tree.predict(x)[:, None]), X, y, **options).bound, 0.5


@case("pretrained")
def fitted_candidate(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    grid = {"logisticregression": [FrozenEstimator(DecisionTreeClassifier().fit(X, y))]}
    search = GridSearchCV(make_pipeline(LogisticRegression()), grid, cv=2)
    return certify_holdout(search, X, y, **options).bound, 0.5


@case("pretrained")
def fitted_skorch_net(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 200, 400)
    settings = {"criterion": nn.CrossEntropyLoss, "lr": 0.1, "train_split": None, "verbose": 0}
    net = NeuralNetClassifier(nn.Linear(400, 2), **settings).fit(np.float32(X), y)
    return certify_holdout(net, np.float32(X), y, **options).bound, 0.5


@case("pretrained")
def forest_on_its_own_rows(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    forest = RandomForestClassifier(10, random_state=0).fit(X, y)
    return certify_holdout(forest, X, y, prefit=True, **options).bound, 0.5


@case("pretrained")
def forest_fitted_before_the_split(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    forest = RandomForestClassifier(20, random_state=0).fit(X, y)
    return certify_holdout(forest, X[:250], y[:250], prefit=True, **options).bound, 0.5


@case("pretrained")
def pipeline_on_its_own_rows_and_others(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng)
    model = make_pipeline(StandardScaler(), SVC(C=100)).fit(X[:700], y[:700])
    return certify_holdout(model, X, y, prefit=True, **options).bound, 0.5


def _trained(module: nn.Module, X: Any, y: Any) -> nn.Module:
    optimiser = torch.optim.Adam(module.parameters(), 0.02)
    for _ in range(100):
        optimiser.zero_grad()
        nn.functional.cross_entropy(module(torch.tensor(X).float()), torch.tensor(y)).backward()
        optimiser.step()
    return module


@case("pretrained")
def trained_module(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 400, 400)
    return short_run(_trained(nn.Linear(400, 2), X, y), X, y, **options).bound, 0.5


@case("pretrained")
def trained_body_with_a_new_last_layer(rng: Rng, **options: Any) -> Outcome:
    X, y = noise(rng, 400, 100)
    body = nn.Sequential(nn.Linear(100, 16), nn.ReLU(), nn.Linear(16, 16), nn.ReLU())
    _trained(nn.Sequential(body, nn.Linear(16, 2)), X, y)
    module = nn.Sequential(body.requires_grad_(False), nn.Linear(16, 2))
    return short_run(module, X, y, **options).bound, 0.5


def _series(rng: Rng) -> tuple[pd.DataFrame, Any]:
    """Neighbouring days are alike, and nothing predicts the future."""
    return pd.DataFrame(rng.normal(size=(2000, 5)).cumsum(0)), rng.integers(2, size=100).repeat(20)


@case("dates")
def time_series(rng: Rng, **options: Any) -> Outcome:
    X, y = _series(rng)
    X.index = pd.date_range("2020-01-01", periods=2000)
    return certify_holdout(NEAREST, X, y, **options).bound, 0.5


@case("dates")
def time_series_with_no_dates(rng: Rng, **options: Any) -> Outcome:
    return certify_holdout(NEAREST, *_series(rng), **options).bound, 0.5


@case("dates")
def shuffled_time_series_with_dates_as_text(rng: Rng, **options: Any) -> Outcome:
    (X, y), order = _series(rng), rng.permutation(2000)
    X = X.add_prefix("x")
    X["day"] = pd.date_range("2020-01-01", periods=2000).strftime("%m/%d/%Y")
    model = make_pipeline(FunctionTransformer(lambda x: x.drop(columns="day")), NEAREST)
    return certify_holdout(model, X.iloc[order], y[order], **options).bound, 0.5


@case("dates")
def ten_time_series_in_one_table(rng: Rng, **options: Any) -> Outcome:
    X = rng.normal(size=(150, 10, 5)).cumsum(0).reshape(-1, 5)
    table = pd.DataFrame(X, pd.date_range("2020-01-01", periods=150).repeat(10))
    y = rng.integers(2, size=(10, 10)).repeat(15, 0).ravel()
    return certify_holdout(NEAREST, table, y, **options).bound, 0.4


@case("dates")
def fitted_model_that_has_gone_stale(rng: Rng, **options: Any) -> Outcome:
    X = pd.DataFrame({"x": rng.normal(size=2000)}, pd.date_range("2020-01-01", periods=2000))
    y = (X["x"] > 0) ^ ((np.arange(2000) > 1600) & (rng.random(2000) < 0.5))
    return certify_holdout(lambda x: x["x"] > 0, X, y, prefit=True, **options).bound, 0.5


@case(None)
def reordered_columns(rng: Rng, **options: Any) -> Outcome:
    X = pd.DataFrame({"a": rng.normal(size=1000)}).assign(b=lambda x: -x["a"])
    result = short_run(nn.Linear(2, 2), X, X["a"] > 0, **options)
    return result.bound, result.gibbs_risk(X[["b", "a"]], X["a"] > 0)
