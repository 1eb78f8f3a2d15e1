import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import pacbayes_lib as pb
from pacbayes_lib import finite
from pacbayes_lib.certify import AssumptionError
from pacbayes_lib.pool import Pool
from pacbayes_lib.stored import DATA, load_run
from pacbayes_lib.tasks import Tasks, evaluate, sample_functions, sample_tasks, sign
from tools.runs import pool as command

POOL = Pool(300, seed=3)
MIDPOINTS = np.linspace(-2, 2, 4001)[1::2]
CELLS = POOL.labels(MIDPOINTS)
BETAS = [0.5, 4, np.inf]


def noisy_tasks(n):
    """Half have flipped labels, so that often no hypothesis fits the first points."""
    tasks = sample_tasks(8, n, seed=5)
    flip = np.random.default_rng(0).random(tasks.y.shape) < 0.15 * (np.arange(8) % 2)[:, None]
    return Tasks(tasks.x, np.where(flip, -tasks.y, tasks.y), tasks.coefficients)


def by_brute_force(tasks, size):
    for x, y, truth in zip(tasks.x, tasks.y, tasks.labels(MIDPOINTS), strict=True):
        labels = POOL.labels(x)
        early = (labels != y)[:, :size].sum(axis=1)
        yield labels[:, size:], y[size:], truth, early == early.min()


def test_hypotheses_are_the_signs_of_the_pool_stream_at_the_midpoints():
    wanted = sign(evaluate(sample_functions(300, 3, "pool"), MIDPOINTS))
    assert sorted(CELLS.tolist()) == sorted(wanted.tolist())
    for shift in (-0.00099, 0.00099):
        assert np.array_equal(POOL.labels(MIDPOINTS + shift), CELLS)
    assert np.array_equal(POOL.labels([-2, 2]), CELLS[:, [0, -1]])


@pytest.mark.parametrize(("n", "size"), [(1, 0), (30, 0), (30, 7), (30, 29), (64, 40), (64, 63)])
def test_bounds_and_risks_agree_with_brute_force(n, size):
    tasks = noisy_tasks(n)
    catoni, tail = POOL.sweep(tasks, BETAS, 0.05)
    vote, gibbs = POOL.vote(tasks, size, 0.05), [POOL.gibbs(tasks, size, b, 0.05) for b in BETAS]
    for t, (labels, y, truth, minimisers) in enumerate(by_brute_force(tasks, size)):
        prior, risks = minimisers / minimisers.sum(), (labels != y).mean(axis=1)
        for b, beta in enumerate(BETAS):
            posterior = finite.gibbs_posterior(risks, prior, y.size, beta)
            q, kl = finite.gibbs_risk(posterior, risks), finite.kl_divergence(posterior, prior)
            bound = pb.catoni_bound(q, kl, y.size, 0.05, beta)
            assert [catoni[t, size, b], gibbs[b].bounds[t]] == pytest.approx([bound] * 2, rel=1e-12)
            assert gibbs[b].risks[t] == pytest.approx(posterior @ (truth != CELLS).mean(axis=1))
        errors = np.sum((labels[minimisers].sum(axis=0) >= 0) != (y > 0))
        bound = pb.binomial_tail_bound(errors, y.size, 0.05)
        assert [tail[t, size], vote.bounds[t]] == pytest.approx([bound] * 2, rel=1e-12)
        assert vote.risks[t] == np.mean((CELLS[minimisers].sum(axis=0) >= 0) != (truth > 0))


def test_the_reweighted_vote_descends_the_expected_bound():
    tasks, k, gains = sample_tasks(12, 30, seed=1), np.arange(25), []
    tail = pb.binomial_tail_bound(k, 24, 0.1)
    run = POOL.vote(tasks, 6, reweight=True)
    for t, (_, _, truth, minimisers) in enumerate(by_brute_force(tasks, 6)):
        members, weights, path = CELLS[minimisers], np.ones(minimisers.sum()), []
        for _ in range(51):
            positive = weights @ members >= 0
            risks = ((members > 0) != positive).mean(axis=1)[:, None]
            path.append(np.mean(stats.binom.pmf(k, 24, risks) @ tail))
            weights = stats.binom.pmf(k[:-1], 23, risks) @ np.diff(tail)
        assert np.all(np.diff(path) < 1e-15)
        assert run.risks[t] == np.mean(positive != (truth > 0))
        gains.append(path[0] - path[-1])
    assert max(gains) > 1e-4


