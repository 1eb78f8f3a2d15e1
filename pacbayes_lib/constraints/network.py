"""A network with one hidden layer, and the gradient of its squared errors.

Weights come as one column for each network, in float32, which doubles the sampler's speed.
"""

from dataclasses import dataclass

import numpy as np

from pacbayes_lib._core import Array, check
from pacbayes_lib.constraints.hamiltonian import Field, Floats
from pacbayes_lib.constraints.problems import width

_BLOCK = 2**17  # activations computed at a time, so that they stay in the cache


@dataclass(frozen=True)
class Network:
    r"""A Bayesian network with H `hidden` units, whose 3H weights are standard normal a priori.

    .. math:: h_w(x) = \frac{A}{\sqrt H} \sum_{j=1}^H c_j \tanh\big(s\,(a_j x + b_j)\big)

    H may be at most 10⁵, and H times a sampler's `chains` and `draws` at most 10⁸.

    Attributes:
        hidden: The number H of hidden units.
        slope: The factor s. A larger one gives rougher functions.
        amplitude: The factor A. A larger one gives taller functions.
    """

    hidden: int = 20
    slope: float = 2.0
    amplitude: float = 1.5

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", check.single_count("hidden", self.hidden, 10**5))
        for name in ("slope", "amplitude"):
            object.__setattr__(self, name, width(name, getattr(self, name)))


def outputs(network: Network, w: Floats, x: Array) -> Floats:
    """Each network's output, of shape (inputs, networks)."""
    design, columns = _design(network, x, w), max(1, _BLOCK // (network.hidden * max(x.size, 1)))
    blocks = (w[:, first : first + columns] for first in range(0, w.shape[1], columns))
    return np.concatenate([_forward(network, block, design)[0] for block in blocks], axis=1)


def potential(network: Network, x: Array, y: Array, sigma: Array) -> tuple[Field, Field]:
    """The energy |w|²/2 + Σ (h_w(x) − y)²/2σ², and its gradient, for float32 weights."""
    design = _design(network, x, np.empty(0, np.float32))
    targets, precisions = y[:, None].astype(np.float32), (sigma[:, None] ** -2).astype(np.float32)
    scale = network.amplitude / network.hidden**0.5

    def energy(w: Floats) -> Floats:
        errors = _forward(network, w, design)[0] - targets
        return np.asarray((w**2).sum(axis=0) + (precisions * errors**2).sum(axis=0)) / 2

    def gradient(w: Floats) -> Floats:
        predictions, units = _forward(network, w, design)
        weighted_errors = (predictions - targets) * (scale * precisions)
        result = np.empty((3, *units.shape[1:]), w.dtype)
        np.einsum("xc,xhc->hc", weighted_errors, units, out=result[2])
        units *= units
        np.subtract(1, units, out=units)  # tanh′
        units *= weighted_errors[:, None]
        np.matmul(design.T, units.reshape(len(x), w.size // 3), out=result[:2].reshape(2, -1))
        result[:2] *= w[-network.hidden :]
        return w + result.reshape(w.shape)

    return energy, gradient


def _design(network: Network, x: Array, like: Floats) -> Floats:
    return (network.slope * np.stack([x, np.ones_like(x)], axis=1)).astype(like.dtype)


def _forward(network: Network, w: Floats, design: Floats) -> tuple[Floats, Floats]:
    """The outputs, and the hidden units, of shape (inputs, hidden, networks)."""
    hidden = network.hidden
    units = (design @ w[: 2 * hidden].reshape(2, -1)).reshape(len(design), hidden, w.shape[1])
    np.tanh(units, out=units)
    return np.einsum("xhc,hc->xc", units, w[-hidden:]) * (network.amplitude / hidden**0.5), units
