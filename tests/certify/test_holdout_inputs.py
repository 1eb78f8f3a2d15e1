"""What `certify_holdout` takes, refuses, prints and cautions about."""

import datetime
import json
import pickle
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier, StackingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from skorch import NeuralNetRegressor
from torch import nn

import pacbayes_lib as pb
from pacbayes_lib.certify import AssumptionError, certify_holdout

rng = np.random.default_rng(0)
Y = np.repeat([0, 1], 100)  # sorted by label
X = rng.normal(size=(200, 3)) + 3 * Y[:, None]
FRAME = pd.DataFrame(X, columns=["age", "dose", "weight"], index=rng.permutation(200))
MODEL = LogisticRegression()
FITTED = LogisticRegression().fit(rng.normal(size=(200, 3)) + 3 * Y[:, None], Y)
SOME = rng.integers(200, size=200)
PLAIN = certify_holdout(MODEL, X, Y)


def words(certificate):
    return " ".join(str(certificate).split())


@pytest.mark.parametrize(
    ("features", "labels"),
    [
        (X.tolist(), Y.tolist()),
        (tuple(map(tuple, X)), [["no", "yes"][i] for i in Y]),
        (FRAME, pd.Series(np.array(["a", "b"])[Y], dtype="category", index=range(200, 0, -1))),
        (sparse.coo_matrix(X), Y[:, None] == 1),
        (sparse.csr_array(X), pd.Series(Y, dtype="Int64")),
        (FRAME, pd.DataFrame({"label": Y}, dtype=object)),
    ],
)
def test_any_form_gives_the_same_certificate(features, labels):
    c = certify_holdout(MODEL, features, labels, per_class=True, delta=0.1)
    assert (c.bound, c.n, c.cautions) == (PLAIN.bound, 100, ())
    assert set(c.class_bounds) == set(np.ravel(labels).tolist())


@pytest.mark.parametrize(
    "names",
    [
        np.array([0.5, 1.5]),
        np.array([0, "ill"], object),
        np.array(["2020-01-01", "2021-01-01"], "datetime64[ns]"),
    ],
)
def test_a_function_may_give_labels_of_any_kind(names):
    c = certify_holdout(
        lambda X: names[FITTED.predict(X)], X, names[Y], prefit=True, per_class=True
    )
    assert c.q == np.mean(FITTED.predict(X) != Y) and set(c.class_bounds) == set(names)
    assert len(json.loads(json.dumps(c.to_dict()))["class_bounds"]) == 2


def test_a_pipeline_gets_a_messy_table_as_it_came():
    table = FRAME.assign(
        dose=FRAME.dose.mask(np.arange(200) % 7 == 0),
        ward=np.array(["north", None, "south"])[np.arange(200) % 3],
        note=[f"visit {i} was {['good', 'bad'][label]}" for i, label in enumerate(Y)],
    )
    steps = (SimpleImputer(), ["dose"]), (OneHotEncoder(), ["ward"]), (CountVectorizer(), "note")
    model = make_pipeline(make_column_transformer(*steps), MODEL)
    assert certify_holdout(model, table, Y).q < 0.05
    assert certify_holdout(make_pipeline(CountVectorizer(), MODEL), list(table.note), Y).q == 0


def test_a_precomputed_kernel_and_several_targets():
    by_kernel = certify_holdout(SVC(kernel="precomputed"), X @ X.T, Y)
    assert by_kernel.bound == certify_holdout(SVC(kernel="linear"), X, Y).bound
    c = certify_holdout(LinearRegression(), X, X[:, :2], loss=lambda y, z: abs(y - z).max(1) > 0.01)
    assert c.q == 0


def test_a_seed_fixes_the_split_and_the_model():
    forest = make_pipeline(RandomForestClassifier(3))
    a, b, c = (certify_holdout(forest, X, Y, seed=seed).model for seed in (0, 0, 1))
    assert np.array_equal(a.predict_proba(X / 2), b.predict_proba(X / 2))
    assert not np.array_equal(a.predict_proba(X / 2), c.predict_proba(X / 2))
    assert forest[0].random_state is None


