"""Training a posterior on its own bound."""

import math

import torch

from pacbayes_lib._core import Array
from pacbayes_lib.certify.posterior.bound import RiskBound
from pacbayes_lib.certify.tabular.classifier import GaussianClassifier, Layer
from pacbayes_lib.differentiable.catoni import uncapped_catoni_bound
from pacbayes_lib.differentiable.gaussian import normal_cdf

_STEPS, _BATCH = 300, 1024


@torch.enable_grad()
def trained(
    prior: GaussianClassifier, x: Array, y: Array, shares: RiskBound, rng: torch.Generator
) -> GaussianClassifier:
    """Adam, from the prior. The parameters are changes in units of the prior's spread."""
    rows, signs = torch.from_numpy(x), torch.from_numpy(y)
    betas = torch.tensor(shares.betas, dtype=torch.float64)
    log_choices = math.log(len(betas) / shares.each_prior)
    changes = [
        layer.mean.new_zeros(2, *layer.mean.shape).requires_grad_() for layer in prior.layers
    ]
    optimiser = torch.optim.Adam(changes, 0.02 if prior.hidden else 0.1, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, _STEPS)

    def posterior() -> GaussianClassifier:
        pairs = zip(prior.layers, changes, strict=True)
        return GaussianClassifier.of(
            [Layer(mean + sd * a, sd * b.exp()) for (mean, sd), (a, b) in pairs]
        )

    for _ in range(_STEPS):
        batch = torch.randint(len(x), [_BATCH], generator=rng) if len(x) > _BATCH else slice(None)
        network = posterior()
        q = normal_cdf(-signs[batch] * network.margins(rows[batch], rng)).mean()
        alpha = (network.kl_from(prior) + log_choices) / shares.n
        optimiser.zero_grad()
        uncapped_catoni_bound(q, alpha, betas).min().backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        return posterior()
