"""Results that a user might store, made from clean inputs through public names alone."""

import numpy as np
import torch
from sklearn.linear_model import LinearRegression, LogisticRegression
from torch import nn

from pacbayes_lib import constraints, meta
from pacbayes_lib.certify import certify, certify_holdout, certify_network
from pacbayes_lib.comparators import fit_comparator

GROUPS = np.arange(120) // 3
SHORT = {"steps": 60, "draws": 300, "device": "cpu", "progress": False}


def table():
    rng = np.random.default_rng(0)
    y = rng.choice(["ill", "well"], 120)
    return rng.normal(size=(120, 3)) + 2 * (y == "ill")[:, None], y


def numbered():
    X, y = table()
    return X, (y == "ill").astype(int)


def module():
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Linear(4, 2))


def clipped(y_true, y_pred):
    return np.minimum(abs(y_true - y_pred), 1)


def learner_certificate():
    tasks = meta.sample_tasks(4)
    return meta.load_pretrained(device="cpu").certify(tasks.x, tasks.y)


def constraints_certificate():
    x = np.random.default_rng(0).uniform(-2, 2, 30)
    return constraints.certify(x, np.sin(x), np.sin, sampler=constraints.Sampler(8, 16))


MAKERS = {
    "linear": lambda: certify(*table(), draws=10_000),
    "network": lambda: certify(*table(), "network", draws=10_000),
    "holdout": lambda: certify_holdout(LogisticRegression(), *table(), per_class=True),
    "holdout_groups": lambda: certify_holdout(
        LinearRegression(), *numbered(), groups=GROUPS, loss=clipped, seed=1
    ),
    "module": lambda: certify_network(module(), *numbered(), snapshots=2, **SHORT),
    "module_learned_prior": lambda: certify_network(
        module(), *numbered(), prior_fraction=0.5, prior_steps=50, **SHORT
    ),
    "learner": learner_certificate,
    "constraints": constraints_certificate,
    "comparator": lambda: fit_comparator(
        [(0.02, 1)], 30, 0.1, "network", width=4, steps=20, progress=False
    ),
}


def answers(result):
    """What a result's predictors say of the table."""
    X, y = table()
    if hasattr(result, "comparator"):
        return {"risk": float(result.comparator(0.1, 0.3))}
    if hasattr(result, "test_rows"):
        return {"labels": result.test_rows.tolist(), "risk": float(result.model.coef_.sum())}
    if hasattr(result, "path"):
        labels = [one.sample_predictions(X[:20], 0).tolist() for one in (result, *result.path)]
        return {"labels": labels}
    if hasattr(result, "vote_bound"):
        return {
            "bounds": [result.bound, result.vote_bound, result.holdout_bound],
            "risk": result.gibbs_risk(X, y),
            "labels": [list(f(X[:20])) for f in (result.predict, result.predict_holdout)],
        }
    return {"bounds": np.ravel(result.bound).tolist()}
