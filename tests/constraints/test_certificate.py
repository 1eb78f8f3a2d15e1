import json
import math
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import stats

import pacbayes_lib as pb
from pacbayes_lib import constraints
from pacbayes_lib.certify import AssumptionError
from pacbayes_lib.constraints import MixingWarning, Network, Problem, Sampler, certify, loss
from pacbayes_lib.constraints.problems import stream
from pacbayes_lib.constraints.strategies import STRATEGIES, PriorSources, place
from pacbayes_lib.explorers import QueriesExplorer

pytestmark = pytest.mark.filterwarnings("ignore::pacbayes_lib.constraints.MixingWarning")

PROBLEM = Problem(lambda x: np.sin(2 * x))
X, Y = PROBLEM.sample(20, seed=0)
HASTY = Sampler(chains=8, draws=4, warmup=4, leaps=4)


def quick(x=X, y=Y, oracle=PROBLEM.oracle, **options):
    return certify(x, y, oracle, **{"sampler": HASTY} | options)


def placed(name, k, x=(), seed=0, radius=None):
    x = np.array(x, float)
    known = PriorSources(x, PROBLEM.oracle(x), PROBLEM.oracle, 0.05, 0.1, radius, Network())
    return place(name, k, known, stream("queries", seed))


def test_the_bound_is_catonis_on_the_risk_set_alone():
    result = quick(queries=[-1, 1], prior_fraction=0.25, beta=1.5, delta=0.05)
    weights = np.exp(-1.5 * loss(result.prior.predict(X[5:]) - Y[5:]).sum(axis=1))
    assert result.n == 15 and result.queries.tolist() == [-1, 1]
    assert result.posterior == pytest.approx(weights / weights.sum())
    wanted = (1 - (0.05 * weights.mean()) ** (1 / 15)) / (1 - np.exp(-1.5))
    assert result.bound == pytest.approx(wanted)


def test_a_large_risk_set_is_scored_in_blocks():
    x, y = PROBLEM.sample(20_000, seed=0)
    tracemalloc.start()
    try:
        result = quick(x, y, network=Network(1), sampler=Sampler(64, 4), beta=1e-3)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    losses = loss(result.prior.predict(x) - y)
    assert peak < losses.nbytes / 5
    assert result.q == pytest.approx(result.posterior @ losses.mean(axis=1), rel=1e-12)


@pytest.mark.parametrize("queries", [{"queries": np.array([-1, 1])}, {"queries": "far", "k": 2}])
def test_the_record_is_json_and_repeats_the_run(queries):
    result = quick(**queries, prior_fraction=0.25, beta=1.5, delta=0.05, seed=np.int64(3))
    record = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert (record["method"], record["version"]) == ("constraints.certify", pb.__version__)
    assert not {"prior", "posterior"} & record.keys()
    settings = dict(record["settings"])
    settings |= {
        "network": Network(**settings["network"]),
        "sampler": Sampler(**settings["sampler"]),
    }
    assert quick(**settings, delta=record["delta"], seed=record["seed"]).to_dict() == record


def test_the_statement_rounds_up_and_reports_poor_mixing():
    result = quick(queries=[-1, 1], delta=0.05)
    text = " ".join(str(result).split())
    assert text.isascii() and text.startswith("With 95% confidence")
    assert f"at most {pb.round_up(result.bound):.4f}." in text and "mixed poorly" in text
    assert "vacuous" not in text and "vacuous" in str(quick(y=Y + 100))
    assert repr(result).startswith(f"Certificate(bound={result.bound}, q=")


def test_a_certificate_that_was_pickled_without_delta_prints():
    result = quick()
    for name in ("delta", "method", "settings", "seed", "version"):
        del vars(result)[name]
    old = pickle.loads(pickle.dumps(result))
    assert old.to_dict()["delta"] is None and str(old).startswith("With 1 - delta confidence")


@pytest.mark.parametrize("name", STRATEGIES)
def test_the_prior_depends_on_the_prior_set_and_not_on_the_risk_set(name):
    other_x, other_y = PROBLEM.sample(20, seed=1)
    first, new_risk_set, new_prior_set = (
        quick(np.where(swap, other_x, X), np.where(swap, other_y, Y), queries=name, k=3, **split)
        for split in [{"prior_fraction": 0.25}]
        for swap in (False, np.arange(20) >= 5, np.arange(20) == 4)
    )
    assert np.array_equal(first.queries, new_risk_set.queries)
    assert np.array_equal(first.prior.weights, new_risk_set.prior.weights)
    assert first.q != new_risk_set.q
    assert not np.array_equal(first.prior.weights, new_prior_set.prior.weights)