@pytest.mark.parametrize("prefit", [False, True])
def test_the_callers_model_and_data_are_not_changed(prefit):
    def careless(y_true, y_pred):
        y_true -= y_pred
        return abs(y_true)

    model = make_pipeline(StandardScaler(copy=False), LogisticRegression()).fit(X.copy(), Y)
    features, labels, before = X.copy(), Y.copy(), pickle.dumps(model)
    options = {"loss": careless, "per_class": True, "assume": "pretrained"}
    c = certify_holdout(model, features, labels, prefit=prefit, **options)
    assert (c.model is model, c.n) == (prefit, 200 if prefit else 100)
    assert (
        np.array_equal(features, X) and np.array_equal(labels, Y) and min(c.class_n.values()) > 40
    )
    assert pickle.dumps(model) == before


def function(predict):
    return {"model": predict, "prefit": True}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"loss": lambda y, z: 2.0 * y}, r"lie in \[0, 1\], but is 2 for row 1\d\d\. Divide"),
        ({"loss": lambda y, z: y - 1}, "but is -1 for row"),
        ({"loss": lambda y, z: y * np.nan}, "must be finite .* is nan"),
        (
            {"loss": lambda y, z: np.mean(y != z)},
            "one number for each of the 100 rows.*not average",
        ),
        ({"loss": lambda y, z: ["bad"] * 100}, "the loss must be a real number"),
        ({"loss": "mse"}, "loss must be a function"),
        (function(lambda X: Y[1:]), r"200 rows have shape \(199,\). It must return one"),
        (function(lambda X: 1), r"have shape \(\)"),
        (function(FITTED.predict_proba), "scores or probabilities and not labels"),
        (function(FITTED.decision_function), "not of the same kind .* turns them into"),
        (function(lambda X: Y.astype(str)), r"\('0', '1'\) are not of the same kind .*\(0, 1\)"),
        (function(lambda X: np.where(Y, np.nan, 0)), "prediction for row 100 is missing"),
        (function(MODEL), "not fitted. Fit it on other rows"),
        (function(make_pipeline(StandardScaler(), MODEL)), "not fitted"),
        (function("forest"), "must have a predict method or be a function"),
        ({"model": FITTED.predict}, "pass prefit=True"),
        ({"model": SVC}, r"an instance of it: SVC\(\)"),
        ({"y": X[:, 0]}, "y is real-valued.*pass a loss"),
        ({"model": LinearRegression()}, "is a regressor.*pass a loss"),
        ({"y": X[:, 0], "loss": np.equal, "per_class": True}, "no classes. Leave out per_class"),
        ({"y": [*Y[1:], None]}, "y has missing values, first in row 199. Drop"),
        ({"y": Y[1:]}, "200 rows of features and 199 labels"),
        ({"y": None}, "y must be one column of labels"),
        ({"groups": np.where(Y, np.nan, 1)}, "groups has missing values, first in row 100. Drop"),
        ({"groups": "patient"}, "groups must be one column .* one group for each row"),
        ({"groups": Y[1:]}, "199 groups"),
        ({"groups": np.arange(200) % 9}, "at least 10 groups, got 9.*collect more"),
        ({"X": X[96:105], "y": Y[96:105]}, "at least 10 rows, got 9.*collect more"),
        ({"X": "table.csv"}, "X must have a row for each example"),
        ({"train_fraction": 1}, "none of the 200 rows to test on. Choose a smaller"),
        ({"train_fraction": 0.001}, "none of the 200 rows to train on. Choose a larger"),
        ({"delta": 5}, "delta must lie strictly between 0 and 1"),
        ({"delta": 1e-101}, "delta must be at least"),
        ({"prefit": "False"}, "prefit must be True or False"),
        ({"assume": "independent"}, "assume must be one of pretrained, repeats"),
        ({"assume": True}, "assume must be one of"),
        ({"seed": None}, "seed must be a whole number"),
    ],
)
def test_bad_input_names_the_cause_and_the_remedy(change, message):
    with pytest.raises(ValueError, match=message):
        certify_holdout(**{"model": MODEL, "X": X, "y": Y} | change)


