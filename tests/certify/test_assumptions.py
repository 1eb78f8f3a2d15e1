"""Each broken input is refused, with its remedy and its override, and no honest one is."""

import json

import numpy as np
import pytest
import torch
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from skorch import NeuralNetClassifier
from torch import nn

from pacbayes_lib.certify import AssumptionError, certify_holdout
from tools import cases
from tools.cases import broken, honest
from tools.runs import fashion

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, Y = cases.signal(np.random.default_rng(0))
BROKEN = {case.__name__: (case, name) for name, group in broken.CASES.items() for case in group}


@pytest.mark.parametrize(("case", "override"), BROKEN.values(), ids=BROKEN)
def test_a_broken_input_is_refused_and_its_bound_would_have_been_false(case, override):
    ending = f'pass assume="{override}"' if override else "No assume overrides this"
    with pytest.raises(AssumptionError, match=rf"{ending}\.$"):
        cases.run(case, seed=0)
    if override:  # Copies that lie side by side also look like a time series.
        bound, risk = cases.run(case, seed=0, assume=[override, "dates"])
        assert bound < risk


@pytest.mark.parametrize("case", honest.CASES, ids=lambda case: case.__name__)
def test_an_honest_input_is_certified(case):
    if case is honest.fashion_mnist and not fashion.is_installed():
        pytest.skip(fashion.MISSING)
    for seed in range(2 if "certify" in case.__name__ or "replacement" in case.__name__ else 5):
        assert cases.run(case, seed).assume == ()


def test_the_checks_change_no_number_and_an_override_is_recorded():
    everything = ["pretrained", "repeats", "dates", "row_numbers", "batches"]
    table, model = np.c_[np.arange(1000), X], RandomForestClassifier(5)
    checked, unchecked = (certify_holdout(model, table, Y, assume=x) for x in (None, everything))
    assert unchecked.to_dict() == checked.to_dict() | {"assume": everything}
    assert "assume=" not in str(checked)
    assert all(f'By assume="{name}", you vouch' in str(unchecked) for name in everything)
    assert (
        json.dumps(certify_holdout(model, X, Y, assume="dates").to_dict()["assume"]) == '["dates"]'
    )


def test_an_override_is_for_its_own_check_alone():
    with pytest.raises(AssumptionError, match='assume="repeats"'):
        cases.run(broken.table_appended_twice, seed=0, assume=["pretrained", "dates", "batches"])


FITTED = DecisionTreeClassifier().fit(X, Y)


class UsesAGlobal(FunctionTransformer):
    def transform(self, X):
        return np.array([FITTED.predict(row[None]) for row in X])


@pytest.mark.parametrize(
    "step",
    [
        UsesAGlobal(),
        FunctionTransformer(lambda x, model=FITTED: model.predict_proba(x)),
    ],
)
def test_a_fitted_part_is_found_wherever_it_is_held(step):
    with pytest.raises(AssumptionError, match="holds a DecisionTreeClassifier that is already"):
        certify_holdout(make_pipeline(step, LogisticRegression()), X, Y)


def test_a_module_that_was_trained_elsewhere_and_loaded_is_refused():
    features, y = cases.noise(np.random.default_rng(0), 200, 400)
    features, module = np.float32(features), nn.Linear(400, 2, bias=False)
    module.load_state_dict({"weight": torch.tensor(np.eye(2)[y].T @ features)})
    net = NeuralNetClassifier(module, criterion=nn.CrossEntropyLoss, verbose=0)
    with pytest.raises(AssumptionError, match="shuffles of the module's weights"):
        certify_holdout(net, features, y)
    step = FunctionTransformer(lambda x: module(torch.tensor(x)).detach().numpy())
    with pytest.raises(AssumptionError, match="holds a Linear that is already fitted"):
        certify_holdout(make_pipeline(step, LogisticRegression()), features, y)


def test_a_fitted_model_whose_copy_starts_afresh_is_certified():
    model = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    bound = certify_holdout(model, X, Y).bound
    assert certify_holdout(model.fit(X, Y), X, Y).bound == bound


@pytest.mark.parametrize(
    ("model", "rows", "sign"),
    [
        (DecisionTreeClassifier(), slice(None), "leaves"),
        (RandomForestClassifier(10, class_weight="balanced"), slice(None, None, -1), "leaves"),
        (GradientBoostingClassifier(n_estimators=5), slice(None), "leaves"),
        (GridSearchCV(DecisionTreeClassifier(), {"max_depth": [9]}, cv=2), slice(None), "leaves"),
        (RandomForestClassifier(20, random_state=0), slice(250), "halfway"),
        (KNeighborsClassifier(), slice(100), "a copy of some"),
        (make_pipeline(StandardScaler(), LogisticRegression()), slice(None), "their mean"),
    ],
)
def test_a_fitted_model_that_shows_that_it_knows_the_rows_is_refused(model, rows, sign):
    with pytest.raises(AssumptionError, match=f"was fitted to these .*{sign}"):
        certify_holdout(model.fit(X, Y), X[rows], Y[rows], prefit=True)


def test_a_model_that_cannot_be_fitted_again_keeps_its_bound_and_gets_a_caution():
    class Once(DecisionTreeClassifier):
        def fit(self, X, y):
            if len(X) != 500:
                raise RuntimeError("out of credit")
            return super().fit(X, y)

    rows = np.random.default_rng(0).integers(1000, size=1000)
    assert "out of credit" in certify_holdout(Once(), X[rows], Y[rows]).cautions[-1]
