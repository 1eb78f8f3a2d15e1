"""What git shows of a changed file, with the repository's attributes."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
from nbformat import v4

from tools import ROOT


@pytest.fixture
def diff(tmp_path):
    """The lines that git takes away and adds between two versions of a file."""
    command = f"{shlex.quote(sys.executable)} -m tools.notebooks.as_text"
    environment = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "HOME": str(tmp_path)}

    def git(*arguments):
        line = ["git", "-c", f"diff.notebook.textconv={command}", *arguments]
        return subprocess.check_output(line, cwd=tmp_path, env=environment, encoding="utf-8")

    def between(old, new, name="page.ipynb"):
        (tmp_path / name).write_text(old, encoding="utf-8")
        git("add", name)
        (tmp_path / name).write_text(new, encoding="utf-8")
        shown = git("diff").splitlines()
        return [
            x for x in shown if x.startswith(("-", "+", "Binary")) and x[:3] not in ("---", "+++")
        ]

    git("init", "--quiet")
    shutil.copy(ROOT / ".gitattributes", tmp_path)
    return between


def notebook(prose="β is 1.", printed="0.25", picture="AAAA", still="AAAA", tag="a", seconds=30):
    html = f'<img src="data:image/png;base64,{still * 1000}">'
    outputs = [
        v4.new_output("stream", text=f"The bound:\n{printed}\n"),
        v4.new_output("display_data", {"image/png": picture * 1000}),
        v4.new_output("display_data", {"text/html": html}),
    ]
    code = v4.new_code_cell("f()", outputs=outputs, metadata={"tags": [tag]})
    cells = [v4.new_markdown_cell(f"# Title\n{prose}"), code]  # Each gets a random id.
    return v4.writes(v4.new_notebook(cells=cells, metadata={"book": {"target_seconds": seconds}}))


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        ({"prose": r'"β" is $\pi$.'}, ["-β is 1.", r'+"β" is $\pi$.']),
        ({"printed": "0.26"}, ["-0.25", "+0.26"]),
        ({"tag": "b"}, ['-%% code {"tags": ["a"]}', '+%% code {"tags": ["b"]}']),
        ({"seconds": 60}, ['-  "target_seconds": 30', '+  "target_seconds": 60']),
    ],
)
def test_only_the_change_is_shown_and_as_plain_text(change, shown, diff):
    assert diff(notebook(), notebook(**change)) == shown


@pytest.mark.parametrize("which", ["picture", "still"])
def test_a_changed_picture_is_one_short_line(which, diff):
    old, new = diff(notebook(), notebook(**{which: "BBBB"}))
    assert "[picture " in old and "[picture " in new and len(new) < 40


def test_a_notebook_with_a_merge_conflict_is_shown_as_it_is(diff):
    assert "+<<<<<<< HEAD" in diff(notebook(), f"<<<<<<< HEAD\n{notebook()}")


@pytest.mark.parametrize("name", ["a.npz", "a.pickle", "a.png"])
def test_stored_data_is_binary_even_if_it_looks_like_text(name, diff):
    assert diff("1\n", "2\n", name) == [f"Binary files a/{name} and b/{name} differ"]