@pytest.mark.parametrize(
    ("change", "caution"),
    [
        ({"y": np.arange(200) % 2}, "weak certificate: always giving the commonest label .* 50.0%"),
        ({"X": X[:115], "y": Y[:115]}, "class 1 is rare: it has 13%.*per_class=True"),
        ({"X": X[:115], "y": Y[:115], "per_class": True}, "is rare.*its own bound"),
        ({"X": X[SOME], "y": Y[SOME]}, "rows.* repeat an earlier one. No check can tell"),
        (function(lambda X: np.r_[7, Y[1:]]), "predicts 7, which no row of y has"),
    ],
)
def test_cautions(change, caution):
    c = certify_holdout(**{"model": MODEL, "X": X, "y": Y} | change)
    assert re.search(caution, " ".join(c.cautions))
    assert all(f"Caution {text}" in words(c) for text in c.cautions)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: [np.full((2, 1 + i % 3), row[0]) for i, row in enumerate(x)],
        lambda x: [torch.full((2, 1 + i % 3), row[0]) for i, row in enumerate(x)],
        lambda x: pd.Series(
            [np.r_[row[0] > 1.5, np.zeros(600), row, np.zeros(600)] * 2 for row in x]
        ),
        lambda x: torch.tensor(x, dtype=torch.bfloat16),
    ],
    ids=["images of several widths", "tensors", "long arrays", "bfloat16"],
)
def test_rows_of_any_kind_are_certified_and_their_copies_are_refused(form):
    def model(rows):
        return [float(row.flatten()[0]) > 1.5 for row in rows]

    rows, twice = np.arange(198), np.tile(np.arange(198), 2)
    assert certify_holdout(model, form(X[rows]), Y[rows] > 0, prefit=True).cautions == ()
    with pytest.raises(AssumptionError, match="sets of exactly 2 equal rows"):
        certify_holdout(model, form(X[twice]), Y[twice] > 0, prefit=True)


def test_a_polars_frame_with_dates_categories_and_nulls():
    days = [
        datetime.date(2020, 1, 1 + int(k)) for k in np.random.default_rng(0).integers(28, size=200)
    ]
    table = pl.DataFrame({"x": X[:, 0], "day": [None, *days[1:]], "id": np.arange(200)})
    table = table.with_columns(
        ward=pl.Series(["a", None] * 100, dtype=pl.Categorical), dose=pl.Series([1, None] * 100)
    )

    def on(column):
        return make_pipeline(make_column_transformer(("passthrough", [column])), MODEL)

    assert certify_holdout(on("x"), table, Y).bound == certify_holdout(MODEL, X[:, :1], Y).bound
    with pytest.raises(AssumptionError, match="Column 'id' looks like a row number"):
        certify_holdout(on("id"), table, Y)


@pytest.mark.parametrize(
    "form", [np.asarray, np.ndarray.tolist, torch.tensor, pd.DataFrame, sparse.csr_array]
)
def test_a_row_number_is_scrambled_in_any_form_of_table(form):
    with pytest.raises(AssumptionError, match="Column 3 looks like a row number"):
        certify_holdout(MODEL, form(np.c_[X[:, ::-1] % 1, 1000 + 7 * np.arange(200)]), Y)


