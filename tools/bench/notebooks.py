"""How long each chapter takes at its default preset, the kernel's start included."""

from collections.abc import Iterator
from functools import partial

from tools.bench import Row, seconds
from tools.notebooks import runner
from tools.notebooks.conventions import chapter_number, chapters
from tools.notebooks.facts import read_facts


def measure() -> Iterator[Row]:
    for path in chapters():
        notebook = runner.read(path)
        limit = read_facts(notebook).target_seconds
        taken = seconds(partial(runner.execute, notebook), repeats=1)
        what = f"Chapter {chapter_number(path)}, default preset"
        yield Row(what, f"{taken:.0f} s", f"{limit} s", taken <= limit)
