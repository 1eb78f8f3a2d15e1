"""Running long jobs on an executor, and storing each result as soon as it is ready."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from pacbayes_lib._core.files import check_writable, replace_file
from pacbayes_lib._core.progress import bar

_MOST_WORKERS_ON_WINDOWS = 61


def run_missing(
    work: Callable[..., str | bytes],
    jobs: Mapping[Path, tuple[Any, ...]],
    executor: Executor,
    unit: str,
    progress: bool = True,
) -> None:
    """Write each missing file of `jobs`. Its content is `work`, called with the job's arguments.

    This process writes the files, so the workers need no shared folder. If a job fails, the others
    finish before the RuntimeError is raised.
    """
    missing = [path for path in jobs if not path.exists()]
    for path in missing:
        check_writable(path)
    futures = {executor.submit(work, *jobs[path]): path for path in missing}
    failures: dict[Path, Exception] = {}
    try:
        for future in bar(as_completed(futures), len(futures), progress, unit=unit):
            try:
                replace_file(futures[future], future.result())
            except Exception as error:
                failures[futures[future]] = error
    finally:
        for future in futures:
            future.cancel()
    if failures:
        first = next(iter(failures))
        causes = "".join(f"\n  {path.stem}: {error!r}" for path, error in failures.items())
        raise RuntimeError(
            f"{len(failures)} of {len(jobs)} jobs failed. The others are in {first.parent}, and "
            f"the same call runs only what is missing.{causes}"
        ) from failures[first]


def local_processes(
    workers: int | None = None, prepare: Callable[[], object] | None = None
) -> Executor:
    """Processes that end when this one does, even if it is killed. By default, one for each core.

    They start only when there are jobs for them, and each calls `prepare` first.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = workers or cores or 1
    if sys.platform == "win32":
        workers = min(workers, _MOST_WORKERS_ON_WINDOWS)
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(prepare,))


def _start_worker(prepare: Callable[[], object] | None) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if prepare:
        prepare()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
