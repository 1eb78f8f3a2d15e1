"""What is particular to the test-set explorer: the cap on k, the sawtooth and its rings."""

import re

import numpy as np
import pytest

import pacbayes_lib as pb
from pacbayes_lib import finite
from pacbayes_lib.explorers import HoldoutExplorer
from tools.explorer_page import box_text, open_explorer, read_explorer, type_into


@pytest.mark.parametrize("change", [{"k": 31}, {"n": 2}, {"k": 50, "n": 40}])
def test_python_refuses_more_errors_than_points(change):
    explorer, message = HoldoutExplorer(), "k must be at most n = .*, got k = "
    with pytest.raises(ValueError, match=message):
        HoldoutExplorer(**change)
    with pytest.raises(ValueError, match=message):
        setattr(explorer, *next(iter(change.items())))
    with pytest.raises(ValueError, match=message):
        explorer.set_state(change)
    assert (explorer.k, explorer.n) == (3, 30)


@pytest.mark.parametrize("change", [{"k": 80, "n": 100}, {"n": 1, "k": 1}])
def test_both_may_change_together(change):
    explorer = HoldoutExplorer()
    explorer.set_state(change)
    assert (explorer.k, explorer.n) == (change["k"], change["n"])
    assert repr(explorer) == repr(HoldoutExplorer(**change))


def test_lowering_n_takes_k_with_it_and_k_cannot_pass_n(page, tmp_path):
    open_explorer(page, HoldoutExplorer(k=20), tmp_path)
    type_into(page, "n", "100")  # This passes through 1 and 10.
    assert box_text(page, "k") == "20"
    type_into(page, "n", "19")
    assert read_explorer(page)["message"].startswith("N must be at least k, which is 20.")
    assert box_text(page, "n") == "100"
    page.locator("input[type=range][name=n]").fill("10")
    assert box_text(page, "k") == "10"
    type_into(page, "k", "11")
    assert read_explorer(page)["message"].startswith("k must be at most N, which is 10.")


def test_the_sawtooth_jumps_at_each_bound_down_to_one_minus_delta(page, tmp_path):
    n, delta = 3, 0.1  # With so few points, every true risk is in view.
    open_explorer(page, HoldoutExplorer(k=1, n=n, delta=delta), tmp_path)
    marks = page.locator(".pbx-plot").nth(1).locator("svg path").all()
    required, tail = (
        np.reshape(re.findall(r"[\d.]+", mark.get_attribute("d")), (-1, 2)).astype(float)
        for mark in (marks[0], marks[-1])
    )
    (left, level), (right, _) = required
    risks = (tail[:, 0] - left) / (right - left)
    coverage = 1 - delta * (tail[:, 1] - tail[0, 1]) / (level - tail[0, 1])

    bounds = pb.binomial_tail_bound(np.arange(n + 1), n, delta)
    (tops,) = np.nonzero(np.diff(coverage) < 0)
    assert risks[tops] == pytest.approx(bounds[:-1], abs=1e-3)
    assert np.array_equal(risks[tops], risks[tops + 1])
    assert coverage[tops] == pytest.approx(finite.exact_coverage(bounds, bounds[:-1]), abs=1e-4)
    assert coverage[tops + 1] == pytest.approx(1 - delta)


def test_the_still_picture_rings_the_failure_and_coverage_just_above_each_bound():
    figure = HoldoutExplorer(k=3, n=30, delta=0.1)._figure()
    left, right = (
        np.vstack([mark.get_xydata() for mark in ax.lines if mark.get_markerfacecolor() == "none"])
        for ax in figure.axes
    )
    counts = np.arange(31)
    tables = [
        pb.hoeffding_bound(counts / 30, 30, 0.1),
        pb.chernoff_bound(counts / 30, 30, 0.1),
        pb.binomial_tail_bound(counts, 30, 0.1),
    ]
    risks = [bounds[3] for bounds in tables]
    coverage = np.array([finite.exact_coverage(bounds, bounds[3] + 1e-9) for bounds in tables])
    assert left == pytest.approx(np.c_[risks, 1 - coverage], abs=1e-6)
    assert right == pytest.approx(np.c_[risks, coverage], abs=1e-6)


def test_the_numbers_that_chapter_1_quotes_for_the_explorer():
    assert pb.round_up(HoldoutExplorer(delta=0.001).readouts()["binomial_tail"]) == 0.3685
    bounds = pb.chernoff_bound(np.arange(201) / 200, 200, 0.1)
    assert finite.exact_coverage(bounds, bounds[20] + 1e-9) == pytest.approx(0.98, abs=0.005)
