"""`certify_posterior` on thresholds, whose true Gibbs risk is known, and bad input."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse, stats

import pacbayes_lib as pb
from pacbayes_lib import finite
from pacbayes_lib.certify import certify_posterior

PROBLEM = finite.ThresholdProblem()
PRIOR = np.full(101, 1 / 101)
X, Y = PROBLEM.sample(300, seed=0)


def gibbs(x, y):
    """The Gibbs posterior, its KL, and a function that draws from it."""
    posterior = finite.gibbs_posterior(PROBLEM.empirical_risks(x, y), PRIOR, len(x), 0.5)

    def draw(rng):
        threshold = rng.choice(PROBLEM.thresholds, p=posterior)
        return lambda batch: np.where(np.ravel(batch) >= threshold, 1, -1)

    return posterior, finite.kl_divergence(posterior, PRIOR), draw


POSTERIOR, KL, DRAW = gibbs(X, Y)


def test_the_bound_follows_from_the_draws_and_the_kl():
    means = []

    def loss(y_true, y_pred):
        means.append(np.mean(y_true != y_pred))
        return y_true != y_pred

    c = certify_posterior(DRAW, X, Y, KL, 0.1, 500, loss)
    q = pb.empirical_bernstein_bound(np.mean(means[:500]), np.var(means[:500], ddof=1), 500, 0.01)
    assert q <= c.q < q + 1e-7 and (c.n, c.kl, c.draws, c.cautions) == (300, KL, 500, ())
    assert pb.maurer_bound(c.q, KL, 300, 0.09) <= c.bound < pb.maurer_bound(q, KL, 300, 0.09) + 1e-6
    assert c.ledger == pytest.approx({"the draws": 0.01, "Maurer's bound": 0.09})
    assert c.q_estimate == pytest.approx(POSTERIOR @ PROBLEM.empirical_risks(X, Y), abs=0.01)


@pytest.mark.slow
def test_the_bound_covers_the_true_gibbs_risk():
    gaps = []
    for seed in range(40):
        x, y = PROBLEM.sample(400, seed)
        posterior, kl, draw = gibbs(x, y)
        c = certify_posterior(draw, x, y, kl, 0.2, 400, seed=seed)
        gaps.append(c.bound - posterior @ PROBLEM.true_risks)
    assert np.mean(np.less(gaps, 0)) <= 0.2 and np.median(gaps) < 0.15


@pytest.mark.slow
def test_the_monte_carlo_error_is_counted():
    """One draw in ten is always wrong. A few draws often miss those, and the rows are many."""
    x, trials, delta = np.random.default_rng(0).random(20_000), 40, 0.1

    def draw(rng):
        wrong = rng.random() < 0.1
        return lambda batch: (batch > 0.5) ^ wrong

    runs = [certify_posterior(draw, x, x > 0.5, 0, delta, 60, seed=k) for k in range(trials)]
    uncounted = [pb.maurer_bound(c.q_estimate, 0, c.n, delta) for c in runs]
    assert all(c.bound >= 0.1 for c in runs)
    assert np.sum(np.less(uncounted, 0.1)) > stats.binom.ppf(0.99, trials, delta)


@pytest.mark.parametrize(
    ("form", "back"),
    [
        (np.ndarray.tolist, np.array),
        (lambda x: pd.DataFrame({"x": x}), lambda table: table["x"]),
        (torch.tensor, torch.Tensor.numpy),
        (lambda x: sparse.coo_matrix(x[:, None]), lambda matrix: matrix.toarray()),
    ],
)
def test_a_predictor_gets_rows_in_the_form_of_x(form, back):
    def draw(rng):
        predictor = DRAW(rng)
        return lambda batch: predictor(back(batch))

    kl = torch.tensor(KL, dtype=torch.float64, requires_grad=True)
    ours, plain = (
        certify_posterior(draw, form(X), Y, kl, draws=50),
        certify_posterior(DRAW, X, Y, KL, draws=50),
    )
    assert ours.to_dict() == plain.to_dict()


def test_a_seed_fixes_the_result_and_an_infinite_kl_gives_one():
    a, b, c = (certify_posterior(DRAW, X, Y, KL, draws=50, seed=k).bound for k in (0, 0, 1))
    assert a == b != c and certify_posterior(DRAW, X, Y, np.inf, draws=50).bound == 1


def test_the_statement_says_whose_the_kl_is_and_notes_draws_that_are_all_alike():
    c = certify_posterior(lambda _: DRAW(np.random.default_rng(0)), X, Y, 2, draws=50)
    text = " ".join(str(c).split())
    assert "KL = 2.00. That is your figure" in text and "gave the same answers" in text
    assert text.isascii() and json.loads(json.dumps(c.to_dict()))["method"] == "certify_posterior"


def returning(predictor):
    return {"draw": lambda rng: predictor}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        *(({"kl": x}, "^kl must") for x in (-0.1, np.nan, "3", None, [1, 2])),
        *(({"draws": x}, "^draws must") for x in (0, 1, 2.5, 10**8)),
        ({"delta": 1}, "^delta"),
        ({"draw": np.ones(3)}, "^draw must be a function"),
        (returning(np.ones(3)), "^draw must return a predictor"),
        (returning(lambda x: np.ones(3)), r"^the draw's .* for 32 rows have shape \(3,\)"),
        (returning(lambda x: 1), r"^the draw's .* have shape \(\)"),
        (returning(lambda x: np.ones((len(x), 2))), "^the draw's .* scores or probabilities"),
        (returning(lambda x: x), "^the draw's .* not of the same kind"),
        (returning(lambda x: x * np.nan), r"^the draw's .* for row \d+ is missing"),
        ({"loss": lambda y, z: abs(y - z)}, r"lie in \[0, 1\], but is 2 for row \d+"),
        ({"y": Y[1:]}, "300 rows.* and 299 labels"),
        ({"y": X}, "y is real-valued.*pass a loss"),
        ({"X": X[:9], "y": Y[:9]}, "at least 10 rows"),
        ({"X": np.tile(X, 2), "y": np.tile(Y, 2)}, "sets of exactly 2 equal rows"),
    ],
)
def test_bad_input_names_the_row_or_the_argument(change, message):
    with pytest.raises(ValueError, match=message):
        certify_posterior(**{"draw": DRAW, "X": X, "y": Y, "kl": KL, "draws": 50} | change)
