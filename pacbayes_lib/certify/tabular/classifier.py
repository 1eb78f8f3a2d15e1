"""A classifier with independent Gaussian weights. With no hidden layer it is linear."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pacbayes_lib._core import Array
from pacbayes_lib.differentiable.gaussian import normal_cdf

_BLOCK = 4096  # rows at a time


class Layer(NamedTuple):
    """Each weight's mean and standard deviation, as (inputs + 1, outputs). Biases come last."""

    mean: Tensor
    sd: Tensor

    def at_mean(self, x: Tensor) -> Tensor:
        return x @ self.mean[:-1] + self.mean[-1]

    def outputs(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the standard deviation of each output. Given a row, they are independent."""
        variance = self.sd.square()
        return self.at_mean(x), (x.square() @ variance[:-1] + variance[-1]).sqrt()


class GaussianClassifier(NamedTuple):
    """At most one hidden layer of rectified units, and an output whose sign is the prediction."""

    hidden: Layer | None
    last: Layer

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in self if layer is not None]

    @classmethod
    def of(cls, layers: list[Layer]) -> "GaussianClassifier":
        return cls(layers[0] if len(layers) == 2 else None, layers[-1])

    def margins(self, x: Tensor, rng: torch.Generator) -> Tensor:
        """Φ of this is the chance of +1, given a draw of the hidden weights for each row.

        Drawing a row's hidden units directly is the same as drawing all their weights for it.
        """
        if self.hidden:
            mean, sd = self.hidden.outputs(x)
            x = torch.relu(mean + sd * torch.randn(sd.shape, generator=rng, dtype=sd.dtype))
        mean, sd = self.last.outputs(x)
        return (mean / sd)[:, 0]

    def kl_from(self, prior: "GaussianClassifier") -> Tensor:
        """Proposition 8.2 for independent weights: a sum over every weight and bias."""
        total = self.last.mean.new_zeros(())
        for ours, theirs in zip(self.layers, prior.layers, strict=True):
            shift, ratio = (ours.mean - theirs.mean) / theirs.sd, ours.sd / theirs.sd
            total = total + ((shift.square() + ratio.square() - 1) / 2 - ratio.log()).sum()
        return total

    def chances(self, x: Array, rng: torch.Generator) -> Array:
        blocks = torch.from_numpy(x).split(_BLOCK)
        return normal_cdf(torch.cat([self.margins(block, rng) for block in blocks])).numpy()

    def risk(self, x: Array, y: Array, draws: int, rng: torch.Generator) -> float:
        """The Gibbs risk on these rows: exact if there is no hidden layer, or else an estimate.

        The estimate is the mean of `draws` independent numbers in [0, 1] whose expectation is the
        risk. Each is the chance of an error for a random row and a random hidden layer.
        """
        rows, signs, total = torch.from_numpy(x), torch.from_numpy(y), 0.0
        count = draws if self.hidden else len(x)
        for first in range(0, count, _BLOCK):
            chosen = torch.arange(first, min(first + _BLOCK, count))
            if self.hidden:
                chosen = torch.randint(len(x), chosen.shape, generator=rng)
            total += normal_cdf(-signs[chosen] * self.margins(rows[chosen], rng)).sum().item()
        return total / count

    def drawn(self, rng: torch.Generator) -> "GaussianClassifier":
        """A network whose means are one draw of the weights."""
        noise = [torch.randn(sd.shape, generator=rng, dtype=sd.dtype) for _, sd in self.layers]
        pairs = zip(self.layers, noise, strict=True)
        return GaussianClassifier.of([Layer(mean + sd * z, sd) for (mean, sd), z in pairs])

    def at_mean(self, x: Array) -> Array:
        """The predictions of the one classifier whose weights are the means."""
        rows = torch.from_numpy(x)
        if self.hidden:
            rows = torch.relu(self.hidden.at_mean(rows))
        return np.where(self.last.at_mean(rows)[:, 0].numpy() > 0, 1.0, -1.0)
