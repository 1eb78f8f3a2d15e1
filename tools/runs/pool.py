"""Compare the exact Gibbs posterior with a test set (Chapter 10), and store the means.

Every setting is chosen on the selection tasks, and only the chosen ones see the fresh tasks. Each
finished comparison is kept in the cache folder, so an interrupted run resumes. The folder is
emptied once the run is stored.
"""

import argparse
import functools
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacbayes_lib._core.files import as_path
from pacbayes_lib._core.jobs import local_processes
from pacbayes_lib.pool import Pool
from pacbayes_lib.stored import DATA
from pacbayes_lib.tasks import sample_tasks
from tools import ROOT
from tools.runs import write_run
from tools.runs.cache import Cache

SHARED: dict[str, Any] = {
    "delta": 0.1,
    "betas": list(range(1, 13)),
    "shortlist": 3,  # The reweighted vote tries this many of the plain vote's best sizes.
    "seeds": {"pool": 0, "selection": 1001, "fresh": 1002},
}
SAMPLE_SIZES = [30, 60]
POOL_SIZES = [400, 4_000, 40_000, 400_000]
SELECTION_TASKS, FRESH_TASKS = 4096, 10_000

_pool = functools.lru_cache(maxsize=1)(Pool)


def _upward(means: NDArray[np.float64]) -> Any:
    return (np.ceil(means * 1e5) / 1e5).tolist()


def _estimate(values: NDArray[np.float64]) -> list[float]:
    """A mean and its standard error."""
    return [float(values.mean()), float(values.std(ddof=1) / np.sqrt(values.size))]


def _compare(job: tuple[int, int, dict[str, int], dict[str, Any]]) -> dict[str, Any]:
    pool_size, n, counts, shared = job
    delta, betas, seeds = shared["delta"], shared["betas"], shared["seeds"]
    pool = _pool(pool_size, seeds["pool"])

    tasks = sample_tasks(counts["selection_tasks"], n, seeds["selection"])
    catoni, tail = (bounds.mean(axis=0) for bounds in pool.sweep(tasks, [*betas, np.inf], delta))
    prior_size, column = divmod(int(catoni[:, :-1].argmin()), len(betas))
    shortlist = tail.argsort()[: shared["shortlist"]].tolist()
    tried = [pool.vote(tasks, size, delta, reweight=True).bounds.mean() for size in shortlist]
    sizes = {"gibbs": prior_size, "vote": shortlist[0], "reweighted": shortlist[np.argmin(tried)]}

    tasks = sample_tasks(counts["fresh_tasks"], n, seeds["fresh"])
    runs = {
        "gibbs": pool.gibbs(tasks, sizes["gibbs"], betas[column], delta),
        "vote": pool.vote(tasks, sizes["vote"], delta),
        "reweighted": pool.vote(tasks, sizes["reweighted"], delta, reweight=True),
    }
    pairs = [("gibbs", "vote"), ("gibbs", "reweighted"), ("reweighted", "vote")]
    differences = {f"{a} - {b}": runs[a].bounds - runs[b].bounds for a, b in pairs}
    return {
        "selection": {
            "catoni": _upward(catoni[:, :-1]),
            "version_space": _upward(catoni[:, -1]),
            "vote": _upward(tail),
            "reweighted": dict(zip(shortlist, _upward(np.array(tried)), strict=True)),
        },
        "beta": betas[column],
        "fresh": {
            name: {
                "size": sizes[name],
                "bound": _estimate(run.bounds),
                "risk": _estimate(run.risks),
                "failure_rate": [run.failure_rate, run.standard_error],
            }
            for name, run in runs.items()
        },
        "differences": {name: _estimate(values) for name, values in differences.items()},
        "share_below_zero": {name: np.mean(values < 0) for name, values in differences.items()},
    }


def regenerate(
    output: Path,
    cache: Path,
    pool_sizes: list[int],
    selection_tasks: int,
    fresh_tasks: int,
    executor: Executor,
) -> None:
    counts = {"selection_tasks": selection_tasks, "fresh_tasks": fresh_tasks}
    jobs = [(size, n, counts, SHARED) for size in pool_sizes for n in SAMPLE_SIZES]
    kept = Cache(cache, executor)
    results: dict[int, dict[int, Any]] = {n: {} for n in SAMPLE_SIZES}
    for (size, n, *_), result in zip(jobs, kept.map(_compare, jobs, "comparison"), strict=True):
        results[n][size] = result
    config = SHARED | counts | {"sample_sizes": SAMPLE_SIZES, "pool_sizes": pool_sizes}
    write_run(output, "make pool", config, results)
    kept.clear()


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.runs.pool", description=__doc__)
    parser.add_argument("--output", type=as_path, default=DATA / "pool.json")
    parser.add_argument("--cache", type=as_path, default=ROOT / "_build" / "pool")
    parser.add_argument("--pool-sizes", type=int, nargs="+", default=POOL_SIZES)
    parser.add_argument("--selection-tasks", type=int, default=SELECTION_TASKS)
    parser.add_argument("--fresh-tasks", type=int, default=FRESH_TASKS)
    arguments = parser.parse_args()
    if min(*arguments.pool_sizes, arguments.selection_tasks, arguments.fresh_tasks) < 2:
        parser.error("every size and number of tasks must be at least 2")
    with local_processes(1) as executor:  # NumPy's own threads use the other cores.
        regenerate(**vars(arguments), executor=executor)


if __name__ == "__main__":
    main()
