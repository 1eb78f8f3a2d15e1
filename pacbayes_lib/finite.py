"""Finite hypothesis classes, on which posteriors, risks and coverage can be computed exactly.

The last axis of every array runs over the hypotheses. Any axes before it, such as repeated
samples, broadcast.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import special, stats

from pacbayes_lib._core import Array, ArrayLike, Result, check
from pacbayes_lib.bounds.catoni import catoni_bound

__all__ = [
    "Coverage",
    "IndependentProblem",
    "ThresholdProblem",
    "exact_coverage",
    "gibbs_posterior",
    "gibbs_risk",
    "kl_divergence",
    "simulate_coverage",
]

Seed: TypeAlias = int | np.random.Generator

#: The most numbers that a simulation may hold in one array.
LARGEST_SIMULATION = 10**8


def gibbs_posterior(
    empirical_risks: ArrayLike, prior: ArrayLike, n: ArrayLike, beta: ArrayLike
) -> Array:
    r"""The posterior that minimises Catoni's bound at this β (Proposition 4.3).

    .. math:: Q(h) \propto P(h)\, e^{-\beta n R_S(h)}

    `n` and `beta` broadcast against the axes before the last. ``beta=inf`` conditions the prior
    on the fewest errors that it allows.
    """
    risks, prior = check.probability("empirical_risks", empirical_risks), _masses("prior", prior)
    _same_class(empirical_risks=risks, prior=prior)
    n, beta = check.count("n", n)[..., None], check.positive("beta", beta)[..., None]
    check.common_shape(empirical_risks=risks, prior=prior, n=n, beta=beta)
    risks = np.where(prior > 0, risks, np.inf)
    excess = risks - risks.min(axis=-1, keepdims=True)
    with np.errstate(over="ignore", divide="ignore"):
        penalty = np.where(excess == 0, 0.0, beta) * n * excess
        return special.softmax(np.log(prior) - penalty, axis=-1)


def gibbs_risk(posterior: ArrayLike, risks: ArrayLike) -> Result:
    r"""The average of the hypotheses' risks, true or empirical, under a posterior.

    .. math:: R(Q) = \sum_h Q(h) R(h)
    """
    posterior, risks = _masses("posterior", posterior), check.probability("risks", risks)
    _same_class(posterior=posterior, risks=risks)
    return check.result(np.minimum((posterior * risks).sum(axis=-1), 1.0))


def kl_divergence(posterior: ArrayLike, prior: ArrayLike) -> Result:
    r"""The KL divergence, which is infinite if the posterior has mass where the prior has none.

    .. math:: \mathrm{KL}(Q \| P) = \sum_h Q(h) \ln\frac{Q(h)}{P(h)}
    """
    posterior, prior = _masses("posterior", posterior), _masses("prior", prior)
    _same_class(posterior=posterior, prior=prior)
    return check.result(np.maximum(special.rel_entr(posterior, prior).sum(axis=-1), 0.0))


class _GibbsBound(NamedTuple):
    posterior: Array
    q: Result
    kl: Result
    bound: Result


def _gibbs_bound(risks: Array, prior: Array, n: int, delta: float, beta: ArrayLike) -> _GibbsBound:
    """The Gibbs posterior for these empirical risks, with its q, its KL and Catoni's bound."""
    posterior = gibbs_posterior(risks, prior, n, beta)
    q, kl = gibbs_risk(posterior, risks), kl_divergence(posterior, prior)
    return _GibbsBound(posterior, q, kl, catoni_bound(q, kl, n, delta, beta))


def exact_coverage(bounds: ArrayLike, risk: ArrayLike) -> Result:
    r"""The probability that a test-set bound holds, for a 0-1 loss with the given true risk.

    `bounds` lists the bound :math:`b_k` after k = 0, 1, ..., n errors. `risk` may be an array.
    The two sizes may multiply to at most 10⁸.

    .. math:: \sum_{k :\, b_k \ge R} \binom{n}{k} R^k (1 - R)^{n - k}
    """
    bounds = check.sequence("bounds", check.non_negative("bounds", bounds))
    risk = check.probability("risk", risk)[..., None]
    check.product({"risk.size": risk.size, "bounds.size": bounds.size}, LARGEST_SIMULATION)
    pmf = stats.binom.pmf(np.arange(bounds.size), bounds.size - 1, risk)
    return check.result(np.maximum(1 - (pmf * (bounds < risk)).sum(axis=-1), 0.0))


