"""Regression on [-2, 2]: the loss, the checks on data, and problems whose true risks are known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pacbayes_lib._core import Array, ArrayLike, Result, check
from pacbayes_lib.tasks import EDGE, basis, sample_functions

Oracle: TypeAlias = Callable[[Array], ArrayLike]

#: Midpoints of equal cells of [-2, 2]. A true risk is a mean over them.
GRID = EDGE * ((2 * np.arange(100) + 1) / 100 - 1)
NOISE = 0.1
#: Widths and outputs stay within these, so that their squares fit in float32.
SMALLEST, LARGEST = 1e-6, 1e6
#: Each use has its own random stream. Otherwise one seed, given twice, would put uniform queries
#: on the sample's own inputs.
_STREAMS = {"inputs": 0, "noise": 1, "queries": 2, "networks": 3}


def loss(error: ArrayLike, variance: ArrayLike = 0.0) -> Result:
    r"""The loss :math:`1 - e^{-r^2}` of an error r: about r² when r is small, and at most 1.

    Given a `variance`, it is the mean loss when r is Gaussian about `error` (Exercise 12.1).

    >>> from pacbayes_lib import constraints
    >>> constraints.loss(0.1)
    0.00995...
    """
    error, variance = check.real("error", error), check.non_negative("variance", variance)
    check.require("error", error, np.isfinite(error), "be finite")
    check.require("variance", variance, np.isfinite(variance), "be finite")
    check.common_shape(error=error, variance=variance)
    with np.errstate(over="ignore"):
        return check.result(
            -np.expm1(-(error**2) / (1 + 2 * variance) - np.log1p(2 * variance) / 2)
        )


@dataclass(frozen=True, eq=False)
class Problem:
    """A distribution of examples: x is uniform on [-2, 2], and y is f(x) plus Gaussian noise.

    Attributes:
        oracle: The function f, which takes an array of inputs.
        noise: The standard deviation of the noise.
    """

    oracle: Oracle
    noise: float = NOISE

    def __post_init__(self) -> None:
        ask(self.oracle, GRID)
        noise = check.non_negative("noise", self.noise)
        check.require("noise", noise, noise <= LARGEST, "be at most 1e6")
        object.__setattr__(self, "noise", check.single("noise", noise))

    def sample(self, n: int, seed: int) -> tuple[Array, Array]:
        """n inputs and their outputs. For one seed, a larger n adds to the same first points.

        n may be at most 10⁶.
        """
        x = stream("inputs", seed).uniform(-EDGE, EDGE, check.single_count("n", n, 10**6))
        return x, ask(self.oracle, x) + self.noise * stream("noise", seed).standard_normal(x.size)

    def risks(self, predict: Callable[[Array], ArrayLike]) -> Result:
        """The true risk of each hypothesis, by the midpoint rule on 100 cells.

        `predict` takes inputs, and returns a row of outputs for each hypothesis.
        """
        predictions = check.real("predict(x)", predict(GRID.copy()))
        if predictions.shape[-1:] != GRID.shape:
            raise ValueError(
                f"predict must return one column for each input, got shape {predictions.shape}"
            )
        return loss(predictions - ask(self.oracle, GRID), self.noise**2).mean(axis=-1)


def sample_problems(count: int, seed: int = 0) -> list[Problem]:
    """Problems whose functions are those of ``meta.sample_tasks(count, seed=seed)``.

    `count` may be at most 10⁶.
    """

    def series(coefficients: Array) -> Oracle:
        return lambda x: basis(inputs("x", x)) @ coefficients

    functions = sample_functions(check.single_count("count", count, 10**6), seed, "tasks")
    return [Problem(series(coefficients)) for coefficients in functions]


def stream(use: str, seed: int) -> np.random.Generator:
    return np.random.default_rng([12, _STREAMS[use], check.seed(seed)])


def inputs(name: str, value: ArrayLike) -> Array:
    x = check.real(name, value)
    if x.ndim != 1:
        raise ValueError(f"{name} must be a list of numbers, got shape {x.shape}")
    return check.require(name, x, abs(x) <= EDGE, "lie in [-2, 2]")


def examples(x: ArrayLike, y: ArrayLike, name: str = "y") -> tuple[Array, Array]:
    x, y = inputs("x", x), check.real(name, y)
    if y.shape != x.shape:
        raise ValueError(f"{name} must have shape {x.shape}, like its inputs, got {y.shape}")
    return x, check.require(name, y, abs(y) <= LARGEST, "be finite, and at most 1e6 in size")


def ask(oracle: Oracle, x: Array) -> Array:
    if not callable(oracle):
        raise ValueError(f"oracle must be a function of an array of inputs, got {oracle!r:.80}")
    try:
        answers: ArrayLike = oracle(x.copy()) if x.size else []
    except (TypeError, ValueError) as error:  # From math.sin or from an if, for example.
        raise ValueError(
            f"oracle must take an array of inputs, but failed on one ({error}). If it takes single "
            "numbers, pass np.vectorize(oracle, otypes=[float])."
        ) from error
    return examples(x, answers, "oracle(x)")[1]


def widths(name: str, value: ArrayLike) -> Array:
    x = check.positive(name, value)
    return check.require(name, x, (x >= SMALLEST) & (x <= LARGEST), "lie in [1e-6, 1e6]")


def width(name: str, value: ArrayLike) -> float:
    return check.single(name, widths(name, value))
