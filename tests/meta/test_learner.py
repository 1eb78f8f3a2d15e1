import json

import numpy as np
import pytest
import torch

import pacbayes_lib as pb
from pacbayes_lib import meta
from pacbayes_lib.certify import AssumptionError
from pacbayes_lib.meta.learner import PRETRAINED
from pacbayes_lib.tasks import GRID

TASKS = meta.sample_tasks(64, 30, seed=5)
PAC_BAYES = ["catoni", "pac_bayes_kl", "conjectured", "convex"]


def test_each_reported_bound_is_the_librarys_own(trained):
    def certify(objective, delta=None):
        c = trained(objective).certify(TASKS.x, TASKS.y, delta)
        assert (c.n, c.delta, c.proved) == (18, delta or 0.1, objective != "conjectured")
        return c, (c.q, c.kl, 18, c.delta)

    c, arguments = certify("catoni", 0.01)
    assert np.array_equal(c.bound, pb.catoni_bound(*arguments, trained().beta))
    c, arguments = certify("pac_bayes_kl")
    assert np.array_equal(c.bound, pb.pac_bayes_kl_bound(*arguments))
    c, arguments = certify("conjectured")
    assert np.array_equal(c.bound, pb.conjectured_kl_bound(*arguments))
    assert "not certificates" in repr(c)
    c, arguments = certify("convex")
    assert (c.bound > pb.conjectured_kl_bound(*arguments)).all() and c.bound.mean() < 0.7
    c, _ = certify("binomial")
    assert np.array_equal(c.bound, pb.binomial_tail_bound(np.round(18 * c.q), 18, 0.1))
    same, _ = certify("chernoff")
    assert np.array_equal(same.bound, pb.chernoff_bound(c.q, 18, 0.1))


@pytest.mark.parametrize("objective", PAC_BAYES)
def test_training_minimises_the_bound_that_is_reported(trained, objective):
    learner = trained(objective)
    estimate = learner._model(torch.tensor(TASKS.x), torch.tensor(TASKS.y)).clamp(max=1).numpy()
    tolerance = 5e-3 if objective == "convex" else 1e-7
    assert estimate == pytest.approx(learner.certify(TASKS.x, TASKS.y).bound, abs=tolerance)


@pytest.mark.parametrize(
    ("objective", "refine"), [("catoni", 0), ("catoni", 10), ("convex", 3), ("binomial", 0)]
)
def test_the_predictor_is_the_one_that_was_certified(trained, objective, refine):
    learner = trained(objective)
    c = learner.evaluate(TASKS, refine=refine)
    on_risk_set = learner.predict(TASKS.x, TASKS.y, TASKS.x[:, 12:], refine=refine)
    q = np.abs(on_risk_set - (TASKS.y[:, 12:] > 0)).mean(1)
    assert (q <= c.q).all() and q == pytest.approx(c.q, abs=2e-9)
    everywhere = learner.predict(TASKS.x, TASKS.y, GRID, refine=refine)
    wrong = np.where(TASKS.labels(GRID) > 0, 1 - everywhere, everywhere)
    assert c.true_risk == pytest.approx(wrong.mean(1))


@pytest.mark.parametrize("model", ["cnn", "mlp"])
@pytest.mark.parametrize("fraction", [0, 0.4])
@pytest.mark.parametrize("objective", ["catoni", "binomial"])
def test_prior_features_and_classifier_ignore_the_risk_set(trained, objective, fraction, model):
    learner, other = trained(objective, fraction, model), meta.sample_tasks(64, 30, seed=6)
    in_prior_set = np.arange(30) < learner.n_prior

    def everything(x, y):
        tensors = torch.tensor(x), torch.tensor(y)
        prior = learner._model.propose(*tensors).prior if objective == "catoni" else ()
        features = learner._model.process.features(torch.tensor(GRID))
        return [learner.predict_prior(x, y, GRID), features, *prior]

    x, y = np.where(in_prior_set, TASKS.x, other.x), np.where(in_prior_set, TASKS.y, other.y)
    before = everything(TASKS.x, TASKS.y)
    assert all(map(np.array_equal, before, everything(x, y)))
    assert np.array_equal(before[0], everything(other.x, other.y)[0]) == (fraction == 0)
    unmoved = np.array_equal(learner.predict(x, y, GRID), learner.predict(TASKS.x, TASKS.y, GRID))
    assert unmoved == (objective == "binomial")


