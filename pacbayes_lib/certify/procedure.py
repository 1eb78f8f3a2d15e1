"""The steps of Theorem 11.2, in order. Read this file to see which step may see which rows."""

from functools import partial
from typing import Any

import numpy as np
import torch

from pacbayes_lib import __version__
from pacbayes_lib import _accounting as accounting
from pacbayes_lib._core import check
from pacbayes_lib.bounds.holdout import BINOMIAL_SMALLEST_DELTA
from pacbayes_lib.certify import cautions, data, labels
from pacbayes_lib.certify.network import Network
from pacbayes_lib.certify.posterior import trained
from pacbayes_lib.certify.priors import priors
from pacbayes_lib.certify.result import Certificate

_MOST_DRAWS = 10**14
_TRIAL_DRAWS = 100_000


@torch.inference_mode(False)
def certify(
    X: Any,
    y: Any,
    model: str = "linear",
    delta: float = 0.05,
    prior_fraction: float = 0.5,
    seed: int = 0,
    *,
    draws: int = 1_000_000,
) -> Certificate:
    """Train a classifier, and bound how often it will be wrong on new rows (Theorem 11.2).

    The rows must be independent draws from the distribution that new rows will come from. Fix all
    the arguments before you see a result: to keep the best of J runs, give each ``delta / J``.

    Args:
        X: Numbers, with a row for each example: an array, a list or a data frame. It needs at
            least ten rows and no missing values. Do not scale it or select its columns by looking
            at the data; scaling is done here, from the prior set alone.
        y: A label for each row, with two different values of any kind. They are paired by
            position, not by a data frame's index. The rows may be sorted.
        model: ``"linear"``, or ``"network"`` for one hidden layer of 64 units.
        delta: The probability with which the certificate may fail, from 1e-100 up to 1.
        prior_fraction: The share of the rows, chosen at random, that the prior learns from.
        seed: Fixes the shuffle, the training and the draws.
        draws: How many times a network is drawn to estimate its Gibbs risk, at most 10¹⁴.

    >>> from sklearn.datasets import load_breast_cancer
    >>> from pacbayes_lib.certify import certify
    >>> certify(*load_breast_cancer(return_X_y=True), prior_fraction=0.3).bound < 0.1
    True
    """
    check.one_of("model", model, ("linear", "network"))
    delta = check.delta(delta, BINOMIAL_SMALLEST_DELTA)
    draws, seed = check.single_count("draws", draws, _MOST_DRAWS), check.seed(seed)
    if model == "linear":
        draws = 0  # Its Gibbs risk has a closed form.
    features = data.table(X)
    y = labels.for_each_row(y, len(features), "y", "label")
    data.require_enough(len(y))
    classes = data.two_classes(y)
    signs, split = data.signs(y, classes), accounting.prior_size(len(y), prior_fraction)

    shuffling, fitting, *others = np.random.default_rng(seed).spawn(4)
    training, drawing = (torch.Generator().manual_seed(int(x.integers(2**63))) for x in others)
    prior_rows, risk_rows = accounting.random_split(len(y), split, shuffling)

    # The prior set alone decides the scaling and the priors.
    scaling = data.Scaling.fitted(features[prior_rows])
    candidates = priors(model, scaling(features[prior_rows]), signs[prior_rows], fitting)
    shares = accounting.DeltaShares(len(risk_rows), delta, len(candidates), draws)

    # The risk set trains a posterior for each prior. Each prior also competes as its own posterior,
    # so that training cannot make the bound worse.
    x, signs_x = scaling(features[risk_rows]), signs[risk_rows]
    pairs = [(prior, trained(prior, x, signs_x, shares, training)) for prior in candidates]
    pairs += [(prior, prior) for prior in candidates]

    def q_and_kl(
        count: int, rng: torch.Generator, pair: tuple[Network, Network]
    ) -> tuple[float, float]:
        prior, posterior = pair
        return posterior.risk(x, signs_x, count, rng), posterior.kl_from(prior).item()

    evidence = shares.certify(
        pairs, partial(q_and_kl, _TRIAL_DRAWS, training), partial(q_and_kl, draws, drawing)
    )
    prior, posterior = evidence.chosen
    return Certificate(
        bound=evidence.bound,
        holdout_bound=accounting.held_out_bound(prior.at_mean(x) != signs_x, None, delta).bound,
        q=evidence.q,
        q_estimate=evidence.q_estimate,
        draws=draws,
        kl=evidence.kl,
        n=shares.n,
        n_prior=split,
        delta=delta,
        delta_monte_carlo=shares.monte_carlo,
        spreads=accounting.SPREADS,
        betas=tuple(shares.betas.tolist()),
        model=model,
        classes=classes,
        rarer_share=float(1 - abs(signs.mean())) / 2,
        repeats=cautions.count_repeats(features),
        rarer_class=labels.plain(classes[int(signs.mean() < 0)]),
        row_number_columns=cautions.row_number_columns(X),
        _prior=prior,
        _posterior=posterior,
        _scaling=scaling,
        _columns=data.columns(X),
        method="certify",
        settings={"model": model, "prior_fraction": float(prior_fraction), "draws": draws},
        seed=seed,
        version=__version__,
    )
