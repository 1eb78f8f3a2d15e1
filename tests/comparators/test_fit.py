import functools
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import pacbayes_lib as pb
from pacbayes_lib.comparators import fit_comparator, two_atom_lower_bound

A, B = [(0.02, 1)], [(0.05, 2)]
C, D = A + B, [(0.3, 1), (0.4, 50)]
fit = functools.partial(fit_comparator, n=30, delta=0.1, progress=False)
QUICK = {"planes": {}, "network": {"width": 16, "steps": 300}}
each_family = pytest.mark.parametrize("family", QUICK)


def floor(atoms, n=30, delta=0.1, weights=None):
    return np.average(pb.conjectured_kl_bound(*np.transpose(atoms), n, delta), weights=weights)


def best_catoni(atoms, n=30, delta=0.1, weights=None):
    bounds = pb.catoni_bound(
        *np.transpose(atoms), n, delta, np.geomspace(1e-3, 60, 30_000)[:, None]
    )
    return np.average(bounds, axis=1, weights=weights).min()


@pytest.mark.parametrize(("atoms", "gap"), [(A, 1e-9), (B, 1e-9), (C, 4e-4), (D, 2e-5)])
def test_planes_on_the_papers_panels(atoms, gap):
    assert 0 <= fit(atoms).expected_bound - floor(atoms) <= gap


@pytest.mark.slow
@pytest.mark.parametrize("atoms", [A, B, C, D])
def test_the_network_on_the_papers_panels(atoms):
    result = fit(atoms, family="network")
    ceiling = floor(atoms) + 1e-4 if len(atoms) == 1 else best_catoni(atoms)
    assert floor(atoms) <= result.expected_bound < ceiling
    assert result.history[-1] == pytest.approx(result.expected_bound, abs=1e-4)


atom = st.tuples(
    st.sampled_from([0, 1e-9, 0.999, 1]) | st.floats(0, 1) | st.floats(0, 0.3),
    st.sampled_from([0, 400, np.inf]) | st.floats(0, 10) | st.floats(0, 100),
)


@given(
    st.lists(st.tuples(atom, st.floats(1e-3, 1)), min_size=1, max_size=4),
    st.sampled_from([1, 2, 10, 30, 60]),
    st.sampled_from([1e-6, 0.1, 0.9]),
)
@settings(max_examples=30)
def test_planes_lie_between_the_conjectured_and_the_best_catoni_bound(weighted, n, delta):
    atoms, weights = zip(*weighted, strict=True)
    result = fit(atoms, n=n, delta=delta, weights=weights)
    conjectured = pb.conjectured_kl_bound(*np.transpose(atoms), n, delta)
    assert (result.bounds >= conjectured).all(), "below p*: this contradicts Theorem 4"
    assert result.expected_bound <= best_catoni(atoms, n, delta, weights) + 1e-6


@each_family
def test_the_result_is_recomputed_from_a_plain_function(family):
    result = fit(C, family=family, weights=[3, 1], **QUICK[family])
    comparator = pickle.loads(pickle.dumps(result.comparator))
    bounds = pb.generic_bound(comparator, *np.transpose(C), 30, 0.1)
    assert result.expected_bound == pytest.approx(bounds @ [0.75, 0.25], rel=1e-14)
    assert result.expected_bound >= floor(C, weights=[3, 1]), "this contradicts Theorem 4"
    assert abs(pb.log_moment(comparator, 30)) < 0.02
    values = comparator(np.zeros((2, 1)), np.linspace(0, 1, 3))
    assert (values.shape, values.dtype) == ((2, 3), np.float64)
    assert comparator(0, 0.5) == pytest.approx(values[0, 1])
    assert result.history[0] > result.history[-1]


@each_family
def test_weights_pull_the_fit_towards_their_atom(family):
    atoms = [(0.3, 1), (0.02, 30)]
    first, second = (
        fit(atoms, family=family, weights=w, **QUICK[family]) for w in ([9, 1], [1, 9])
    )
    assert list(first.bounds < second.bounds) == [True, False]


def test_a_repeated_atom_is_a_heavier_one():
    assert fit(A * 99 + B).expected_bound == pytest.approx(fit(C, weights=[99, 1]).expected_bound)


@each_family
@pytest.mark.parametrize(
    "atoms", [[(0, 1)], [(1, 0)], [(0.5, np.inf), (0.2, 1e4)], [(0, 1), (1, 1), (0.3, 900)]]
)
def test_no_errors_all_errors_and_vacuous_atoms(family, atoms):
    result = fit(atoms, family=family, **QUICK[family])
    assert 0 <= result.expected_bound - floor(atoms) < {"planes": 1e-9, "network": 5e-3}[family]
    assert np.isfinite(result.history).all()


