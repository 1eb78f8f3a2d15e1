"""A map over an executor that resumes where an interrupted run stopped."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from pacbayes_lib._core.jobs import run_missing

Work = Callable[[Any], dict[str, Any]]


class Cache:
    """Keeps each finished job's result in `folder`, until `clear` is called."""

    def __init__(self, folder: Path, executor: Executor) -> None:
        self.folder, self.executor = folder, executor
        self.used: list[Path] = []

    def map(self, work: Work, jobs: Sequence[Any], unit: str) -> list[dict[str, Any]]:
        """`work(job)` for each job, with the processor's `seconds` added. Both must suit JSON.

        A result is filed under its job, which must therefore hold every setting that affects it.
        """
        digests = (hashlib.sha256(json.dumps(job).encode()).hexdigest() for job in jobs)
        paths = [self.folder / f"{digest[:16]}.json" for digest in digests]
        calls = {path: (work, job) for path, job in zip(paths, jobs, strict=True)}
        run_missing(_timed, calls, self.executor, unit)
        self.used += paths
        return [json.loads(path.read_text()) for path in paths]

    def clear(self) -> None:
        for path in self.used:
            path.unlink(missing_ok=True)


def _timed(work: Work, job: Any) -> str:
    start = time.process_time()
    result = work(job)
    return json.dumps(result | {"seconds": round(time.process_time() - start, 1)}, allow_nan=False)