@pytest.mark.parametrize("fraction", [0, 0.4])
def test_a_task_is_certified_alike_alone_and_in_a_batch(trained, fraction):
    learner = trained("catoni", fraction)
    together, alone = (learner.evaluate(tasks, refine=5) for tasks in (TASKS, TASKS[7]))
    assert alone.bound[0] == pytest.approx(together.bound[7], abs=1e-9)


@pytest.mark.parametrize("objective", PAC_BAYES[:2])
def test_refinement_never_loosens_a_bound_and_tightens_the_mean(trained, objective):
    before, after = (trained(objective).evaluate(TASKS, refine=k).bound for k in (0, 30))
    assert (after <= before + 1e-12).all() and after.mean() < before.mean() - 0.005


@pytest.mark.parametrize(
    ("objective", "refine"),
    [("catoni", 20), ("pac_bayes_kl", 0), ("convex", 0), ("binomial", 0), ("chernoff", 0)],
)
def test_valid_bounds_cover_the_true_risk_of_fresh_tasks(trained, objective, refine):
    c = trained(objective).evaluate(meta.sample_tasks(400, 30, seed=7), refine=refine)
    assert np.mean(c.true_risk > c.bound) <= 0.1 and c.bound.mean() < 0.7


@pytest.mark.parametrize("key", PRETRAINED)
def test_pretrained_learners_cover_and_keep_their_bounds(key):
    learner = meta.load_pretrained(*key)
    assert (learner.objective, learner.n, learner.prior_fraction) == key
    c = learner.evaluate(meta.sample_tasks(512, learner.n, seed=7))
    assert np.mean(c.true_risk > c.bound) <= 0.1
    assert c.bound.mean() < {30: 0.24, 60: 0.135}[learner.n]


def test_a_risk_set_that_repeats_the_prior_set_is_caught_under_covering():
    tasks = meta.sample_tasks(1000, 30, seed=7)
    again = np.arange(30) % 6
    leaky = meta.Tasks(tasks.x[:, again], tasks.y[:, again], tasks.coefficients)
    with pytest.raises(AssumptionError, match="24 of the 30 points"):
        meta.load_pretrained("binomial").evaluate(leaky)
    c = meta.load_pretrained("binomial").evaluate(leaky, assume="repeats")
    assert c.to_dict()["assume"] == ["repeats"] and 'assume="repeats"' in str(c)
    assert np.mean(c.true_risk > c.bound) > 0.3


def test_random_labels_are_not_certified_below_one_half():
    tasks = meta.sample_tasks(200, 30, seed=8)
    y = np.random.default_rng(0).choice([-1, 1], tasks.y.shape)
    assert np.mean(meta.load_pretrained().certify(tasks.x, y, refine=20).bound < 0.5) <= 0.1


def test_lists_views_and_degenerate_data_are_taken_and_left_unchanged(trained):
    x, y = TASKS.x[::-1], TASKS.y[::-1]
    kept = x.copy()
    bound = trained().certify(x, y).bound
    assert np.array_equal(trained().certify(x.tolist(), y.astype(int).tolist()).bound, bound)
    assert np.array_equal(x, kept)
    assert (
        0 < trained().certify(np.full((1, 30), 2), y[:1], refine=5, assume="repeats").bound[0] <= 1
    )


