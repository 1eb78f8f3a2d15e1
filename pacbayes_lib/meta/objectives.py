"""The PAC-Bayes bounds as training objectives. Each has a torch form and a reported NumPy form."""

import math
from typing import Any

from torch import Tensor, nn

import pacbayes_lib as pb
from pacbayes_lib._core import Array
from pacbayes_lib.comparators.network import ConvexNetwork, MomentEstimate, uncapped_roots
from pacbayes_lib.differentiable.catoni import uncapped_catoni_bound
from pacbayes_lib.differentiable.inverse import KlInverse
from pacbayes_lib.meta.networks import parameter

_TEMPERATURE = 0.005  # of the soft maximum in a learned comparator's moment


class Objective(nn.Module):
    """A bound for a risk set of `n` points. Its parameters are learned from other tasks."""

    def __init__(self, n: int, seed: int) -> None:
        super().__init__()
        self.n = n

    def forward(self, q: Tensor, kl: Tensor, delta: float) -> Tensor:
        """An estimate of each task's bound, with gradients. It is not capped at 1."""
        return self.invert(q, (kl - math.log(delta)) / self.n)

    def invert(self, q: Tensor, alpha: Tensor) -> Tensor:
        raise NotImplementedError

    def report(self, q: Array, kl: Array, delta: float) -> Array:
        raise NotImplementedError

    def groups(self) -> list[dict[str, Any]]:
        """The parameters for an optimiser, with their peak learning rates."""
        return []

    def clamp_parameters(self) -> None:
        """Bring the parameters back into their ranges, after each step."""


class Catoni(Objective):
    def __init__(self, n: int, seed: int) -> None:
        super().__init__(n, seed)
        self.log_beta = parameter(math.log(3))

    @property
    def beta(self) -> float:
        return math.exp(self.log_beta.item())

    def invert(self, q: Tensor, alpha: Tensor) -> Tensor:
        return uncapped_catoni_bound(q, alpha, self.log_beta.exp())

    def report(self, q: Array, kl: Array, delta: float) -> Array:
        return pb.catoni_bound(q, kl, self.n, delta, self.beta)

    def groups(self) -> list[dict[str, Any]]:
        return [{"params": [self.log_beta], "lr": 5e-3}]


class Conjectured(Objective):
    def invert(self, q: Tensor, alpha: Tensor) -> Tensor:
        return KlInverse.apply(q, alpha)

    def report(self, q: Array, kl: Array, delta: float) -> Array:
        return pb.conjectured_kl_bound(q, kl, self.n, delta)


class PacBayesKl(Objective):
    def __init__(self, n: int, seed: int) -> None:
        super().__init__(n, seed)
        self.log_moment = pb.log_moment(pb.kl_bernoulli, n)

    def invert(self, q: Tensor, alpha: Tensor) -> Tensor:
        return KlInverse.apply(q, alpha + self.log_moment / self.n)

    def report(self, q: Array, kl: Array, delta: float) -> Array:
        return pb.pac_bayes_kl_bound(q, kl, self.n, delta)


class Convex(Objective):
    """Chapter 7's convex network, trained together with the learner."""

    def __init__(self, n: int, seed: int) -> None:
        super().__init__(n, seed)
        self.network, self.moment = ConvexNetwork(64, seed), MomentEstimate(n)

    def invert(self, q: Tensor, alpha: Tensor) -> Tensor:
        complexity = alpha + self.moment(self.network, _TEMPERATURE) / self.n
        return uncapped_roots(self.network, q, complexity, q.detach() + 0.4, steps=4)

    def report(self, q: Array, kl: Array, delta: float) -> Array:
        return pb.generic_bound(self.network.frozen(), q, kl, self.n, delta)

    def groups(self) -> list[dict[str, Any]]:
        return self.network.groups(0.1)

    def clamp_parameters(self) -> None:
        self.network.clamp_parameters()


PAC_BAYES: dict[str, type[Objective]] = {
    "catoni": Catoni,
    "pac_bayes_kl": PacBayesKl,
    "conjectured": Conjectured,
    "convex": Convex,
}
#: One learner, scored in two ways.
TEST_SET = ("binomial", "chernoff")
