"""One sample, split into a prior set for a data-dependent prior and a risk set for the bound."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

import pacbayes_lib as pb
from pacbayes_lib._core import Array
from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, samples
from pacbayes_lib.plots.figures import draw_predictions
from pacbayes_lib.tasks import GRID

_N, _DELTA, _BETA, _TASKS = 30, 0.1, 4, 8
_CENTRES, _WIDTH = np.linspace(-2, 2, 9), 0.5
_ROUNDS, _DAMPING = 20, 0.3
_CURVES = {"catoni": ("catoni", "Catoni"), "binomial_tail": ("binomial_tail", "hold-out")}


class _Gaussian(NamedTuple):
    mean: Array
    covariance: Array

    def scores(self, features: Array) -> Array:
        """The mean of ⟨w, φ⟩ over its standard deviation, for each row φ."""
        variances = np.sum(features @ self.covariance * features, axis=1)
        return np.asarray(features @ self.mean / np.sqrt(variances))

    def kl_from(self, prior: "_Gaussian") -> float:
        precision, shift = np.linalg.inv(prior.covariance), self.mean - prior.mean
        ratio = precision @ self.covariance
        squares = np.trace(ratio) - shift.size + shift @ precision @ shift
        return max(0.0, float(squares - np.linalg.slogdet(ratio)[1]) / 2)


def _bumps(x: Array) -> Array:
    return np.exp(-0.5 * ((x[:, None] - _CENTRES) / _WIDTH) ** 2)


def _fit(prior: _Gaussian, points: Array) -> _Gaussian:
    """Nearly the Gaussian that minimises βnq + KL. Each point is its features times its label.

    Where the gradient is zero, each point adds a multiple of itself (its slope) to the prior's
    precision times the change in the mean, and a multiple of its outer product (its curvature) to
    the precision. A fixed number of damped steps towards those equations is quick, and gives the
    same digits in the browser. A wrongly classified point would subtract from the precision, and
    is left out of it so that the covariance stays positive definite.
    """
    precision = prior_precision = np.linalg.inv(prior.covariance)
    natural = prior_natural = prior_precision @ prior.mean
    mean, covariance = prior
    for _ in range(_ROUNDS):
        margins, variances = points @ mean, np.sum(points @ covariance * points, axis=1)
        slopes = _BETA * np.exp(-0.5 * margins**2 / variances) / np.sqrt(2 * np.pi * variances)
        curvatures = slopes * margins.clip(min=0) / variances
        target = prior_natural + (slopes + curvatures * margins) @ points
        natural = natural + _DAMPING * (target - natural)
        target = prior_precision + points.T * curvatures @ points
        precision = precision + _DAMPING * (target - precision)
        covariance = np.linalg.inv(precision)
        mean = covariance @ natural
    return _Gaussian(mean, covariance)


class SplitExplorer(Explorer):
    """A data-dependent Gaussian prior, and Catoni's bound on the risk set (Theorem 8.3).

    The samples are ``sample_tasks(8, n=30, seed=1)``, with β = 4 and δ = 0.1. The first
    `prior_size` points are the prior set, and the bounds use only the rest. The features
    are Chapter 8's nine bumps. The prior and the posterior each take 20 steps of a fixed-point
    iteration towards the least Catoni bound. The hold-out bound is the binomial tail bound for
    the prior's mean.

    Parameters: `prior_size` and `task`.
    """

    _picture_text = (
        "Left: the chance that the prior and the posterior predict +1, with the prior set and "
        "the risk set. Right: Catoni's bound and the hold-out bound against the size of the "
        "prior set."
    )

    prior_size = Number(12, "N − n", "points in the prior set", (0, _N - 1), step=1, whole=True)
    task = Number(1, "task", "and its sample", (1, _TASKS), step=1, whole=True)

    def __init__(self, **parameters: Any) -> None:
        self._tasks = samples.rounded_tasks(_TASKS, _N, seed=1)
        super().__init__(**parameters)

    def readouts(self) -> dict[str, float]:
        return self._assess(self.prior_size)[2]

    def _assess(self, size: int) -> tuple[_Gaussian, _Gaussian, dict[str, float]]:
        """The prior, the posterior and the readouts, for a prior set of this size."""
        task, n = self._tasks[self.task - 1], _N - size
        points = task.y[0, :, None] * _bumps(task.x[0])
        standard = _Gaussian(np.zeros(_CENTRES.size), np.eye(_CENTRES.size))
        prior = _fit(standard, points[:size])
        posterior = _fit(prior, points[size:])
        q = float(special.ndtr(-posterior.scores(points[size:])).mean())
        p = float(special.ndtr(-task.labels(GRID)[0] * posterior.scores(_bumps(GRID))).mean())
        kl = posterior.kl_from(prior)
        errors = np.count_nonzero(points[size:] @ prior.mean <= 0)
        bounds = {
            "catoni": pb.catoni_bound(q, kl, n, _DELTA, _BETA),
            "binomial_tail": pb.binomial_tail_bound(errors, n, _DELTA),
        }
        return prior, posterior, {"q": q, "kl": kl, **bounds, "p": p}

    def _data(self) -> Data:
        return {"samples": samples.script_data(self._tasks)}

    def _draw(self, left: Panel, right: Panel) -> None:
        prior, posterior, _ = self._assess(self.prior_size)
        chances = (special.ndtr(gaussian.scores(_bumps(GRID))) for gaussian in (posterior, prior))
        draw_predictions(left, self._tasks[self.task - 1], self.prior_size, *chances)
        left.finish("x", "chance of predicting +1")

        right.sweep(lambda size: self._assess(size)[2], range(_N), _CURVES, self.prior_size)
        right.finish("points in the prior set", "bound", ylim=(0, 1.02))