def changed(array, value):
    array = array.copy()
    array[1, 2] = value
    return array


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"x": TASKS.x[0], "y": TASKS.y[0]},
            r"shape \(tasks, 30\), got shape \(30,\); for a single",
        ),
        ({"x": TASKS.x[:, :20]}, r"x must have shape \(tasks, 30\), got shape \(64, 20\)"),
        ({"x": TASKS.x[:0]}, r"got shape \(0, 30\)"),
        ({"y": TASKS.y[:3]}, "y must have the shape of x"),
        ({"y": changed(TASKS.y, 0)}, r"y must be -1 or \+1, got y\[1, 2\] = 0"),
        ({"y": changed(TASKS.y, np.nan)}, r"got y\[1, 2\] = nan"),
        ({"x": changed(TASKS.x, np.nan)}, r"got x\[1, 2\] = nan"),
        ({"x": changed(TASKS.x, 2.5)}, r"x must lie in \[-2, 2\], got x\[1, 2\] = 2.5"),
        ({"x_new": [3]}, r"x_new must lie in \[-2, 2\]"),
        ({"x_new": np.zeros((2, 2))}, r"x_new must have shape \(m,\) or \(64, m\)"),
        ({"delta": 1}, "delta must lie strictly between 0 and 1"),
        ({"refine": True}, "refine must be a number of steps"),
        ({"y": np.ma.masked_equal(TASKS.y, 1)}, "y has masked elements"),
        ({"refine": 10**12}, "refine must be at most"),
        ({"refine": -1}, "refine must be zero or positive"),
    ],
)
def test_bad_input_is_named(trained, change, message):
    with pytest.raises(ValueError, match=message):
        trained().predict(**{"x": TASKS.x, "y": TASKS.y, "x_new": GRID} | change)


def test_a_learners_settings_cannot_be_changed_in_vain(trained):
    with pytest.raises(AttributeError, match="delta is fixed"):
        trained().delta = 0.01


@pytest.mark.parametrize("by", ["x", "y"])
def test_a_sorted_row_is_refused_unless_there_is_no_split(trained, by):
    order = getattr(TASKS, by).argsort()
    x, y = (np.take_along_axis(part, order, 1) for part in (TASKS.x, TASKS.y))
    with pytest.raises(AssumptionError, match=f"{by} is sorted.*Shuffle"):
        trained().certify(x, y)
    assert len(trained("catoni", 0).certify(x, y).bound) == len(x)


def test_a_test_set_learner_refuses_to_refine(trained):
    with pytest.raises(ValueError, match="may not look at its test set"):
        trained("binomial").certify(TASKS.x, TASKS.y, refine=1)


@pytest.mark.parametrize("fraction", [0, 0.4])
def test_ten_points_three_times_each_are_refused(trained, fraction):
    learner, order = trained("catoni", fraction), np.random.default_rng(0).permutation(30) % 10
    with pytest.raises(AssumptionError, match=r'20 of the 30 points.*drop.*assume="repeats"'):
        learner.certify(TASKS.x[:, order], TASKS.y[:, order])


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
@pytest.mark.parametrize("objective", ["catoni", "convex"])
def test_refinement_works_whatever_the_gradient_mode(trained, objective, mode, tmp_path):
    expected = trained(objective).evaluate(TASKS[:2], refine=3).bound
    trained(objective).save(tmp_path / "learner")
    with mode():
        learner = meta.load(tmp_path / "learner", device="cpu")
        assert np.array_equal(learner.evaluate(TASKS[:2], refine=3).bound, expected)
    assert np.array_equal(learner.evaluate(TASKS[:2], refine=3).bound, expected)


def test_a_certificate_gives_its_record(trained):
    c = trained().evaluate(TASKS[:3], refine=2)
    stored = json.loads(json.dumps(c.to_dict()))
    assert (stored["bound"], stored["true_risk"]) == (c.bound.tolist(), c.true_risk.tolist())
    assert (stored["method"], stored["version"]) == ("Learner.evaluate", pb.__version__)
    assert stored["settings"].items() >= {"beta": trained().beta, "refine": 2}.items()


def test_a_certificate_states_its_claim_rounded_up_and_a_conjectured_bound_claims_nothing():
    numbers = np.array([0.2, 0.20002]), np.array([0.1, 0.1]), np.array([1.0, 2.0]), 18, 0.1
    c = meta.Certificate(*numbers, True, np.array([0.1, 0.3]))
    assert repr(c) == "<2 certificates at delta = 0.1, mean bound 0.2001>"
    words = " ".join(str(c).split())
    assert words.startswith("With 90% confidence") and words.isascii()
    assert all(x in words for x in ("2 tasks is 20.1%", "KL = 1.50", "bound on 1 of the 2 tasks"))
    conjectured = str(meta.Certificate(*numbers, False))
    assert conjectured.startswith("Not a certificate") and "confidence" not in conjectured
