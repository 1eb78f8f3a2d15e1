import contextlib
import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pacbayes_lib._core import jobs
from tools import ROOT


def test_workers_end_when_their_parent_is_terminated():
    script = """
import os, time
from pacbayes_lib._core.jobs import local_processes

with local_processes(1) as pool:
    worker = pool.submit(os.getpid).result()
    pool.submit(time.sleep, 600)
    print(worker, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE) as run:
        worker = int(run.stdout.readline())
        run.terminate()
        try:
            run.communicate(timeout=60)  # The pipe stays open for as long as the worker lives.
        except subprocess.TimeoutExpired:
            with contextlib.suppress(OSError):
                os.kill(worker, signal.SIGTERM)
            raise


@pytest.mark.parametrize(("platform", "workers"), [("win32", 61), ("linux", 128)])
def test_windows_gets_no_more_workers_than_it_allows(platform, workers, monkeypatch):
    monkeypatch.setattr(jobs, "ProcessPoolExecutor", lambda count, *_, **__: count)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(128), raising=False)
    monkeypatch.setattr(sys, "platform", platform)
    assert jobs.local_processes() == workers


def test_an_unwritable_folder_is_refused_first_unless_it_is_complete(tmp_path, monkeypatch):
    def refuse(path, mode):  # A folder's mode would not stop the superuser.
        raise OSError(errno.EACCES, "Permission denied")

    ran = []
    (tmp_path / "done").write_text("kept")
    monkeypatch.setattr(Path, "touch", refuse)
    with ThreadPoolExecutor(1) as threads:
        jobs.run_missing(ran.append, {tmp_path / "done": (1,)}, threads, "job")
        with pytest.raises(PermissionError, match=f"cannot write in .*{tmp_path.name}"):
            jobs.run_missing(ran.append, {tmp_path / "new": (2,)}, threads, "job")
    assert not ran