@pytest.mark.parametrize("name", ["posterior_variance", "near", "far"])
@pytest.mark.parametrize("fraction", [0, 0.01])
def test_a_strategy_that_looks_at_the_data_needs_a_prior_set(name, fraction):
    with pytest.raises(ValueError, match="looks at the data, so it needs a prior set"):
        quick(queries=name, k=2, prior_fraction=fraction)


def test_ready_made_draws_cannot_be_certified():
    with pytest.raises(ValueError, match="queries must be"):
        quick(queries=constraints.sample_networks(X, Y, sampler=HASTY))


def test_one_seed_for_everything_does_not_put_the_queries_on_the_sample():
    assert not np.isin(quick(queries="uniform", k=20, seed=0).queries, X).any()


def failures(problem, n, trials, options):
    count = 0
    for seed in range(trials):
        x, y = problem.sample(n, seed)
        result = quick(x, y, problem.oracle, seed=seed, **options(x))
        count += result.posterior @ problem.risks(result.prior.predict) > result.bound
    return count


@pytest.mark.parametrize(("name", "fraction"), [("uniform", 0), ("near", 0.3)])
def test_coverage_holds_with_chains_that_have_not_mixed(name, fraction):
    options = {"queries": name, "k": 4, "prior_fraction": fraction, "delta": 0.3, "beta": 1}
    assert failures(PROBLEM, 10, 150, lambda x: options) <= 0.3 * 150
    with pytest.warns(MixingWarning) as caught:
        quick(**options)
    assert caught[0].filename == __file__


def test_queries_placed_by_hand_on_the_sample_are_caught_under_covering():
    rough = Problem(lambda x: np.sin(8 * x))
    options = {"network": Network(slope=4), "sampler": Sampler(8, 8, 20, 20), "sigma": 0.1}
    assert failures(rough, 12, 20, lambda x: options | {"queries": x}) >= 10
    legal = options | {"queries": "near", "k": 12, "prior_fraction": 0.5}
    assert failures(rough, 12, 20, lambda x: legal) <= 2


def test_good_queries_tighten_the_bound_and_a_wrong_expert_loosens_it():
    even = np.arange(8) / 2 - 1.75
    none, honest = certify(X, Y, PROBLEM.oracle), certify(X, Y, PROBLEM.oracle, even)
    misled = certify(X, Y, np.cos, even)
    assert honest.bound < none.bound / 2 and honest.prior.diagnostics.r_hat < 1.2
    assert misled.bound > misled.posterior @ PROBLEM.risks(misled.prior.predict) > honest.bound


@pytest.mark.parametrize("name", STRATEGIES)
@pytest.mark.parametrize("k", [0, 1, 3])
def test_every_strategy_places_k_different_queries_in_range(name, k):
    queries = placed(name, k, x=[0.02])
    assert np.unique(queries).size == k and np.all(abs(queries) <= 2)


def test_copied_points_are_refused_and_inputs_that_recur_with_new_noise_are_not():
    copied = {"x": np.tile(X, 2), "y": np.tile(Y, 2)}
    with pytest.raises(AssumptionError, match=r'repeat an earlier one.*assume="repeats"'):
        quick(**copied)
    assert quick(**copied, assume="repeats").assume == ("repeats",)
    assert quick(x=np.rint(X)).ledger == {"the one bound": 0.1}


def test_a_sorted_sample_with_a_split_is_refused():
    with pytest.raises(AssumptionError, match="x is sorted"):
        certify(np.sort(X), Y[X.argsort()], PROBLEM.oracle, prior_fraction=0.1)


def test_a_poisson_disc_is_uniform_given_its_gaps_and_can_be_filled():
    darts = np.sort(np.random.default_rng(0).uniform(-2, 2, (20_000, 3)))
    darts = darts[np.diff(darts).min(axis=1) >= 1]
    ours = np.array([placed("poisson_disc", 3, seed=seed) for seed in range(1000)])
    assert np.diff(ours).min() >= 1
    assert stats.ks_2samp(ours, darts).pvalue.min() > 0.001
    assert placed("poisson_disc", 11, radius=0.4) == pytest.approx(np.linspace(-2, 2, 11))


