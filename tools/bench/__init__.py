"""Measures the project's targets: `make bench`. A miss is reported, and never fails a test."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from pacbayes_lib._core.jobs import local_processes

T = TypeVar("T")


class Row(NamedTuple):
    what: str
    measured: str
    target: str = ""
    met: bool = True


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def alone(work: Callable[[], T]) -> tuple[T, float]:
    """The result of `work` in a process of its own, and that process's peak memory in GB."""
    with local_processes(1) as pool:
        return pool.submit(work).result(), pool.submit(_peak).result()


def _peak() -> float:
    if sys.platform == "win32":
        import psutil  # type: ignore[import-untyped]  # It comes with ipykernel.

        return psutil.Process().memory_info().peak_wset / 1e9
    elif sys.platform == "linux":  # Here getrusage would count the parent's peak too.
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9
    else:
        import resource

        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
