"""A neural process, a split and an objective, composed into one module that can be trained."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from pacbayes_lib._core import check, splits
from pacbayes_lib.meta.gaussians import LARGEST_LOG_PRECISION, Marginals, Prior, Sites, condition
from pacbayes_lib.meta.networks import MODELS
from pacbayes_lib.meta.objectives import PAC_BAYES, TEST_SET

LARGEST_N = 1000
_SITE_RATES = 0.3, 0.05  # of refinement, for the log-precisions and the targets


@dataclass(frozen=True)
class Design:
    """What a learner is for, checked and in JSON's types."""

    objective: str
    n: int
    prior_fraction: float
    delta: float
    model: str

    def __post_init__(self) -> None:
        check.one_of("objective", self.objective, [*PAC_BAYES, *TEST_SET])
        check.one_of("model", self.model, MODELS)
        n = check.single_count("n", self.n, most=LARGEST_N)
        splits.prior_size(n, self.prior_fraction)
        delta = check.delta(self.delta)
        vars(self).update(n=n, prior_fraction=float(self.prior_fraction), delta=delta)

    @property
    def split(self) -> int:
        return splits.prior_size(self.n, self.prior_fraction)


class Model(nn.Module):
    def __init__(self, design: Design, seed: int) -> None:
        super().__init__()
        self.design, self.split = design, design.split
        rng = torch.Generator().manual_seed(seed)
        self.process = MODELS[design.model](rng, gaussian=design.objective in PAC_BAYES)

    def summarise(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        """The only way to the prior: the risk set is cut off here. Empty sets share one row."""
        rows = len(x) if self.split else 1
        return self.process.summarise(x[:rows, : self.split], y[:rows, : self.split])

    def groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.process.parameters()), "lr": self.process.learning_rate}]

    def clamp_parameters(self) -> None:
        """Bring the parameters back into their ranges, after each step."""


class HoldoutModel(Model):
    """A deterministic classifier. Cross-entropy trains it better than its Gibbs risk would."""

    def scores(self, x: Tensor, y: Tensor, x_new: Tensor) -> Tensor:
        weights = self.process.mean(self.summarise(x, y)[1]).expand(len(x), -1)
        return (self.process.features(x_new) @ weights[..., None])[..., 0]

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        margins = y[:, self.split :] * self.scores(x, y, x[:, self.split :])
        return softplus(-margins.clamp(max=20)).mean(-1)


class Proposal(NamedTuple):
    """The prior; the prior at the risk points; their sites; their labels."""

    prior: Prior
    marginals: Marginals
    sites: Sites
    y: Tensor


class PacBayesModel(Model):
    def __init__(self, design: Design, seed: int) -> None:
        super().__init__(design, seed)
        self.objective = PAC_BAYES[design.objective](design.n - self.split, seed)

    def propose(self, x: Tensor, y: Tensor) -> Proposal:
        state, outputs = self.summarise(x, y)
        prior, features = self.process.prior(outputs), self.process.features(x[:, self.split :])
        marginals, labels = prior.at(features), y[:, self.split :]
        local = self.process.describe(state, x, y, features)
        return Proposal(prior, marginals, self.process.sites(local, labels, marginals), labels)

    def bounds(self, proposal: Proposal, delta: float) -> Tensor:
        posterior = condition(proposal.marginals, proposal.sites)
        return self.objective(posterior.risk(proposal.marginals, proposal.y), posterior.kl, delta)

    def forward(self, x: Tensor, y: Tensor) -> Tensor:
        return self.bounds(self.propose(x, y), self.design.delta)

    @torch.enable_grad()
    def refined(self, proposal: Proposal, delta: float, steps: int) -> Proposal:
        """Adam on the sites, for each task's own bound. The prior and the bound's form stay fixed.

        Adam acts on each number alone, so the tasks do not affect one another.
        """
        best = proposal.sites
        sites = Sites(*(x.clone().requires_grad_() for x in best))
        groups = [{"params": [x], "lr": rate} for x, rate in zip(sites, _SITE_RATES, strict=True)]
        optimiser = torch.optim.Adam(groups, betas=(0.9, 0.99), eps=1e-6)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        lowest = torch.full_like(proposal.y[:, 0], torch.inf)
        for step in range(steps + 1):
            bounds = self.bounds(proposal._replace(sites=sites), delta)
            better = bounds.detach() < lowest
            lowest = torch.where(better, bounds.detach(), lowest)
            pairs = zip(sites, best, strict=True)
            best = Sites(*(torch.where(better[:, None], new.detach(), old) for new, old in pairs))
            if step < steps:
                optimiser.zero_grad()
                bounds.sum().backward()
                optimiser.step()
                schedule.step()
                sites.log_precision.detach().clamp_(max=LARGEST_LOG_PRECISION)
        return proposal._replace(sites=best)

    def groups(self) -> list[dict[str, Any]]:
        return super().groups() + self.objective.groups()

    def clamp_parameters(self) -> None:
        self.objective.clamp_parameters()


def build(design: Design, seed: int) -> HoldoutModel | PacBayesModel:
    return (PacBayesModel if design.objective in PAC_BAYES else HoldoutModel)(design, seed)
