"""A certificate for a posterior that was trained elsewhere. The draws are scored here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pacbayes_lib._core import Assume, NDArray, Rows, assumed, check
from pacbayes_lib._core.certificate import provenance
from pacbayes_lib.certify import labels, scoring, tables
from pacbayes_lib.certify.assumptions.rows import Claim, RowChecks
from pacbayes_lib.certify.losses.bound import SMALLEST_DELTA
from pacbayes_lib.certify.posterior import bound
from pacbayes_lib.certify.posterior.result import PosteriorCertificate, risk_bound

_ALL_ALIKE = (
    "Twenty draws gave the same answers on the same rows. Check that draw takes new noise on each "
    "call. One fixed predictor has an infinite KL from a continuous prior."
)


def certify_posterior(
    draw: Callable[[np.random.Generator], Callable[[Any], Any]],
    X: Any,
    y: Any,
    kl: float,
    delta: float = 0.05,
    draws: int | None = None,
    loss: scoring.Loss | None = None,
    seed: int = 0,
    *,
    assume: Assume = None,
) -> PosteriorCertificate:
    """Bound the true Gibbs risk of a posterior that you trained yourself, in any framework.

    A tenth of `delta` bounds the empirical risk from draws, by Theorem 14.2. The rest is for
    Maurer's bound (Corollary 5.7). The posterior may have seen the rows, but **the prior must not
    have**. If you tried J priors, add ln J to `kl`.

    Args:
        draw: A function that takes a NumPy ``Generator`` and returns one predictor, drawn afresh
            from the posterior. A predictor is a function from some rows of X to a prediction for
            each. It is used once, before the next is drawn.
        X: A row for each example, in the form that a predictor takes: an array, a tensor, a data
            frame, a sparse matrix or a list. There must be at least ten. Leave out any rows that
            the prior learned from.
        y: A label or a target for each row, paired by position.
        kl: KL(Q‖P) in nats: the sum over every weight that has seen the rows, and not a mean.
        delta: The probability with which the certificate may fail, from 1e-80 up to 1.
        draws: How many predictors to draw, each scored on 32 random rows; from 2 to 10⁷. The
            default grows with the rows from 4,000 to 20,000.
        loss: As for `certify_holdout`. The default counts wrong labels.
        seed: Fixes the rows, and the generator that `draw` is given.
        assume: The checks to override: ``"repeats"``, ``"dates"``, ``"row_numbers"`` or
            ``"batches"``.

    >>> import numpy as np
    >>> from pacbayes_lib.certify import certify_posterior
    >>> x = np.random.default_rng(0).random(1000)
    >>> def draw(rng):  # The prior on the threshold is uniform on [0, 1].
    ...     threshold = rng.uniform(0.25, 0.35)
    ...     return lambda x: x > threshold
    >>> certify_posterior(draw, x, x > 0.3, kl=np.log(10)).bound < 0.07
    True
    """
    delta, seed = check.delta(delta, SMALLEST_DELTA), check.seed(seed)
    kl, assume = check.single("kl", check.non_negative("kl", kl)), assumed.names(assume)
    if not callable(draw):
        raise ValueError(f"draw must be a function of a random generator, got draw = {draw!r:.80}")
    X, n = tables.rows_of(X)
    tables.require_enough(n)
    draws = bound.checked_draws(draws) or bound.usual_draws(n)
    scorer = scoring.Scorer(y, n, loss, "the draw")
    drawing, choosing, checking = np.random.default_rng(seed).spawn(3)
    checks = RowChecks(X, scorer.y, None, assume, checking, own_loss=loss is not None)

    def answers(features: Any) -> Any:
        if not callable(predictor := draw(drawing)):
            raise ValueError(
                "draw must return a predictor, which is a function from rows of X to predictions, "
                f"got {predictor!r:.80}. Return a function that uses the drawn weights."
            )
        return predictor(features)

    def score(features: Any, rows: Rows) -> NDArray[Any]:
        return scorer(answers(features), rows)

    # Each draw gets rows of its own, so that these are i.i.d. numbers whose mean is q.
    batches = (choosing.integers(n, size=bound.ROWS_PER_DRAW) for _ in range(draws))
    losses = np.fromiter((score(tables.take(X, x), x).mean() for x in batches), float, draws)
    evidence = risk_bound(n, delta).evidence(losses, kl)

    claim = Claim(np.arange(n), evidence["bound"], score)
    checks.try_harder(claim)
    checks.try_alone(claim)
    some = choosing.permutation(n)[:256]
    first, *others = (labels.as_array(answers(tables.take(X, some))).copy() for _ in range(20))
    alike = [_ALL_ALIKE] if all(np.array_equal(first, other) for other in others) else []
    return PosteriorCertificate(
        **evidence,
        kl=kl,
        cautions=(*alike, *checks.cautions, *scorer.cautions()),
        **provenance("certify_posterior", {"loss": scoring.name_of(loss)}, seed, assume),
    )
