"""The paper's convex network, and a step of training that takes milliseconds.

The paper's step differentiates through 10,000 values of r and inverts on a grid. Here the network
is evaluated at 33 values of r and joined by chords, which lie above it; only the cheap binomial
weights see a fine grid. The roots come from Newton's method, started at those of the last step.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pacbayes_lib._core import Array, ArrayLike, check, moved
from pacbayes_lib.bounds.moment import log_pmf, sine_grid
from pacbayes_lib.comparators.atoms import Atoms
from pacbayes_lib.differentiable.inverse import newton_step
from pacbayes_lib.differentiable.tensors import as_array

_KNOTS, _GRID = sine_grid(32), sine_grid(1024)
_MARGIN = 3e-6  # Added to α, to cover float32 and a peak between two points of the grid.
_MOST_SHARPNESS = 100  # of a unit's bend, at the start
_LEARNING_RATE = 0.1
_TEMPERATURES = 0.05, 0.002  # of the soft maximum over r, at the first step and the last
_LEAST_SLOPE = 0.05  # A Newton step along a smaller slope would go too far.
_LARGEST_ROOT = 3.0
__getattr__ = partial(moved.find, __name__)


@dataclass(frozen=True, eq=False)
class SoftplusComparator:
    """A trained network in NumPy. Its rows multiply q, p and 1, and `outputs` are positive."""

    affine: Array
    hidden: Array
    outputs: Array

    def __call__(self, q: ArrayLike, p: ArrayLike) -> Array:
        x = np.stack(np.broadcast_arrays(check.real("q", q), check.real("p", p), 1.0), axis=-1)
        rows = x.reshape(-1, 3)
        values = rows @ self.affine
        for first in range(0, len(rows), 128):  # The hidden layer of a block stays in the cache.
            z = rows[first : first + 128] @ self.hidden
            softplus = np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z).clip(max=100)))
            values[first : first + 128] += softplus @ self.outputs
        return values.reshape(x.shape[:-1])[()]


class ConvexNetwork(nn.Module):
    """An affine function plus a layer of softplus units with positive output weights.

    A unit bends along a line through the square. Its sharpness and the slope that it adds are
    learned as logarithms, since a good comparator may need slopes of 1 and of 30 together.
    """

    def __init__(self, width: int, seed: int) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        angle, sharpness, *point = torch.rand(4, width, generator=generator, dtype=torch.float32)
        normal = torch.stack([-torch.sin(angle * math.pi / 2), torch.cos(angle * math.pi / 2)])
        self.lines = nn.Parameter(torch.vstack([normal, -(normal * torch.stack(point)).sum(0)]))
        self.log_sharpness = nn.Parameter(sharpness * math.log(_MOST_SHARPNESS))
        self.log_slope = nn.Parameter(torch.full_like(angle, -math.log(width)))
        self.affine = nn.Parameter(angle.new_tensor([-0.5, 0.5, 0]))

    @torch.no_grad()
    def clamp_parameters(self) -> None:
        """Keep an unused unit from shrinking until it has no gradient, or growing without limit."""
        self.log_slope.clamp_(-11, 2)
        self.log_sharpness.clamp_(0, 7)

    def layers(self) -> tuple[Tensor, Tensor, Tensor]:
        outputs = torch.exp(self.log_slope - self.log_sharpness)
        return self.affine, self.lines * self.log_sharpness.exp(), outputs

    def forward(self, q: Tensor, p: Tensor) -> Tensor:
        affine, hidden, outputs = self.layers()
        x = torch.stack([q, p, torch.ones_like(p)], dim=-1)
        return x @ affine + nn.functional.softplus(x @ hidden) @ outputs

    def groups(self, rate: float) -> list[dict[str, Any]]:
        """The parameters for an optimiser. The lines get a lower learning rate."""
        logarithms = [self.log_sharpness, self.log_slope, self.affine]
        return [{"params": [self.lines], "lr": rate / 5}, {"params": logarithms, "lr": rate}]

    def frozen(self, offset: float = 0.0) -> SoftplusComparator:
        affine, hidden, outputs = map(as_array, self.layers())
        return SoftplusComparator(affine - [0, 0, offset], hidden, outputs)


class MomentEstimate(nn.Module):
    """ln I of a network, cheaply enough for every step. It is no upper bound."""

    def __init__(self, n: int) -> None:
        super().__init__()
        self.n = n
        q, p = np.meshgrid(np.arange(n + 1) / n, _KNOTS)
        chords = np.transpose([np.interp(_GRID, _KNOTS, unit) for unit in np.eye(_KNOTS.size)])
        self.q, self.p, self.chords, self.log_pmf = (
            nn.Buffer(_tensor(x), persistent=False) for x in (q, p, chords, log_pmf(n, _GRID))
        )

    def forward(self, network: ConvexNetwork, temperature: float) -> Tensor:
        moments = torch.logsumexp(self.log_pmf + self.n * self.chords @ network(self.q, self.p), 1)
        # Near the optimum several r tie. The value is the highest; the gradient is shared.
        highest = moments.detach().max()
        shares = torch.softmax(((moments.detach() - highest) / temperature).clamp(min=-30), 0)
        return highest + shares @ (moments - moments.detach())


def uncapped_roots(
    network: ConvexNetwork, q: Tensor, complexity: Tensor, start: Tensor, steps: int
) -> Tensor:
    """Newton's method. Roots are not capped at 1, since a capped root would have no gradient."""
    for _ in range(steps - 1):
        with torch.no_grad():
            step = newton_step(network, q, complexity, start, _LEAST_SLOPE)
            start = (start + step).clamp(0, _LARGEST_ROOT)
    return start + newton_step(network, q, complexity, start, _LEAST_SLOPE)


def _tensor(values: ArrayLike) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


@torch.inference_mode(False)
@torch.enable_grad()
def fit_network(
    atoms: Atoms, width: int, steps: int, seed: int, report: Callable[[float], object]
) -> SoftplusComparator:
    """Adam on the mean of the atoms' uncapped bounds. Each step's estimate goes to `report`."""
    network, moment = ConvexNetwork(width, seed), MomentEstimate(atoms.n)
    q, alpha = _tensor(atoms.q), _tensor(atoms.alpha)
    weights, roots = _tensor(atoms.weights / atoms.weights.sum()), torch.ones_like(q)
    optimiser = torch.optim.Adam(network.groups(_LEARNING_RATE), betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda i: min(1, (i + 1) / 20) * math.cos(math.pi * i / steps / 2) ** 4
    )
    first, last = _TEMPERATURES
    for step in range(steps):
        log_moment = moment(network, first * (last / first) ** (step / steps))
        bounds = uncapped_roots(network, q, alpha + _MARGIN + log_moment / atoms.n, roots, steps=3)
        optimiser.zero_grad()
        (weights @ bounds).backward()
        optimiser.step()
        schedule.step()
        network.clamp_parameters()
        roots = bounds.detach().clamp(0, _LARGEST_ROOT)
        report(float(atoms.mean(as_array(roots))))
    return network.frozen(moment(network, last).item() / atoms.n)
