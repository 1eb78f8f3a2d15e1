"""Networks drawn by Hamiltonian Monte Carlo to pass near some points, and how well it mixed."""

import warnings
from dataclasses import dataclass

import numpy as np

from pacbayes_lib._core import Array, ArrayLike, Result, check
from pacbayes_lib.constraints.hamiltonian import Chains, Floats, Sampler, hmc
from pacbayes_lib.constraints.network import Network, outputs, potential
from pacbayes_lib.constraints.problems import examples, inputs, stream, widths

SIGMA = 0.05
NETWORK, SAMPLER = Network(), Sampler()
_MOST_UNITS = 10**8  # Their weights take 1.2 GB, and a prediction twice as much again.
_R_HAT_INPUTS = np.linspace(-2, 2, 21)
LOWEST_ACCEPTANCE, MOST_DIVERGENT, HIGHEST_R_HAT = 0.6, 0.01, 1.1


class MixingWarning(UserWarning):
    """The draws may not represent their target. A certificate made from them is still valid."""


@dataclass(frozen=True)
class Diagnostics:
    """How a run of Hamiltonian Monte Carlo went, after its warm-up.

    Attributes:
        acceptance: The fraction of proposals accepted. Below 0.6 is poor.
        divergences: The number of divergent transitions: trajectories whose energy grew without
            limit. More than 1% of the proposals is poor.
        proposals: The number of trajectories.
        r_hat: The largest split R-hat of the predictions, over 21 inputs. Above 1.1 is poor.
    """

    acceptance: float
    divergences: int
    proposals: int
    r_hat: float

    @property
    def poor(self) -> bool:
        """Whether any of the three is poor."""
        return not (
            self.acceptance >= LOWEST_ACCEPTANCE
            and self.divergences <= MOST_DIVERGENT * self.proposals
            and self.r_hat <= HIGHEST_R_HAT
        )

    def __str__(self) -> str:
        return (
            f"acceptance {self.acceptance:.2f}, {self.divergences} divergent transitions in "
            f"{self.proposals:,}, R-hat {self.r_hat:.2f}"
        )


def warn_if_poor(diagnostics: Diagnostics) -> None:
    """Warn the caller of the function that calls this."""
    if diagnostics.poor:
        message = (
            f"The chains mixed poorly ({diagnostics}). A certificate is still valid, but may be "
            "loose. Try a Sampler with more leaps or warmup, or a larger sigma."
        )
        warnings.warn(message, MixingWarning, stacklevel=3)


def r_hat(values: ArrayLike) -> Result:
    """Split R-hat, for values of shape (..., chains, draws).

    Each chain is cut in two. R-hat is the standard deviation of all the values over that within a
    half. It is near 1 if the halves agree, and infinite if no chain has moved.
    """
    values = check.real("values", values)
    check.require("values", values, np.isfinite(values), "be finite")
    if values.ndim < 2 or values.shape[-1] < 4 or not values.size:
        raise ValueError(
            f"values must have shape (..., chains, draws) with 4 draws or more, got {values.shape}"
        )
    n = values.shape[-1] // 2
    halves = np.concatenate([values[..., :n], values[..., -n:]], axis=-2)
    within = halves.var(axis=-1, ddof=1).mean(axis=-1)
    between = halves.mean(axis=-1).var(axis=-1, ddof=1)
    ratio = np.divide(between, within, out=np.full_like(within, np.inf), where=within > 0)
    return check.result(np.sqrt((n - 1) / n + ratio))


@dataclass(frozen=True, eq=False)
class Draws:
    """A finite class of networks.

    Attributes:
        network: Their architecture.
        weights: One column for each network.
        diagnostics: How well the chains mixed.
    """

    network: Network
    weights: Floats
    diagnostics: Diagnostics

    def __len__(self) -> int:
        return int(self.weights.shape[1])

    def __repr__(self) -> str:
        return f"<{len(self):,} networks: {self.diagnostics}>"

    def predict(self, x: ArrayLike) -> Array:
        """The outputs at a list of inputs, with one row for each network."""
        return np.asarray(outputs(self.network, self.weights.astype(float), inputs("x", x)).T)


def sample_networks(
    x: ArrayLike = (),
    y: ArrayLike = (),
    sigma: ArrayLike = SIGMA,
    *,
    network: Network = NETWORK,
    sampler: Sampler = SAMPLER,
    seed: int = 0,
) -> Draws:
    r"""Draw networks from the base prior π, constrained to pass near the points (x, y).

    .. math:: \pi(w) \prod_j \exp\Big(-\frac{(h_w(x_j) - y_j)^2}{2\sigma_j^2}\Big)

    The points may be an expert's answers, a sample or both, and `sigma` is one width or one for
    each point. With no points the draws are exact. Poor diagnostics raise a `MixingWarning`.

    These draws are for looking at. They may have seen anything, so `certify` does not take them.
    """
    x, y = examples(x, y)
    sigma = widths("sigma", sigma)
    if sigma.shape not in ((), x.shape):
        raise ValueError(f"sigma must be one number or have shape {x.shape}, got {sigma.shape}")
    check_sizes(network, sampler)
    draws = draw(x, y, sigma, network, sampler, stream("networks", seed))
    warn_if_poor(draws.diagnostics)
    return draws


def check_sizes(network: Network, sampler: Sampler) -> None:
    for name, value, kind in (("network", network, Network), ("sampler", sampler, Sampler)):
        if not isinstance(value, kind):
            raise ValueError(f"{name} must be a {kind.__name__}, got {value!r:.80}")
    sizes = {"hidden": network.hidden, "chains": sampler.chains, "draws": sampler.draws}
    check.product(sizes, _MOST_UNITS)


def draw(
    x: Array,
    y: Array,
    sigma: ArrayLike,
    network: Network,
    sampler: Sampler,
    rng: np.random.Generator,
) -> Draws:
    """`sample_networks` for checked arguments, without the warning."""
    shape = (3 * network.hidden, sampler.chains, sampler.draws)
    if x.size:
        fields = potential(network, x, y, np.broadcast_to(sigma, x.shape))
        start = rng.standard_normal(shape[:2], np.float32)
        chains = hmc(*fields, start, sampler, int(rng.integers(2**63)))
    else:
        chains = Chains(rng.standard_normal(shape, np.float32), 1.0, 0)
    weights = chains.positions.reshape(shape[0], -1)
    # Of the predictions, not the weights: reordering the hidden units changes only the weights.
    worst = r_hat(outputs(network, weights, _R_HAT_INPUTS).reshape(-1, *shape[1:])).max()
    report = Diagnostics(chains.acceptance, chains.divergences, weights.shape[1], float(worst))
    return Draws(network, weights, report)
