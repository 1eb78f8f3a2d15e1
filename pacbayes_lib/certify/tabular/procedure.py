"""The steps of Theorem 11.2, in order. Read this file to see which step may see which rows."""

from typing import Any

import numpy as np
import torch

from pacbayes_lib._core import Array, Assume, Rows, assumed, check, splits, with_margin
from pacbayes_lib._core.certificate import provenance
from pacbayes_lib._core.devices import generator
from pacbayes_lib.bounds.holdout import BINOMIAL_SMALLEST_DELTA
from pacbayes_lib.certify import labels, tables
from pacbayes_lib.certify.assumptions.rows import Claim, RowChecks
from pacbayes_lib.certify.losses import bound as held_out
from pacbayes_lib.certify.tabular import data
from pacbayes_lib.certify.tabular.classifier import GaussianClassifier
from pacbayes_lib.certify.tabular.priors import priors
from pacbayes_lib.certify.tabular.result import Certificate
from pacbayes_lib.certify.tabular.shares import SPREADS, risk_bound
from pacbayes_lib.certify.tabular.training import trained

_MOST_DRAWS = 10**9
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
    assume: Assume = None,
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
        draws: How many times a network is drawn to estimate its Gibbs risk, at most 10⁹.
        assume: The checks to override: ``"repeats"``, ``"dates"`` or ``"row_numbers"``.

    >>> from sklearn.datasets import load_breast_cancer
    >>> from pacbayes_lib.certify import certify
    >>> certify(*load_breast_cancer(return_X_y=True), prior_fraction=0.3).bound < 0.1
    True
    """
    check.one_of("model", model, ("linear", "network"))
    delta, assume = check.delta(delta, BINOMIAL_SMALLEST_DELTA), assumed.names(assume)
    draws, seed = check.single_count("draws", draws, _MOST_DRAWS), check.seed(seed)
    if model == "linear":
        draws = 0  # Its Gibbs risk has a closed form.
    features = data.table(X)
    y = labels.for_each_row(y, len(features), "y", "label")
    tables.require_enough(len(y))
    classes = data.two_classes(y)
    signs, split = data.signs(y, classes), splits.prior_size(len(y), prior_fraction)

    shuffling, fitting, *others, checking = np.random.default_rng(seed).spawn(5)
    training, drawing = map(generator, others)
    prior_rows, risk_rows = splits.random_split(len(y), split, shuffling)
    X = X if tables.columns(X) else features
    checks = RowChecks(X, y, None, assume, checking)

    def fit(rows: Rows) -> tuple[data.Scaling, list[GaussianClassifier]]:
        scaling = data.Scaling.fitted(features[rows])
        return scaling, priors(model, scaling(features[rows]), signs[rows], fitting)

    # The prior set alone decides the scaling and the priors.
    scaling, candidates = fit(prior_rows)
    shares = risk_bound(len(risk_rows), delta, draws)

    # The risk set trains a posterior for each prior. Each prior also competes as its own posterior,
    # so that training cannot make the bound worse.
    x, signs_x = scaling(features[risk_rows]), signs[risk_rows]
    pairs = [(prior, trained(prior, x, signs_x, shares, training)) for prior in candidates]
    pairs += [(prior, prior) for prior in candidates]

    def q_and_kl(pair: tuple[GaussianClassifier, ...], count: int, rng: torch.Generator) -> Any:
        prior, posterior = pair
        return with_margin(posterior.risk(x, signs_x, count, rng), posterior.kl_from(prior).item())

    # The final draws come after the choice, and are independent of it.
    prior, posterior = min(pairs, key=lambda p: shares.bound(*q_and_kl(p, _TRIAL_DRAWS, training)))
    estimate, kl = map(float, q_and_kl((prior, posterior), draws, drawing))
    q = shares.q_bound(estimate, draws)
    bound = shares.bound(q, kl)

    def score(given: Any, rows: Rows) -> Array:
        return abs((signs[rows] > 0) - posterior.chances(scaling(data.table(given)), training))

    def refit(train: Rows, test: Rows) -> Any:
        scaling, (prior, *_) = fit(train)
        return prior.at_mean(scaling(features[test])) != signs[test]

    checks.try_harder(Claim(risk_rows, bound, score, refit))
    settings = {"model": model, "prior_fraction": float(prior_fraction), "draws": draws}
    return Certificate(
        bound=bound,
        holdout_bound=held_out.evidence(prior.at_mean(x) != signs_x, delta)["bound"],
        q=q,
        q_estimate=estimate,
        draws=draws,
        kl=kl,
        n=shares.n,
        n_prior=split,
        delta=delta,
        delta_monte_carlo=shares.monte_carlo,
        spreads=SPREADS,
        betas=shares.betas,
        model=model,
        classes=classes,
        rarer_share=float(1 - abs(signs.mean())) / 2,
        repeats=checks.table.repeats,
        rarer_class=labels.plain(classes[int(signs.mean() < 0)]),
        row_number_columns=tuple(str(checks.table.names[i]) for i in checks.table.identifiers),
        _prior=prior,
        _posterior=posterior,
        _scaling=scaling,
        _columns=tables.columns(X),
        _doubts=tuple(checks.cautions),
        **provenance("certify", settings, seed, assume),
    )
