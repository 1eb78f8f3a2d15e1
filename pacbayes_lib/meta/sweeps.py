"""Training and evaluating many learners on any executor, storing each as it finishes."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from pacbayes_lib._core import Array
from pacbayes_lib._core.devices import resolve
from pacbayes_lib._core.files import as_path
from pacbayes_lib._core.jobs import local_processes, run_missing
from pacbayes_lib.meta.learner import Learner
from pacbayes_lib.meta.objectives import PAC_BAYES
from pacbayes_lib.meta.storage import read
from pacbayes_lib.meta.training import Plan, plan_from, run
from pacbayes_lib.tasks import sample_tasks, task_count

#: Every choice of architecture and schedule was made on tasks of other seeds.
TEST_SEED = 2021
REFINEMENT_STEPS, REFINED_SHARE = 200, 8
_GPU_WORKERS = 3  # They share one GPU, which works for one while the others use the CPU.


@dataclass(frozen=True, eq=False)
class SweepResult:
    """One learner of a sweep, and its scores on ``sample_tasks(test_tasks, n, seed=2021)``."""

    #: The trained learner.
    learner: Learner
    #: Each task's ``"bound"``, ``"q"``, ``"kl"`` and ``"true_risk"``. A PAC-Bayes learner adds
    #: ``"refined_bound"`` and ``"refined_true_risk"``, after 200 steps, for the first eighth.
    scores: dict[str, Array]


def sweep(
    settings: Iterable[Mapping[str, Any]],
    folder: str | os.PathLike[str],
    executor: Executor | None = None,
    *,
    test_tasks: int = 8192,
    device: str = "auto",
    progress: bool = True,
) -> list[SweepResult]:
    """Train and evaluate one learner for each setting, and return the results in the same order.

    Args:
        settings: For each learner, a dict of `train`'s arguments from `objective` to `seed`.
        folder: Gets a file for each learner as it finishes. A later call skips those.
        executor: Any `concurrent.futures.Executor`, such as a Dask client's ``get_executor()``.
            Its workers need this library, but not the folder. The default starts local processes,
            so a script must call this under ``if __name__ == "__main__":``.
        test_tasks: How many tasks to evaluate on, within the limits of `sample_tasks`.
        device: As for `train`, on each worker.
        progress: Whether to show a bar.

    Raises:
        OSError: If a file cannot be written in `folder`, before any job starts.
        RuntimeError: If any job failed, once all the others have finished and been stored.
    """
    plans = _plans(settings)
    test_tasks = task_count("test_tasks", test_tasks, max((x.design.n for x in plans), default=1))
    paths = [as_path(folder) / _file_name(x, test_tasks) for x in plans]
    jobs = {path: (x, test_tasks, device) for path, x in zip(paths, plans, strict=True)}
    with nullcontext(executor) if executor else _local(resolve(device)) as workers:
        run_missing(_job, jobs, workers, "learner", progress)
    return [_result(path) for path in paths]


def _plans(settings: Iterable[Mapping[str, Any]]) -> list[Plan]:
    if isinstance(settings, Iterable) and not isinstance(settings, Mapping):
        settings = list(settings)
        if all(isinstance(setting, Mapping) for setting in settings):
            return [plan_from(setting) for setting in settings]
    raise ValueError(
        'settings must be a list with one dict for each learner, such as [{"n": 30}, {"n": 60}], '
        f"got {settings!r:.80}"
    )


def _result(path: Path) -> SweepResult:
    record = read(path)
    if "results" not in record.sections:
        raise ValueError(f"{path} holds no results. Move it away and run the sweep again.")
    return SweepResult(Learner(record, resolve("cpu")), record.sections["results"])


def _job(plan: Plan, test_tasks: int, device: str) -> bytes:
    place = resolve(device)
    record = run(plan, place, checkpoint=None, progress=False)
    learner, tasks = Learner(record, place), sample_tasks(test_tasks, plan.design.n, TEST_SEED)
    plain = vars(learner.evaluate(tasks))
    results = {name: plain[name] for name in ("bound", "q", "kl", "true_risk")}
    if learner.objective in PAC_BAYES:
        some = tasks[: -(-test_tasks // REFINED_SHARE)]
        better = vars(learner.evaluate(some, refine=REFINEMENT_STEPS))
        results |= {f"refined_{name}": better[name] for name in ("bound", "true_risk")}
    sections = {name: record.sections[name] for name in ("weights", "history")}
    return replace(record, sections=sections | {"results": results}).to_bytes()


def _file_name(plan: Plan, test_tasks: int) -> str:
    design = plan.design
    digest = hashlib.sha256(json.dumps([asdict(design), *plan[1:], test_tasks]).encode())
    stem = f"{design.objective}-{design.model}-{design.n}-{design.prior_fraction:g}"
    return f"{stem}-{digest.hexdigest()[:10]}.npz"


def _local(device: torch.device) -> Executor:
    workers = _GPU_WORKERS if device.type == "cuda" else None
    return local_processes(workers, partial(torch.set_num_threads, 1))
