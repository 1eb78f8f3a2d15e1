"""The ways to choose where to ask the expert. None is ever handed the risk set."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pacbayes_lib._core import Array, check
from pacbayes_lib.constraints.draws import Draws, draw
from pacbayes_lib.constraints.hamiltonian import Sampler
from pacbayes_lib.constraints.network import Network
from pacbayes_lib.constraints.problems import EDGE, GRID, Oracle, ask

#: The weighted strategies choose among these, without replacement.
CANDIDATES = GRID
#: A variance that is used only to place the queries needs few draws, and no diagnostics.
_PILOT = Sampler(chains=32, draws=6, warmup=14, leaps=30)
_SPACING = 2 * EDGE / CANDIDATES.size


@dataclass(frozen=True, eq=False)
class PriorSources:
    """All that a prior may be made from: the prior set (x, y), the expert and fixed settings."""

    x: Array
    y: Array
    oracle: Oracle
    sigma: float
    noise: float
    radius: float | None
    network: Network

    def prior(
        self, queries: Array, answers: Array, sampler: Sampler, rng: np.random.Generator
    ) -> Draws:
        """Networks that pass near the prior set and the expert's answers."""
        x, y = np.append(queries, self.x), np.append(answers, self.y)
        widths = np.repeat([self.sigma, self.noise], [queries.size, self.x.size])
        return draw(x, y, widths, self.network, sampler, rng)

    def variance(self, queries: Array, answers: Array, rng: np.random.Generator) -> Array:
        return self.prior(queries, answers, _PILOT, rng).predict(CANDIDATES).var(axis=0)

    def distance(self) -> Array:
        """From each candidate to the nearest input of the prior set."""
        return np.asarray(abs(CANDIDATES[:, None] - self.x).min(axis=1))


def evenly(k: int) -> Array:
    """The midpoints of k equal cells."""
    return np.linspace(-EDGE, EDGE, 2 * k + 1)[1::2]


def _poisson_disc(k: int, sources: PriorSources, rng: np.random.Generator) -> Array:
    """Uniform points, conditioned on lying `radius` apart (Exercise 12.3).

    Throwing darts and rejecting the close ones can jam long before the interval is full.
    """
    radius = 3 / k if sources.radius is None else sources.radius
    room = int(2 * EDGE / radius * (1 + 1e-12)) + 1
    if k > room:
        raise ValueError(
            f"a Poisson disc of radius {radius:g} has room for {room} queries in [-2, 2], got "
            f"k = {k}. Ask fewer, or choose a radius of at most {2 * EDGE / (k - 1):.4g}."
        )
    slack = max(0.0, 2 * EDGE - (k - 1) * radius)
    return (np.sort(rng.uniform(0, slack, k)) + radius * np.arange(k) - EDGE).clip(max=EDGE)


def _prior_variance(k: int, sources: PriorSources, rng: np.random.Generator) -> Array:
    """One query at a time, each conditioned on the answers so far."""
    queries = answers = np.empty(0)
    while True:
        weights = sources.variance(queries, answers, rng) * ~np.isin(CANDIDATES, queries)
        queries = np.append(queries, _choose(1, weights, rng))
        if queries.size == k:
            return queries
        answers = np.append(answers, ask(sources.oracle, queries[-1:]))


def _posterior_variance(k: int, sources: PriorSources, rng: np.random.Generator) -> Array:
    return _choose(k, sources.variance(np.empty(0), np.empty(0), rng), rng)


def _near(k: int, sources: PriorSources, rng: np.random.Generator) -> Array:
    return _choose(k, 1 / (sources.distance() + _SPACING), rng)  # finite at a distance of 0


def _far(k: int, sources: PriorSources, rng: np.random.Generator) -> Array:
    return _choose(k, sources.distance(), rng)


def _choose(k: int, weights: Array, rng: np.random.Generator) -> Array:
    weights = weights + 1e-100  # A prior set on every candidate leaves `far` no weight.
    return rng.choice(CANDIDATES, k, replace=False, p=weights / weights.sum())


STRATEGIES: dict[str, Callable[[int, PriorSources, np.random.Generator], Array]] = {
    "even": lambda k, sources, rng: evenly(k),
    "uniform": lambda k, sources, rng: rng.uniform(-EDGE, EDGE, k),
    "poisson_disc": _poisson_disc,
    "prior_variance": _prior_variance,
    "posterior_variance": _posterior_variance,
    "near": _near,
    "far": _far,
}
NEED_DATA = ("posterior_variance", "near", "far")


def place(name: str, k: object, sources: PriorSources, rng: np.random.Generator) -> Array:
    strategy = STRATEGIES[check.one_of("queries", name, STRATEGIES)]
    if k is None:
        raise ValueError(f"k must say how many queries the strategy {name!r} is to place")
    number = check.real("k", k)  # type: ignore[arg-type]
    fits = (number >= 0) & (number <= CANDIDATES.size) & (number == np.floor(number))
    check.require("k", number, fits, f"be a whole number from 0 to {CANDIDATES.size}")
    count = int(check.single("k", number))
    if name in NEED_DATA and not sources.x.size:
        raise ValueError(
            f"the strategy {name!r} looks at the data, so it needs a prior set. Choose a "
            "prior_fraction that gives it at least one point."
        )
    return strategy(count, sources, rng) if count else np.empty(0)
