import dataclasses
import warnings

import numpy as np
import pytest
from scipy import integrate, stats

from pacbayes_lib.constraints import (
    Diagnostics,
    MixingWarning,
    Network,
    Problem,
    Sampler,
    hmc,
    loss,
    r_hat,
    sample_networks,
    sample_problems,
)
from pacbayes_lib.constraints.hamiltonian import leapfrog
from pacbayes_lib.constraints.network import potential
from pacbayes_lib.meta import sample_tasks

MEAN, COVARIANCE = np.array([[1.0], [-2.0]]), np.array([[1.0, 0.45], [0.45, 0.25]])


def gradient(w):
    return np.linalg.solve(COVARIANCE, w - MEAN).astype(w.dtype)


def energy(w):
    return np.sum((w - MEAN) * gradient(w), axis=0) / 2


# With one long leap the proposals are biased, and only the acceptance step puts that right.
@pytest.mark.parametrize(("leaps", "dtype"), [(12, np.float32), (1, np.float64)])
def test_hmc_finds_the_moments_of_a_gaussian(leaps, dtype):
    sampler = Sampler(chains=1000, draws=40, warmup=300 // leaps + 20, leaps=leaps)
    run = hmc(energy, gradient, np.zeros((2, 1000), dtype), sampler, seed=0)
    w = run.positions.reshape(2, -1)
    assert w.dtype == dtype
    assert w.mean(axis=1) == pytest.approx(MEAN.ravel(), abs=0.08)
    assert np.cov(w) == pytest.approx(COVARIANCE, rel=0.12)
    narrow = np.linalg.eigvalsh(np.cov(w))[0]
    assert narrow == pytest.approx(np.linalg.eigvalsh(COVARIANCE)[0], rel=0.04)
    assert 0.8 < run.acceptance < 0.97 and run.divergences == 0


def test_the_leapfrog_is_reversible_and_of_second_order():
    w, v = np.random.default_rng(0).standard_normal((2, 2, 5))
    errors = []
    for leaps in (100, 200):
        w_end, v_end = leapfrog(gradient, w, v, 1 / leaps, leaps)
        errors.append(energy(w_end) - energy(w) + np.sum(v_end**2 - v**2, axis=0) / 2)
        np.testing.assert_allclose(leapfrog(gradient, w_end, -v_end, 1 / leaps, leaps), [w, -v])
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.05)


def test_divergent_transitions_are_counted_and_rejected():
    start, sampler = np.full((1, 3), 1e-6), Sampler(3, 4, warmup=1)
    run = hmc(lambda w: 5e11 * w[0] ** 2, lambda w: 1e12 * w, start, sampler, seed=0)
    assert (run.divergences, run.acceptance) == (12, 0)
    assert np.all(run.positions == 1e-6)


def test_r_hat_notices_disagreement_drift_and_standstill():
    values = np.random.default_rng(0).standard_normal((20, 500))
    offsets = np.resize([[-1], [1]], (20, 1))
    assert r_hat(values) == pytest.approx(1, abs=0.005)
    assert r_hat(values + offsets) == pytest.approx(2**0.5, abs=0.03)
    assert r_hat(values + np.linspace(-2, 2, 500)) > 1.25
    assert r_hat(offsets + 0 * values) == np.inf


def test_the_network_its_energy_and_its_gradient_are_as_documented():
    rng, network = np.random.default_rng(0), Network(hidden=3, slope=1.7, amplitude=0.8)
    x, y, sigma = rng.uniform(-2, 2, 4), rng.standard_normal(4), np.array([0.3, 0.5, 1, 2])

    def outputs(w):
        a, b, c = w.astype(float).reshape(3, 3, -1, 1)
        return 0.8 / 3**0.5 * np.sum(c * np.tanh(1.7 * (a * x + b)), axis=0)

    def by_hand(w):
        return np.sum(w**2, axis=0) / 2 + np.sum(((outputs(w) - y) / sigma) ** 2, axis=1) / 2

    draws = sample_networks(network=network)
    np.testing.assert_allclose(draws.predict(x), outputs(draws.weights), atol=1e-5)
    w, (fast_energy, fast_gradient) = draws.weights[:, :5], potential(network, x, y, sigma)
    np.testing.assert_allclose(fast_energy(w), by_hand(w), rtol=1e-5)
    slopes = [(by_hand(w + h) - by_hand(w - h)) / 2e-6 for h in 1e-6 * np.eye(9)[..., None]]
    np.testing.assert_allclose(fast_gradient(w), slopes, rtol=1e-4, atol=1e-4)