def test_a_seed_fixes_the_network_and_leaves_torch_alone():
    state = torch.get_rng_state()
    with torch.no_grad():
        runs = [
            fit(C, family="network", seed=seed, width=8, steps=20).history for seed in (1, 1, 2)
        ]
    assert np.array_equal(runs[0], runs[1])
    assert not np.array_equal(runs[0], runs[2])
    assert torch.equal(state, torch.get_rng_state())


def test_the_network_trains_in_inference_mode():
    options = {"family": "network", "width": 8, "steps": 5}
    with torch.inference_mode():
        inside = fit(C, **options)
        assert torch.is_inference_mode_enabled()
    assert np.array_equal(inside.history, fit(C, **options).history)


def test_a_million_atoms_are_refused_without_a_loop_over_them(monkeypatch):
    monkeypatch.delattr("pacbayes_lib.comparators.atoms._checked_atom")
    with pytest.raises(ValueError, match="atoms must hold at most 10000 different pairs"):
        fit(np.random.default_rng(0).random((10**6, 2)) / 2, family="network")


@each_family
def test_progress_shows_unless_it_is_turned_off(family, capsys):
    fit(C, family=family, steps=3)
    assert capsys.readouterr().err == ""
    fit_comparator(C, 30, 0.1, family, steps=3)
    assert "bound 0." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"atoms": []}, "atoms must hold at least one"),
        ({"atoms": None}, "atoms must be a list of"),
        ({"atoms": (0.02, 1)}, r"atoms\[0\] must be a pair"),
        ({"atoms": [*A, (0.1, 1, 2)]}, r"atoms\[1\] must be a pair"),
        ({"atoms": [*A, (1.5, 1)]}, r"atoms\[1\]: q must .* = 1.5"),
        ({"atoms": [*A, (0.1, np.nan)]}, r"atoms\[1\]: kl must .* = nan"),
        ({"atoms": [("0.1", 1)]}, r"atoms\[0\] must be a real number"),
        ({"atoms": [(0.1, i) for i in range(33)]}, "at most 32 different pairs.*network"),
        ({"weights": [1]}, "one number for each of 2 atoms"),
        ({"weights": [1, -1]}, r"weights\[1\] = -1"),
        ({"weights": [1, np.inf]}, r"weights\[1\] = inf"),
        ({"weights": [0, 0]}, "weights must not all be zero"),
        ({"family": "lines"}, "family must be one of planes, network"),
        ({"n": 1001}, "n must be at most 1000"),
        ({"n": [30, 60]}, "n must be a single number"),
        ({"delta": 1}, "delta = 1"),
        ({"seed": 0.5}, "seed = 0.5"),
        ({"steps": 0}, "steps = 0"),
        ({"steps": 10**12, "family": "network"}, "steps must be at most"),
        ({"width": 10**6}, "width must be at most"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        fit(**{"atoms": C} | changes)


@pytest.mark.parametrize(
    ("atoms", "n", "weights"),
    [
        (C, 30, None),
        (D, 30, None),
        ([(0.3, 1), (0.02, 30)], 30, [1, 3]),
        ([(0.1, 0), (0.3, 0)], 6, None),
    ],
)
def test_the_lower_bound_and_the_planes_bracket_the_optimum(atoms, n, weights):
    lowest = floor(atoms, n, weights=weights)
    lower = two_atom_lower_bound(atoms, n, 0.1, weights=weights, witnesses=25) - lowest
    assert 0.9 < lower / (fit(atoms, n=n, weights=weights).expected_bound - lowest) <= 1


def test_the_lower_bound_is_the_floor_when_the_floor_can_be_reached():
    assert two_atom_lower_bound(A + A, 30, 0.1, witnesses=5) == pytest.approx(floor(A), abs=1e-9)


@pytest.mark.parametrize(
    ("atoms", "n", "message"),
    [(A, 30, "exactly two"), ([*A, (0, 1)], 30, r"atoms\[1\] must have"), (C, 201, "at most 200")],
)
def test_the_lower_bound_refuses_what_it_cannot_do(atoms, n, message):
    with pytest.raises(ValueError, match=message):
        two_atom_lower_bound(atoms, n, 0.1)


def test_the_number_of_dual_solutions_has_a_limit():
    with pytest.raises(ValueError, match="witnesses must be at most"):
        two_atom_lower_bound(C, 30, 0.1, witnesses=10**12)
