"""Train the networks of the paper's Figure 2, and store their traces.

Each finished fit is kept in the cache folder, so an interrupted run resumes. The folder is emptied
once the run is stored.
"""

import argparse
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np
import torch

from pacbayes_lib._core.files import as_path
from pacbayes_lib._core.jobs import local_processes
from pacbayes_lib.comparators import fit_comparator
from pacbayes_lib.comparators.fit import DEFAULT_STEPS
from pacbayes_lib.stored import DATA
from tools import ROOT
from tools.runs import write_run
from tools.runs.cache import Cache

N, DELTA = 30, 0.1
PANELS: dict[str, dict[str, Any]] = {
    "a": {"atoms": [(0.02, 1)], "width": 256},
    "b": {"atoms": [(0.05, 2)], "width": 256},
    "c": {"atoms": [(0.02, 1), (0.05, 2)], "width": 512},
    "d": {"atoms": [(0.3, 1), (0.4, 50)], "width": 1024},
}


def _recorded(steps: int) -> list[int]:
    """The steps, counted from 1, at which a trace is kept."""
    chosen = np.append(np.geomspace(1, steps, 60), np.linspace(1, steps, 50))
    return np.unique(chosen.round().astype(int)).tolist()


def _fit(job: dict[str, Any]) -> dict[str, Any]:
    torch.set_num_threads(1)
    fit = fit_comparator(**job, family="network", progress=False)
    trace = fit.history[np.array(_recorded(job["steps"])) - 1].round(9).tolist()
    return {"trace": trace, "expected_bound": fit.expected_bound}


def regenerate(output: Path, cache: Path, seeds: int, steps: int, executor: Executor) -> None:
    shared, kept = {"n": N, "delta": DELTA, "steps": steps}, Cache(cache, executor)
    jobs = [shared | panel | {"seed": seed} for panel in PANELS.values() for seed in range(seeds)]
    fits = iter(kept.map(_fit, jobs, "fit"))
    results = {name: [next(fits) for _ in range(seeds)] for name in PANELS}
    config = shared | {"panels": PANELS, "seeds": list(range(seeds)), "recorded": _recorded(steps)}
    write_run(output, "make figure2", config, results)
    kept.clear()


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.runs.figure2", description=__doc__)
    parser.add_argument("--output", type=as_path, default=DATA / "figure2.json")
    parser.add_argument("--cache", type=as_path, default=ROOT / "_build" / "figure2")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--steps", type=int, default=DEFAULT_STEPS["network"])
    arguments = parser.parse_args()
    if min(arguments.seeds, arguments.steps) < 1:
        parser.error("--seeds and --steps must be at least 1")
    with local_processes() as executor:
        regenerate(**vars(arguments), executor=executor)


if __name__ == "__main__":
    main()