@pytest.mark.parametrize("reweight", [False, True])
def test_the_classifier_never_sees_the_test_labels(reweight):
    tasks = sample_tasks(20, 30, seed=2)
    flipped = Tasks(tasks.x, np.where(np.arange(30) < 9, tasks.y, -tasks.y), tasks.coefficients)
    honest, opposite = (POOL.vote(t, 9, reweight=reweight) for t in (tasks, flipped))
    assert np.array_equal(honest.risks, opposite.risks)
    assert opposite.bounds.mean() > honest.bounds.mean() + 0.3


def test_both_certificates_cover():
    tasks = sample_tasks(600, 30, seed=4)
    assert POOL.gibbs(tasks, 8, 3).failure_rate <= 0.1
    assert 0 < POOL.vote(tasks, 12, reweight=True).failure_rate <= 0.1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: Pool(0), "size must be a positive whole number"),
        (lambda _: Pool(10**9), "size must be at most"),
        (lambda _: POOL.labels([2.5]), r"x must lie in \[-2, 2\]"),
        (lambda t: POOL.labels(t.x), "x must be a non-empty list"),
        (lambda t: POOL.vote(t.x, 3), "tasks must come from sample_tasks"),
        (lambda t: POOL.vote(t, 30), "training_size must be a whole number from 0 to 29"),
        (lambda t: POOL.gibbs(t, 0.4, 5), "prior_size must be a whole number"),
        (lambda t: POOL.gibbs(t, 4, 0), "beta must be positive"),
        (lambda t: POOL.sweep(t, [1], delta=1), "delta must lie strictly"),
        (lambda _: POOL.sweep(sample_tasks(1, 65), [1]), "at most 64 points"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call(sample_tasks(2, 30))


def test_copied_or_sorted_points_are_refused():
    tasks = sample_tasks(2, 30)
    for x, message in [(np.tile(tasks.x[:, :10], 3), "repeat"), (np.sort(tasks.x), "sorted")]:
        for method, argument in [(POOL.vote, 12), (POOL.sweep, [2])]:
            with pytest.raises(AssumptionError, match=message):
                method(Tasks(x, tasks.labels(x), tasks.coefficients), argument)


def test_short_samples_that_are_in_order_by_chance_are_not_refused():
    for n in (3, 6, 9, 12):
        assert len(Pool(2).vote(sample_tasks(5000, n), 2).bounds) == 5000


def test_the_stored_run_is_of_the_current_code_and_configuration():
    run = load_run("pool")
    assert (DATA / "pool.json").stat().st_size < 150_000
    assert run["config"].items() >= command.SHARED.items()
    assert run["config"]["pool_sizes"] == command.POOL_SIZES
    seeds, race = run["config"]["seeds"], run["results"]["30"]["400"]
    assert seeds["selection"] != seeds["fresh"]
    tasks = sample_tasks(command.FRESH_TASKS, 30, seeds["fresh"])
    again = Pool(400, seeds["pool"]).vote(tasks, race["fresh"]["vote"]["size"])
    assert again.bounds.mean() == pytest.approx(race["fresh"]["vote"]["bound"][0])


def test_regeneration_selects_then_reports_and_resumes(tmp_path, monkeypatch):
    options = {"output": tmp_path / "run.json", "cache": tmp_path / "cache", "pool_sizes": [200]}
    options |= {"selection_tasks": 6, "fresh_tasks": 9, "executor": ThreadPoolExecutor(1)}
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(command, "write_run", lambda *_: 1 / 0)
        command.regenerate(**options)
    lost, kept = options["cache"].iterdir()
    lost.unlink()
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"seconds": -1}))

    command.regenerate(**options)
    results = load_run(options["output"])["results"]
    assert sum(races["200"]["seconds"] == -1 for races in results.values()) == 1
    assert not any(options["cache"].iterdir())

    race, seeds = results["30"]["200"], command.SHARED["seeds"]
    pool, size, beta = Pool(200, seeds["pool"]), race["fresh"]["gibbs"]["size"], race["beta"]
    chosen, fresh = (
        pool.gibbs(sample_tasks(count, 30, seeds[name]), size, beta).bounds.mean()
        for count, name in [(6, "selection"), (9, "fresh")]
    )
    assert 0 <= np.min(race["selection"]["catoni"]) - chosen < 1e-5
    assert race["fresh"]["gibbs"]["bound"][0] == pytest.approx(fresh)
