"""The priors: an ordinary classifier fitted to the prior set, with noise of a few sizes."""

import warnings

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPClassifier

from pacbayes_lib._core import Array
from pacbayes_lib.certify.tabular.classifier import GaussianClassifier, Layer
from pacbayes_lib.certify.tabular.shares import SPREADS

_HIDDEN_UNITS = 64
_JITTERS = (0.5, 0.2, 0.05)  # Noise added to the network's inputs. A tie goes to the first.
_ROUNDS, _ROWS_PER_ROUND = 50, 4096


def priors(model: str, x: Array, y: Array, rng: np.random.Generator) -> list[GaussianClassifier]:
    """`x` and `y` are the prior set, which may be empty or hold only one class."""
    # One row of each class at the centre keeps every fit defined.
    x, y = np.vstack([x, np.zeros((2, x.shape[1]))]), np.append(y, [-1, 1])
    means = [
        torch.tensor(w).double() for w in (_linear if model == "linear" else _network)(x, y, rng)
    ]
    units = [torch.full_like(w, max(w.square().mean().sqrt().item(), 1e-3)) for w in means]
    return [
        GaussianClassifier.of(
            [Layer(w, spread * unit) for w, unit in zip(means, units, strict=True)]
        )
        for spread in SPREADS
    ]


def _linear(x: Array, y: Array, rng: np.random.Generator) -> list[Array]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fit = LogisticRegression(max_iter=300).fit(x, y)
    return [np.vstack([fit.coef_.T, fit.intercept_])]


def _network(x: Array, y: Array, rng: np.random.Generator) -> list[Array]:
    """The jitter is chosen by cross-validation within the prior set, which needs no share of δ."""
    folds = list(KFold(min(3, len(x))).split(x))

    def errors(jitter: float) -> int:
        fits = [(_perceptron(x[seen], y[seen], jitter, rng), rest) for seen, rest in folds]
        return sum(np.sum(fit.predict(x[rest]) != y[rest]) for fit, rest in fits)

    fit = _perceptron(x, y, min(_JITTERS, key=errors), rng)
    return [np.vstack(pair) for pair in zip(fit.coefs_, fit.intercepts_, strict=True)]


def _perceptron(x: Array, y: Array, jitter: float, rng: np.random.Generator) -> MLPClassifier:
    state = np.random.RandomState(rng.integers(2**32))
    fit = MLPClassifier(
        (_HIDDEN_UNITS,), alpha=0.01, batch_size=128, learning_rate_init=3e-3, random_state=state
    )
    for _ in range(max(_ROUNDS, 5 * len(x) // _ROWS_PER_ROUND)):
        rows = rng.integers(len(x), size=_ROWS_PER_ROUND)
        noise = rng.standard_normal((rows.size, x.shape[1]), np.float32)
        fit.partial_fit(x[rows].astype(np.float32) + jitter * noise, y[rows], classes=[-1, 1])
    return fit
