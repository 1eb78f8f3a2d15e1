"""Split the sample, place the queries, draw the prior and certify, in that order."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pacbayes_lib import finite
from pacbayes_lib._core import ONE_BOUND, Array, ArrayLike, Assume, Ledger, assumed, check, splits
from pacbayes_lib._core.certificate import (
    BaseCertificate,
    Statement,
    confidence,
    number,
    provenance,
)
from pacbayes_lib.constraints import problems
from pacbayes_lib.constraints.draws import NETWORK, SAMPLER, SIGMA, Draws, check_sizes, warn_if_poor
from pacbayes_lib.constraints.hamiltonian import Sampler
from pacbayes_lib.constraints.network import Network
from pacbayes_lib.constraints.problems import NOISE, Oracle, ask, loss, stream
from pacbayes_lib.constraints.strategies import PriorSources, place

_BLOCK = 256  # Every network's loss is held in memory for this many points at a time.


@dataclass(frozen=True, eq=False)
class Certificate(BaseCertificate):
    """The outcome of `certify`: a randomised predictor, and a bound on its risk.

    For each prediction, draw one network from `prior` with the probabilities `posterior`.
    Print it for a statement in words. `to_dict` gives its record, without the networks.

    Attributes:
        bound: Catoni's bound on that predictor's true risk, under `loss`.
        q: Its empirical risk on the risk set.
        kl: The divergence of `posterior` from the uniform distribution.
        n: The size of the risk set.
        queries: Where the expert was asked.
        prior: The networks, with the sampler's diagnostics. The prior is uniform on them.
        posterior: Their probabilities under the Gibbs posterior.
        delta: The probability with which the bound may fail.
    """

    bound: float
    q: float
    kl: float
    n: int
    queries: Array
    prior: Draws
    posterior: Array
    delta: float | None = None
    _UNRECORDED = ("prior", "posterior")

    def __repr__(self) -> str:
        return f"Certificate(bound={self.bound}, q={self.q:.4g}, kl={self.kl:.4g}, n={self.n})"

    def _record(self) -> dict[str, Any]:
        return super()._record() | {"diagnostics": asdict(self.prior.diagnostics)}

    def _statement(self) -> Statement:
        chance = "1 - delta" if self.delta is None else confidence(self.delta)
        headline = (
            f"With {chance} confidence, the predictor's mean loss on new cases is at most "
            f"{number(self.bound)}. An error r has the loss 1 - exp(-r^2)."
        )
        if self.bound >= 1:
            headline += " The bound is vacuous, since no loss exceeds 1."
        mixing = f"HMC had {self.prior.diagnostics}."
        if self.prior.diagnostics.poor:
            mixing += " The chains mixed poorly, so the bound is valid but may be loose."
        rows = {
            "Predictor": (
                f"For each prediction, one of the {len(self.prior):,} networks in prior, drawn "
                "with the probabilities in posterior."
            ),
            "Assumption": (
                "Your points and the new ones are drawn independently from one source. The "
                "settings and any list of queries were fixed before the points were seen, and the "
                "expert did not consult them."
            ),
            "Evidence": (
                f"The prior used k = {self.queries.size:,} of the expert's answers. On the risk "
                f"set of n = {self.n:,}, the mean loss is q = {number(self.q)}, and the divergence "
                f"from the prior is KL = {self.kl:.2f}."
            ),
            "Sampler": mixing,
        }
        return headline, list(rows.items())


def certify(
    x: ArrayLike,
    y: ArrayLike,
    oracle: Oracle,
    queries: str | ArrayLike = (),
    k: int | None = None,
    *,
    prior_fraction: float = 0.0,
    beta: float = 2.0,
    delta: float = 0.1,
    sigma: float = SIGMA,
    noise: float = NOISE,
    radius: float | None = None,
    network: Network = NETWORK,
    sampler: Sampler = SAMPLER,
    seed: int = 0,
    assume: Assume = None,
) -> Certificate:
    """Build a prior from an expert's answers, and certify its Gibbs posterior (Theorem 12.1).

    The first `prior_fraction` of the sample is the prior set. The strategy and the prior see only
    that, and the bound is computed on the rest. The points must be independent draws, in the order
    of drawing. **Every other argument must be fixed before the sample is seen**, and the expert
    must not consult it. Poor mixing raises a `MixingWarning`, and leaves the bound valid.

    ========================  ================================================================
    strategy                  where it asks
    ========================  ================================================================
    ``"even"``                at the midpoints of k equal cells
    ``"uniform"``             anywhere, independently
    ``"poisson_disc"``        uniformly, but at least `radius` apart
    ``"prior_variance"``      one at a time, in proportion to the constrained prior's variance
    ``"posterior_variance"``  in proportion to the variance given the prior set alone
    ``"near"``                in inverse proportion to the distance from the prior set
    ``"far"``                 in proportion to that distance
    ========================  ================================================================

    The last three look at the data, and are refused without a prior set.

    Args:
        x: The inputs, in [-2, 2].
        y: Their outputs.
        oracle: The expert: a function that gives the outputs at an array of inputs. Wrong answers
            only loosen the bound.
        queries: The name of a strategy, or a list of inputs placed by hand. A list must have been
            **chosen before seeing the data**. No program can check that.
        k: How many queries a strategy places, from 0 to 100.
        prior_fraction: The share of the points that go to the prior, rounded to a whole number.
        beta: Catoni's parameter.
        delta: The probability with which the bound may fail.
        sigma: How closely the prior follows the expert's answers.
        noise: How closely it follows the prior set.
        radius: The least gap between the queries of a Poisson disc: 3/k unless given.
        network: The architecture, and with it the base prior.
        sampler: How many networks to draw, and how carefully.
        seed: For the queries and the draws.
        assume: A sorted sample, or one whose points repeat, gets an `AssumptionError`.
            ``"repeats"`` allows points that repeat by nature.
    """
    x, y = problems.examples(x, y)
    size = splits.prior_size(check.sequence("x", x).size, prior_fraction)
    assumed.check_samples(x, y, size, assume := assumed.names(assume))
    beta = check.single("beta", check.positive("beta", beta))
    delta, seed = check.delta(delta), check.seed(seed)
    if radius is not None:
        radius = problems.width("radius", radius)
        if not (isinstance(queries, str) and queries == "poisson_disc"):
            raise ValueError('radius is only for queries="poisson_disc"')
    sigma, noise = problems.width("sigma", sigma), problems.width("noise", noise)
    check_sizes(network, sampler)
    sources = PriorSources(x[:size], y[:size], oracle, sigma, noise, radius, network)

    if isinstance(queries, str):
        asked = place(queries, k, sources, stream("queries", seed))
    elif k is None:
        asked = problems.inputs("queries", queries).copy()
    else:
        raise ValueError("k goes with the name of a strategy: leave it out with a list of queries")
    prior = sources.prior(asked, ask(oracle, asked), sampler, stream("networks", seed))
    warn_if_poor(prior.diagnostics)

    n, uniform = x.size - size, np.full(len(prior), 1 / len(prior))
    risks = _empirical_risks(prior, x[size:], y[size:])
    share = Ledger(delta).spend(ONE_BOUND)
    posterior, q, kl, bound = finite._gibbs_bound(risks, uniform, n, share, beta)
    settings = {
        "queries": queries if isinstance(queries, str) else asked.tolist(),
        "k": None if k is None else asked.size,
        "prior_fraction": float(check.untracked(prior_fraction)),
        "beta": beta,
        "sigma": sigma,
        "noise": noise,
        "radius": radius,
        "network": asdict(network),
        "sampler": asdict(sampler),
    }
    made = provenance("constraints.certify", settings, seed, assume)
    return Certificate(bound, q, kl, n, asked, prior, posterior, delta, **made)


def _empirical_risks(networks: Draws, x: Array, y: Array) -> Array:
    total = np.zeros(len(networks))
    for first in range(0, x.size, _BLOCK):
        block = slice(first, first + _BLOCK)
        total += loss(networks.predict(x[block]) - y[block]).sum(axis=1)
    return total / x.size