@pytest.mark.parametrize("wrap", [lambda search: search, make_pipeline])
def test_a_search_by_groups_gets_the_groups(wrap):
    search = GridSearchCV(MODEL, {"C": [1, 2]}, cv=GroupKFold(2))
    assert certify_holdout(wrap(search), X, Y, groups=np.arange(200) // 2).q < 0.1


def test_a_skorch_regressor_gets_y_as_a_column_and_the_seed_fixes_it():
    settings = {"module__in_features": 3, "module__out_features": 1, "max_epochs": 100}
    net = NeuralNetRegressor(nn.Linear, **settings, lr=0.05, train_split=None, verbose=0)
    features = np.float32(X - 1.5)
    first, second = (
        certify_holdout(net, features, features[:, :1], loss=lambda y, z: np.tanh(abs(y - z)))
        for _ in range(2)
    )
    assert first.q == second.q < 0.05


def test_a_module_in_training_mode_is_certified_in_evaluation_mode_and_left_as_it_was():
    def wrong(y_true, scores):
        return (scores[:, 0] > 0) != y_true

    module, features = nn.BatchNorm1d(3), torch.tensor(X + 10, dtype=torch.float32)
    c = certify_holdout(module, features, Y, prefit=True, loss=wrong)
    assert c.q == 0.5 and not c.model.training
    with pytest.raises(AssumptionError, match=r"predicted alone.*eval\(\)"):
        certify_holdout(lambda x: module(x), features, Y, prefit=True, loss=wrong)
    assert module.training and not module.running_mean.any() and module.num_batches_tracked == 0


def test_a_model_that_fails_on_one_row_is_refused_unless_only_for_its_shape():
    def standardised(x):
        return FITTED.predict((x - x.mean(0)) / x.std(0) * 1.8 + 1.5)

    with pytest.raises(AssumptionError, match="fails on a row alone"):
        certify_holdout(standardised, X, Y, prefit=True)
    assert certify_holdout(lambda x: FITTED.predict(x).squeeze(), X, Y, prefit=True).q < 0.05


def test_the_record_has_every_setting_of_a_long_model():
    steps = [(f"step{k}", FunctionTransformer(np.add, kw_args={"where": True})) for k in range(40)]
    model = Pipeline([*steps, ("last", LogisticRegression(C=3, class_weight={0: 1, 1: 2}))])
    text = replace(PLAIN, model=model).to_dict()["model"]
    assert text.count("FunctionTransformer(func=<ufunc 'add'>, kw_args={'where': True})") == 40
    assert text.endswith("('last', LogisticRegression(C=3, class_weight={0: 1, 1: 2}))])")


def test_the_statement_says_what_is_claimed_of_which_model_and_on_what_assumption():
    c = replace(PLAIN, bound=0.10001, delta=0.1 / 3)
    for phrase in ["96.6666% confidence", "at most 10.1% of new cases", "n = 100 test rows"]:
        assert phrase in words(c)
    assert "A copy of your LogisticRegression, fitted to 100 rows" in words(c)
    assert "at most 0.0031% of" in words(replace(c, bound=0.0000301))
    assert "new to the model" not in words(c)

    options = {"groups": np.arange(200) // 2, "per_class": True, "loss": lambda y, z: abs(y - z)}
    c = certify_holdout(FITTED, X, Y, prefit=True, **options)
    assert f"mean loss of at most {pb.round_up(c.bound)} on the rows of a new group" in words(c)
    assert "The rows must be new to the model" in words(c)
    assert f"1: at most {pb.round_up(c.class_bounds[1]):.4f}, from 50 test groups" in words(c)
    assert str(c).isascii()


def test_the_record_is_json_and_the_certificate_can_be_pickled():
    c = certify_holdout(LogisticRegression(C=2), X, Y, per_class=True, seed=3)
    record = json.loads(json.dumps(c.to_dict(), allow_nan=False))
    expected = {"bound": c.bound, "n": 100, "delta": 0.05, "seed": 3, "version": pb.__version__}
    assert record.items() >= (expected | {"method": "certify_holdout"}).items()
    assert record["class_bounds"] == {str(label): x for label, x in c.class_bounds.items()}
    assert record["model"].startswith("LogisticRegression(C=2") and record["settings"]["per_class"]
    assert record["ledger"] == {"the overall bound": 0.025, "the bounds on the 2 classes": 0.025}
    assert pickle.loads(pickle.dumps(c)).to_dict() == c.to_dict()


def test_an_estimator_that_has_predict_only_once_fitted():
    assert certify_holdout(StackingClassifier([("linear", MODEL)]), X, Y).q < 0.05