class ThresholdProblem:
    """Learning a threshold from noisy labels: the running example of Chapters 2 to 4.

    An input x is uniform on [0, 1]. Its label is +1 if x ≥ `target` and −1 otherwise, and is
    then flipped with probability `noise`. The hypotheses are `size` evenly spaced thresholds
    from 0 to 1, each of which predicts +1 from its own position upward.

    `size`, the n of `sample`, and `trials` × `size` may each be at most 10⁸.

    Attributes:
        target: The threshold that labels the inputs.
        noise: The probability that a label is flipped.
        thresholds: The positions of the hypotheses.
        true_risks: Their risks under the 0-1 loss.
    """

    def __init__(self, size: int = 101, target: float = 0.3, noise: float = 0.1) -> None:
        size = check.single_count("size", size, LARGEST_SIMULATION)
        self.target = check.single("target", check.probability("target", target))
        self.noise = check.single("noise", check.probability("noise", noise))
        self.thresholds = np.arange(size) / max(size - 1, 1)
        self.true_risks = self.noise + (1 - 2 * self.noise) * np.abs(self.thresholds - self.target)

    def sample(self, n: int, seed: Seed) -> tuple[Array, Array]:
        """n inputs and their labels."""
        n = check.single_count("n", n, LARGEST_SIMULATION)
        rng = np.random.default_rng(seed)
        x = rng.random(n)
        return x, np.where((x >= self.target) != (rng.random(n) < self.noise), 1.0, -1.0)

    def empirical_risks(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Each threshold's error rate on one sample."""
        x, y = check.sequence("x", check.probability("x", x)), check.real("y", y)
        check.require("y", y, np.abs(y) == 1, "be -1 or +1")
        if x.shape != y.shape:
            raise ValueError(f"x and y must have the same shape, got {x.shape} and {y.shape}")
        positives, negatives = np.sort(x[y > 0]), np.sort(x[y < 0])
        missed = np.searchsorted(positives, self.thresholds)
        false_alarms = negatives.size - np.searchsorted(negatives, self.thresholds)
        return (missed + false_alarms) / x.size

    def simulate(self, n: int, trials: int, seed: Seed) -> Array:
        """The empirical risks on `trials` fresh samples of n points, one sample to a row."""
        n, trials = _simulation_size(n, trials, self.thresholds.size)
        # Only the count of each label between neighbouring thresholds matters, whatever n is.
        edges = np.append(self.thresholds, 1.0)
        width = np.diff(edges)
        above = np.diff(np.maximum(edges, self.target))
        positive = above * (1 - self.noise) + (width - above) * self.noise
        cells = np.append(positive, width - positive).clip(0, 1)
        counts = np.random.default_rng(seed).multinomial(n, cells, size=trials)
        positives, negatives = np.split(counts, 2, axis=1)
        change = positives - negatives  # in the errors, as the threshold passes a cell
        return (negatives.sum(axis=1, keepdims=True) + change.cumsum(axis=1) - change) / n


class IndependentProblem:
    """Hypotheses with the given risks under the 0-1 loss, which err independently of each other.

    Neighbouring thresholds make much the same errors. Here the generalisation gaps are
    independent, so the largest of them is far larger. In a simulation, `trials` times the number
    of hypotheses may be at most 10⁸.

    Attributes:
        true_risks: The risks of the hypotheses.
    """

    def __init__(self, true_risks: ArrayLike) -> None:
        risks = check.probability("true_risks", true_risks)
        self.true_risks = check.sequence("true_risks", risks).copy()

    def simulate(self, n: int, trials: int, seed: Seed) -> Array:
        """The empirical risks on `trials` fresh samples of n points, one sample to a row."""
        size = self.true_risks.size
        n, trials = _simulation_size(n, trials, size)
        return np.random.default_rng(seed).binomial(n, self.true_risks, (trials, size)) / n


@dataclass(frozen=True, eq=False)
class Coverage:
    """The outcome of `simulate_coverage`.

    Attributes:
        bounds: The bound that was claimed in each trial.
        risks: The true Gibbs risk in each trial.
    """

    bounds: Array
    risks: Array

    @property
    def failure_rate(self) -> float:
        """The fraction of trials in which the true risk exceeded the bound."""
        return float(np.mean(self.risks > self.bounds))

    @property
    def standard_error(self) -> float:
        """The standard error of `failure_rate`."""
        return float(np.sqrt(self.failure_rate * (1 - self.failure_rate) / self.risks.size))


def simulate_coverage(
    problem: ThresholdProblem | IndependentProblem,
    learner: Callable[[Array], tuple[ArrayLike, ArrayLike]],
    n: int,
    trials: int,
    seed: Seed,
) -> Coverage:
    """Run a learner on fresh samples of n points, and hold each of its bounds against the truth.

    `learner` is called once, with the empirical risks of all trials, of shape
    ``(trials, hypotheses)``. It returns its posteriors, of that shape, and its bounds, of shape
    ``(trials,)``. A learner that picks one hypothesis returns a posterior with a single 1.
    `trials` times the number of hypotheses may be at most 10⁸.
    """
    empirical_risks = problem.simulate(n, trials, seed)
    posteriors, bounds = learner(empirical_risks)
    posteriors, bounds = _masses("posteriors", posteriors), check.non_negative("bounds", bounds)
    if posteriors.shape != empirical_risks.shape or bounds.shape != empirical_risks.shape[:1]:
        raise ValueError(
            f"learner must return posteriors of shape {empirical_risks.shape} and bounds of shape "
            f"{empirical_risks.shape[:1]}, got {posteriors.shape} and {bounds.shape}"
        )
    return Coverage(bounds, gibbs_risk(posteriors, problem.true_risks))


def _masses(name: str, value: ArrayLike) -> Array:
    masses = check.probability(name, value)
    if not masses.ndim:
        raise ValueError(f"{name} must list one mass for each hypothesis, got {name} = {value!r}")
    total = masses.sum(axis=-1, keepdims=True)
    wrong = np.abs(total - 1) > 1e-6
    if wrong.any():
        raise ValueError(f"{name} must sum to 1, got a sum of {total[wrong][0]:.9g}")
    return masses / total


def _same_class(**arrays: Array) -> None:
    if len({array.shape[-1:] for array in arrays.values()}) > 1:
        shapes = " and ".join(f"{name} of shape {a.shape}" for name, a in arrays.items())
        raise ValueError(f"the last axes must cover the same hypotheses, got {shapes}")
    check.common_shape(**arrays)


def _simulation_size(n: int, trials: int, hypotheses: int) -> tuple[int, int]:
    n, trials = check.single_count("n", n), check.single_count("trials", trials)
    check.product({"trials": trials, "hypotheses": hypotheses}, LARGEST_SIMULATION)
    return n, trials
