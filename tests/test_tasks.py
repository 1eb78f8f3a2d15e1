import pickle
import subprocess
import sys

import numpy as np
import pytest

from pacbayes_lib import meta
from pacbayes_lib.tasks import basis, sample_functions
from tools import ROOT


def test_the_series_has_the_papers_kernel():
    x = np.linspace(-2, 2, 101)
    kernel = np.exp(-((x[:, None] - x) ** 2) / (2 * 0.7**2))
    assert np.abs(basis(x) @ basis(x).T - kernel).max() < 1e-12


def test_tasks_are_balanced_with_uniform_inputs():
    tasks = meta.sample_tasks(4000, n=30, seed=0)
    labels = tasks.labels(np.linspace(-2, 2, 300))
    positive = (labels > 0).sum(1)
    assert (positive.min(), positive.max()) == (135, 165)
    assert (np.diff(labels) != 0).sum(1).mean() == pytest.approx(2.3, abs=0.1)
    assert np.quantile(tasks.x, [0, 0.25, 1]) == pytest.approx([-2, -1, 2], abs=0.02)
    assert np.array_equal(tasks.labels(tasks.x), tasks.y)


def test_more_tasks_extend_fewer_and_seeds_differ():
    few, many = meta.sample_tasks(3, seed=1), meta.sample_tasks(900, seed=1)
    assert np.array_equal(many[:3].x, few.x) and np.array_equal(many[2].y, few.y[2:])
    assert not np.isin(meta.sample_tasks(3, seed=2).coefficients, few.coefficients).any()


def test_no_test_task_is_a_training_task_or_in_the_pool():
    drawn = [sample_functions(500, 0, stream)[:, 0] for stream in ("tasks", "training", "pool")]
    assert np.unique(drawn).size == 1500


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: meta.Tasks([[0], [1]], [[1], [1]], np.ones((1, 33))), r"shape \(2, 33\)"),
        (lambda: meta.sample_tasks(0), "count must be a positive whole number"),
        (lambda: meta.sample_tasks(10**9), "count must be at most 4,000,000"),
        (lambda: meta.sample_tasks(10**6, n=10**6), "count must be at most 200,"),
        (lambda: meta.sample_tasks(1, n=10**12), "n must be at most"),
        (lambda: meta.Tasks([[0]], np.ma.masked_equal([[1]], 1), np.ones((1, 33))), "y has masked"),
        (lambda: meta.sample_tasks(2, n=2.5), "n must be a positive whole number"),
        (lambda: meta.sample_tasks(2, seed=-1), "seed must be a whole number"),
        (lambda: meta.sample_tasks(2).labels([0, 3]), r"x must lie in \[-2, 2\], got x\[1\] = 3"),
        (lambda: meta.sample_tasks(2).labels(np.zeros((3, 4))), r"shape \(m,\) or \(2, m\)"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_tasks_and_pools_pickled_under_their_released_modules_open():
    tasks, pool = meta.sample_tasks(2), meta.Pool(20)
    stored = pickle.dumps((tasks, pool), protocol=0)
    for now, then in [(b"lib.tasks", b"lib._tasks"), (b"lib.pool", b"lib.meta.pool")]:
        assert now in stored
        stored = stored.replace(now, then)
    same_tasks, same_pool = pickle.loads(stored)
    assert np.array_equal(same_pool.vote(same_tasks, 9).bounds, pool.vote(tasks, 9).bounds)


def test_tasks_pools_and_stored_runs_work_without_torch():
    script = """
import sys
from importlib import metadata

installed = metadata.version
metadata.version = lambda name: installed("no-such-package" if name == "torch" else name)

class NoTorch:
    def find_spec(self, name, *rest):
        if name == "torch":
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, NoTorch())

from pacbayes_lib import explorers, stored
from pacbayes_lib._core import files
from pacbayes_lib.meta import Pool, Tasks, sample_tasks

assert Pool(20).vote(sample_tasks(2), 9).bounds.shape == (2,)
assert explorers.LearnersExplorer().readouts() and explorers.PoolExplorer().readouts()
assert stored.load_run("sweep") and files.environment()["torch"] is None
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
