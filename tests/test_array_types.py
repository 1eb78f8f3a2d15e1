"""A masked element is refused, and a tensor that requires grad gives the result of its values."""

import numpy as np
import pytest
import torch

import pacbayes_lib as pb
from pacbayes_lib import comparators, constraints, differentiable, finite
from tests.bounds.test_arguments import arguments

pytestmark = pytest.mark.filterwarnings("ignore::pacbayes_lib.constraints.MixingWarning")

MASSES, RISKS, X, Y = [0.25, 0.75], [0.1, 0.3], [0.2, 0.9, 0.4], [1, -1, 1]
ATOMS = {"atoms": [(0.02, 1), (0.05, 2)], "n": 5, "delta": 0.1, "weights": MASSES}
GAUSSIAN = {"mean": [1, 0], "covariance": np.eye(2)}
SAMPLER = constraints.Sampler(2, 4, 1, 1)
THRESHOLDS = finite.ThresholdProblem(2)


def square(q, p):
    return (p - q) ** 2


def coverage(posteriors, bounds, n, trials):
    return finite.simulate_coverage(THRESHOLDS, lambda _: (posteriors, bounds), n, trials, 0).risks


def fit(family, **given):
    return comparators.fit_comparator(**given, family=family, progress=False)


def fitted(family):
    return lambda q, p: fit(family, **ATOMS, steps=1, width=2).comparator(q, p)


def certify(oracle, **given):
    return constraints.certify(oracle=lambda x: oracle, sampler=SAMPLER, **given).to_dict()


def hmc(start, energy, gradient):
    return constraints.hmc(lambda w: energy, lambda w: gradient, start, SAMPLER, 0).positions


#: Each function, with good values for the arguments that are numbers.
CALLS = {
    name: (getattr(pb, name), arguments(name) | extra)
    for name in pb.__all__
    for extra in [{"weights": MASSES} if name == "catoni_grid_bound" else {}]
} | {
    "gibbs_posterior": (
        finite.gibbs_posterior, {"empirical_risks": RISKS, "prior": MASSES, "n": 5, "beta": 1}
    ),
    "gibbs_risk": (finite.gibbs_risk, {"posterior": MASSES, "risks": RISKS}),
    "kl_divergence": (finite.kl_divergence, {"posterior": MASSES, "prior": [0.5, 0.5]}),
    "exact_coverage": (finite.exact_coverage, {"bounds": RISKS, "risk": 0.2}),
    "ThresholdProblem": (
        lambda n, **given: finite.ThresholdProblem(**given).sample(n, 0),
        {"size": 3, "target": 0.3, "noise": 0.1, "n": 4},
    ),
    "empirical_risks": (THRESHOLDS.empirical_risks, {"x": X, "y": Y}),
    "IndependentProblem": (
        lambda true_risks, **given: finite.IndependentProblem(true_risks).simulate(**given, seed=0),
        {"true_risks": RISKS, "n": 5, "trials": 2},
    ),
    "simulate_coverage": (coverage, {"posteriors": [MASSES], "bounds": [1], "n": 5, "trials": 1}),
    "fit_comparator": (
        lambda **given: fit("planes", **given).bounds, ATOMS | {"steps": 1, "width": 2}
    ),
    "fitted planes": (fitted("planes"), {"q": RISKS, "p": MASSES}),
    "fitted network": (fitted("network"), {"q": RISKS, "p": MASSES}),
    "two_atom_lower_bound": (comparators.two_atom_lower_bound, ATOMS | {"witnesses": 1}),
    "certify": (
        certify,
        {"x": X, "y": Y, "oracle": [0, 1], "queries": [0, 1], "prior_fraction": 0.3, "beta": 1,
         "delta": 0.1, "sigma": 0.1, "noise": 0.1},
    ),
    "certify by a strategy": (
        lambda **given: certify([0, 1], x=X, y=Y, queries="poisson_disc", **given),
        {"k": 2, "radius": 1},
    ),
    "sample_networks": (
        lambda **given: constraints.sample_networks(**given, sampler=SAMPLER).weights,
        {"x": X, "y": Y, "sigma": X},
    ),
    "predict": (lambda x: constraints.sample_networks(sampler=SAMPLER).predict(x), {"x": X}),
    "hmc": (hmc, {"start": [RISKS], "energy": [0, 0], "gradient": [[0, 0]]}),
    "loss": (constraints.loss, {"error": X, "variance": 1}),
    "r_hat": (constraints.r_hat, {"values": [X + Y]}),
    "Network": (constraints.Network, {"hidden": 2, "slope": 1, "amplitude": 1}),
    "Sampler": (constraints.Sampler, {"chains": 2, "draws": 4, "warmup": 1, "leaps": 1}),
    "Problem": (
        lambda noise, n: constraints.Problem(np.sin, noise).sample(n, 0), {"noise": 0.1, "n": 3}
    ),
    "risks": (
        lambda predict: constraints.Problem(np.sin).risks(lambda x: predict),
        {"predict": np.ones(100)},
    ),
    "sample_problems": (lambda count: len(constraints.sample_problems(count)), {"count": 1}),
    "differentiable.maurer_bound": (
        differentiable.maurer_bound, {"q": RISKS, "kl": 1.0, "n": 30, "delta": 0.1}
    ),
    "differentiable.kl_inverse": (differentiable.kl_inverse, {"q": RISKS, "c": 0.1}),
    "comparator_inverse": (
        differentiable.comparator_inverse, {"comparator": square, "q": RISKS, "level": 0.1}
    ),
    "gaussian_gibbs_risk": (
        differentiable.gaussian_gibbs_risk, GAUSSIAN | {"features": [RISKS], "y": [1]}
    ),
    "gaussian_kl": (
        differentiable.gaussian_kl,
        GAUSSIAN | {"prior_mean": [0, 0], "prior_covariance": np.eye(2)},
    ),
}  # fmt: skip
each_call = pytest.mark.parametrize(("function", "good"), CALLS.values(), ids=CALLS)


