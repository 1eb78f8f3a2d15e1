"""nbval runs a chapter on its real data, and a test must not download Fashion-MNIST."""

import os
from functools import cache
from pathlib import Path

import pytest
from tools.notebooks.facts import read_facts
from tools.notebooks.runner import read


@cache
def _needs_fashion(path: Path) -> bool:
    return path.suffix == ".ipynb" and "fashion-mnist" in read_facts(read(path)).needs


def pytest_runtest_setup(item: pytest.Item) -> None:
    if _needs_fashion(item.path):
        from tools.runs import fashion  # This imports torch.

        if not fashion.is_installed():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(fashion.MISSING)
