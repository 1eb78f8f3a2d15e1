"""The library installed as a reader would install it, and used away from the checkout."""

import re
import subprocess
import sys

import pytest

from tools import ROOT, snapshot

pytestmark = pytest.mark.slow

PROGRAM = """
import sys
sys.path.insert(0, "installed")
import pacbayes_lib as pb
from pacbayes_lib import explorers, meta
from pacbayes_lib.stored import load_run

tasks = meta.sample_tasks(64, n=30, seed=0)
learner = meta.load_pretrained("catoni", n=30, prior_fraction=0.4)
assert 0.15 < learner.certify(tasks.x, tasks.y).bound.mean() < 0.3
assert load_run("sweep")["results"]
for name in explorers.__all__:
    assert getattr(explorers, name)().readouts()
print(pb.__file__)
"""


def pip(*arguments):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", *arguments, *offline], check=True)


def files(folder):
    found = [path for path in (folder / "pacbayes_lib").rglob("*") if path.is_file()]
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


@pytest.mark.parametrize("route", ["git", "wheel"])
def test_it_arrives_whole_and_works_outside_the_checkout(route, tmp_path):
    (tmp_path / "repository").mkdir()
    source = snapshot.git_url(tmp_path / "repository")
    if route == "wheel":
        pip("wheel", source, "--wheel-dir", tmp_path)
        (source,) = tmp_path.glob("*.whl")
    pip("install", source, "--target", tmp_path / "installed")

    assert files(tmp_path / "installed") == files(ROOT)
    assert not (tmp_path / "installed" / "tools").exists()
    used = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
    assert (tmp_path / used.strip()).is_relative_to(tmp_path / "installed")
    if route == "wheel":
        examples = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
        program = "\n".join(['import sys; sys.path.insert(0, "installed")', *examples])
        printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
        assert printed.count("With 95% confidence") == program.count("print(certify") > 0