def numbers(given):
    return {name: np.array(x, float) for name, x in given.items() if not callable(x)}


def tracked(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


@each_call
def test_a_masked_element_is_refused(function, good):
    for name, x in numbers(good).items():
        masked = np.ma.array(x, mask=np.arange(x.size) == x.size - 1)
        with pytest.raises(ValueError, match=rf"^{name}\S* has masked elements"):
            function(**good | {name: masked})


@each_call
def test_tensors_that_require_grad_give_the_result_of_their_values(function, good):
    result = function(**good | {name: tracked(x) for name, x in numbers(good).items()})
    if isinstance(result, torch.Tensor):
        assert result.requires_grad and torch.equal(result, function(**good))
    else:
        np.testing.assert_equal(result, function(**good))


@pytest.mark.parametrize("name", [name for name in CALLS if "gaussian" in name])
def test_the_gaussian_functions_work_in_inference_mode_and_on_its_tensors(name):
    function, good = CALLS[name]
    with torch.inference_mode():
        tensors = {name: torch.tensor(x) for name, x in numbers(good).items()}
        inside = function(**tensors)
    assert function(**tensors | {"mean": tracked(good["mean"])}) == inside == function(**good)


def test_a_comparator_may_not_return_masked_values():
    with pytest.raises(ValueError, match="comparator is nan"):
        pb.log_moment(lambda q, p: np.ma.masked_greater(square(q, p), 0.5), 5)


def test_a_comparator_may_return_a_tensor_that_requires_grad():
    scale = tracked(1.0)
    moment = pb.log_moment(lambda q, p: scale * torch.as_tensor(square(q, p)), 5)
    assert moment == pb.log_moment(square, 5)


def test_a_comparator_of_single_numbers_is_trusted_only_to_the_precision_of_its_type():
    moment = pb.log_moment(lambda q, p: np.float32(square(float(q), float(p))), 5)
    assert 1e-6 < moment - pb.log_moment(square, 5) < 1e-4