def test_the_weighted_strategies_go_where_they_say():
    def mean_place(name, seeds):
        known = np.linspace(-2, -0.5, 6)
        return np.mean([placed(name, 3, known, seed) for seed in range(seeds)])

    assert mean_place("near", 30) < -0.7
    assert mean_place("far", 30) > 0.7
    assert mean_place("posterior_variance", 6) > 0.7


def test_prior_variance_avoids_the_queries_that_it_has_already_made():
    def gaps(name):
        return [np.diff(np.sort(placed(name, 4, seed=seed))).min() for seed in range(10)]

    assert np.mean(gaps("prior_variance")) > 0.4  # Uniform queries average 4/15.


def test_the_explorers_divergence_is_that_between_two_gaussians():
    explorer = QueriesExplorer(n=3)
    rows = slice(100, 103)
    (m0, s0), (m, s) = ((a[rows], b[rows, rows]) for a, b in explorer._assess((-1.0, 0.5))[:2])
    ratio, shift = np.linalg.solve(s0, s), (m - m0) @ np.linalg.solve(s0, m - m0)
    wanted = (np.trace(ratio) - 3 + shift - np.linalg.slogdet(ratio)[1]) / 2
    assert explorer.readouts()["kl"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"oracle": math.sin, "queries": [0, 1]}, "pass np.vectorize"),
        ({"oracle": lambda x: 1 if x > 0 else 0, "queries": [0, 1]}, "^oracle .*pass np.vectorize"),
        ({"network": Network(10**5), "sampler": Sampler()}, "hidden × chains × draws must be"),
        ({"queries": "poisson_disc", "k": 10, "radius": 0.5}, "room for 9 queries"),
        ({"queries": "poisson_disc", "k": 2, "radius": 0}, "radius must be positive"),
        ({"queries": "uniform", "k": 2, "radius": 1}, "radius is only for"),
        ({"sigma": 0}, "sigma must be positive"),
        ({"sigma": -1}, "sigma must be positive"),
        ({"sigma": np.nan}, "sigma must be positive"),
        ({"sigma": 1e-30}, "sigma must lie in"),
        ({"noise": np.inf}, "noise must lie in"),
        ({"queries": "best", "k": 2}, "queries must be one of even, uniform, "),
        ({"queries": "uniform"}, "k must say how many"),
        ({"queries": "uniform", "k": 2.5}, "k must be a whole number from 0 to 100"),
        ({"queries": "uniform", "k": -1}, "k must be a whole number"),
        ({"queries": [0], "k": 1}, "k goes with the name of a strategy"),
        ({"queries": [0, 3]}, r"queries must lie in \[-2, 2\], got queries\[1\] = 3"),
        ({"queries": [np.nan]}, "queries must lie in"),
        ({"queries": 4}, "queries must be a list"),
        ({"x": X[:, None]}, "x must be a list"),
        ({"x": 3 * X}, "x must lie in"),
        ({"x": [], "y": []}, "x must be a non-empty list"),
        ({"y": Y[1:]}, "y must have shape"),
        ({"y": Y * np.nan}, "y must be finite"),
        ({"oracle": Y}, "oracle must be a function"),
        ({"oracle": lambda x: x * np.nan, "queries": [0]}, r"oracle\(x\) must be finite"),
        ({"oracle": np.sum, "queries": [0, 1]}, r"oracle\(x\) must have shape"),
        ({"prior_fraction": 1}, "leaves no risk set"),
        ({"beta": [1, 2]}, "beta must be a single number"),
        ({"delta": 1}, "delta must lie strictly between"),
        ({"seed": -1}, "seed must be"),
        ({"network": 20}, "network must be a Network"),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(ValueError, match=message):
        quick(**options)


def test_extreme_but_legal_input_gives_a_bound():
    result = quick(oracle=lambda x: 1e6 + 0 * x, queries="prior_variance", k=2, sigma=1e-6)
    assert 0 < result.bound <= 1 and result.prior.diagnostics.poor