def test_the_constrained_prior_agrees_with_importance_sampling():
    x, y, grid = [-1, 0.5], [1.0, -0.5], np.linspace(-2, 2, 7)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        drawn = sample_networks(x, y, 0.3).predict(grid)
    base = sample_networks(sampler=Sampler(1000, 100))
    weights = stats.norm.pdf(base.predict(x), y, 0.3).prod(axis=1)
    mean = np.average(base.predict(grid), axis=0, weights=weights)
    variance = np.average((base.predict(grid) - mean) ** 2, axis=0, weights=weights)
    assert drawn.mean(axis=0) == pytest.approx(mean, abs=0.06)
    assert drawn.var(axis=0) == pytest.approx(variance, rel=0.2)


def test_poor_mixing_warns_the_caller():
    with pytest.warns(
        MixingWarning, match="acceptance .* divergent transitions .* R-hat"
    ) as caught:
        draws = sample_networks([0, 1], [1, -1], sampler=Sampler(8, 8, warmup=2, leaps=2))
    assert draws.diagnostics.r_hat > 1.1
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "fault", [{"acceptance": 0.5}, {"divergences": 11}, {"r_hat": 1.11}, {"r_hat": np.nan}]
)
def test_any_one_diagnostic_makes_a_run_poor(fault):
    good = Diagnostics(acceptance=0.9, divergences=10, proposals=1000, r_hat=1.09)
    assert not good.poor and dataclasses.replace(good, **fault).poor


def test_the_loss_is_bounded_and_its_gaussian_mean_is_right():
    assert loss([0, 1e200, -1e200]).tolist() == [0, 1, 1]
    mean = integrate.quad(lambda r: (1 - np.exp(-r * r)) * stats.norm.pdf(r, 0.7, 0.5), -9, 9)[0]
    assert loss(0.7, 0.25) == pytest.approx(mean)


def test_a_problem_has_a_tasks_function_and_its_risks_are_mean_losses():
    problem = Problem(sample_problems(3, seed=4)[2].oracle, noise=0.4)
    x, y = problem.sample(100_000, seed=0)
    assert problem.oracle(x[:9]) == pytest.approx(sample_tasks(3, seed=4).function(x[:9])[2])
    assert problem.risks(np.sin) == pytest.approx(loss(np.sin(x) - y).mean(), abs=0.004)
    np.testing.assert_allclose(problem.sample(5, seed=0), [x[:5], y[:5]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample_networks([0], [0], 0), "sigma must be positive"),
        (lambda: sample_networks([0], [0], [1, 1]), "sigma must be one number"),
        (lambda: sample_networks([0], [0, 1]), "y must have shape"),
        (lambda: sample_networks().predict([2.5]), r"x must lie in \[-2, 2\]"),
        (lambda: sample_networks(sampler=100), "sampler must be a Sampler"),
        (lambda: Sampler(chains=0), "chains must be a positive whole number"),
        (lambda: Sampler(draws=3), "draws must be at least 4"),
        (lambda: Sampler(10**4, 10**4), "fit in memory"),
        (lambda: Sampler(warmup=10**12), r"\(warmup \+ draws\) × leaps must be at most"),
        (lambda: Sampler(leaps=10**12), "leaps must be at most"),
        (lambda: Network(10**12), "hidden must be at most"),
        (lambda: sample_networks(network=Network(10**5)), "hidden × chains × draws must be"),
        (lambda: sample_problems(10**9), "count must be at most"),
        (lambda: Problem(np.sin).sample(10**12, 0), "n must be at most"),
        (lambda: Network(slope=np.nan), "slope must be positive"),
        (lambda: hmc(energy, gradient, np.zeros((2, 3)), Sampler(), 0), "start must have shape"),
        (lambda: hmc(energy, gradient, [[np.nan]], Sampler(1), 0), "start must be finite"),
        (lambda: hmc(gradient, gradient, [[0], [0]], Sampler(1), 0), "one number per chain"),
        (lambda: r_hat(np.zeros(10)), "values must have shape"),
        (lambda: loss(np.nan), "error must be finite"),
        (lambda: loss(0, -1), "variance must be zero or positive"),
        (lambda: Problem(np.sin, noise=-1), "noise must be zero or positive"),
        (lambda: Problem(np.sin).risks(np.sum), "one column for each input"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
