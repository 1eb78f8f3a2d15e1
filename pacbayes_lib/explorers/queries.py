"""Queries to an expert, placed by the reader, and what they do to a prior and its bound."""

from typing import Any, NamedTuple

import numpy as np

import pacbayes_lib as pb
from pacbayes_lib import tasks
from pacbayes_lib._core import Array
from pacbayes_lib.constraints.problems import GRID, NOISE, Problem, ask, loss
from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, Points

_BETA, _DELTA, _LENGTH_SCALE = 2, 0.1, 0.7
_TASKS, _MOST_POINTS = 8, 60


class _Process(NamedTuple):
    """A Gaussian process at a list of inputs."""

    mean: Array
    covariance: Array

    def observe(self, rows: slice, y: Array, width: float) -> tuple["_Process", float]:
        """The process times exp(−|h − y|²/2 width²), and the logarithm of that factor's mean."""
        gram = self.covariance[rows, rows] + width**2 * np.eye(y.size)
        gain, errors = np.linalg.solve(gram, self.covariance[rows]).T, y - self.mean[rows]
        misfit = errors @ np.linalg.solve(gram, errors) + np.linalg.slogdet(gram / width**2)[1]
        after = _Process(self.mean + gain @ errors, self.covariance - gain @ self.covariance[rows])
        return after, float(-misfit / 2)


class QueriesExplorer(Explorer):
    """Click to ask the expert, and watch the prior and Catoni's bound tighten (Chapter 12).

    The model is not a network but a Gaussian process with the tasks' own kernel, so nothing is
    sampled. The posterior is the Gibbs posterior of the squared error, which is Gaussian. The
    risks are for `constraints.loss`, with β = 2 and δ = 0.1. The functions are those of
    ``constraints.sample_problems(8)``.

    Parameters: `queries` (a list of up to 12 inputs), `sigma`, `n` and `task`.
    """

    _picture_text = (
        "Left: the true function, and a band of two standard deviations around the prior's mean, "
        "which narrows at each query. Right: the same for the posterior, with the sample."
    )

    queries = Points("queries", "a list of inputs", (-2, 2), most=12)
    sigma = Number(0.05, "σ", "width of each constraint", (0.02, 2))
    n = Number(30, "N", "points in the sample", (1, _MOST_POINTS), step=1, whole=True)
    task = Number(1, "task", "which function and sample", (1, _TASKS), step=1, whole=True)

    def __init__(self, queries: Any = (-1.0, 0.5), **parameters: Any) -> None:
        # Everything is rounded, so that a stored page is the same on every machine.
        self._frequencies, self._phases = tasks.FREQUENCIES.round(6), tasks.PHASES.round(6)
        self._weights = (tasks.AMPLITUDES * tasks.sample_functions(_TASKS, 0, "tasks")).round(5)
        super().__init__(queries=queries, **parameters)

    def readouts(self) -> dict[str, float]:
        return self._assess(self.queries)[2] | {"no_queries": self._assess(())[2]["catoni"]}

    def _problem(self, task: int) -> tuple[Problem, Array, Array]:
        weights = self._weights[task - 1]
        problem = Problem(lambda x: np.cos(x[:, None] * self._frequencies - self._phases) @ weights)
        x, y = problem.sample(_MOST_POINTS, seed=task - 1)
        return problem, x.round(4), y.round(4)

    def _assess(self, asked: tuple[float, ...]) -> tuple[_Process, _Process, dict[str, float]]:
        """The prior, the posterior and the readouts."""
        (problem, x, y), n, queries = self._problem(self.task), self.n, np.array(asked)
        inputs, y = np.concatenate([GRID, x[:n], queries]), y[:n]
        grid, sample = slice(GRID.size), slice(GRID.size, GRID.size + n)
        kernel = np.exp(-0.5 * ((inputs[:, None] - inputs) / _LENGTH_SCALE) ** 2)
        answers, base = ask(problem.oracle, queries), _Process(0 * inputs, kernel)
        prior, _ = base.observe(slice(sample.stop, None), answers, self.sigma)
        posterior, log_z = prior.observe(sample, y, (2 * _BETA) ** -0.5)

        mean, variance = posterior.mean, posterior.covariance.diagonal()
        q = float(loss(mean[sample] - y, variance[sample]).mean())
        p = float(loss(mean[grid] - ask(problem.oracle, GRID), variance[grid] + NOISE**2).mean())
        # KL is the posterior's mean of ln(Q/P), which is −β Σ (h − y)² − ln Z.
        kl = max(0.0, float(-_BETA * np.sum((mean[sample] - y) ** 2 + variance[sample]) - log_z))
        catoni = pb.catoni_bound(q, kl, n, _DELTA, _BETA)
        return prior, posterior, {"q": q, "kl": kl, "catoni": catoni, "p": p}

    def _data(self) -> Data:
        drawn = [self._problem(task)[1:] for task in range(1, _TASKS + 1)]
        problems = [
            {"weights": (weights + 0.0).tolist(), "x": x.tolist(), "y": y.tolist()}
            for weights, (x, y) in zip(self._weights, drawn, strict=True)
        ]
        series = {"frequencies": self._frequencies.tolist(), "phases": self._phases.tolist()}
        return series | {"problems": problems}

    def _draw(self, left: Panel, right: Panel) -> None:
        (problem, x, y), queries = self._problem(self.task), np.array(self.queries)
        prior, posterior, _ = self._assess(self.queries)
        for panel, name, process in ((left, "prior", prior), (right, "posterior", posterior)):
            mean, variance = process.mean[: GRID.size], process.covariance.diagonal()[: GRID.size]
            panel.band(GRID, mean - 2 * variance**0.5, mean + 2 * variance**0.5, name, alpha=0.3)
            panel.line(GRID, mean, name)
            panel.line(GRID, problem.oracle(GRID), "truth", label="f")
            panel.finish("x", "y", title=f"The {name}", xlim=(-2, 2), ylim=(-3, 3))
        left.dot(queries, problem.oracle(queries), "chernoff", label="query")
        right.dot(x[: self.n], y[: self.n], "truth", markersize=3)
