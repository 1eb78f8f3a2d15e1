"""Executing a notebook with papermill, and writing it back only if every cell ran."""

import tempfile
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbformat import NotebookNode

from pacbayes_lib._core.files import replace_file
from tools.notebooks.conventions import format_code, normalise


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def execute(notebook: NotebookNode, **parameters: Any) -> NotebookNode:
    """Run a copy of the notebook in an empty folder, as a reader who has only that file would."""
    return _execute(notebook, parameters, kernel_options=[])


def _execute(
    notebook: NotebookNode, parameters: dict[str, Any], kernel_options: list[str]
) -> NotebookNode:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "notebook.ipynb"
        nbformat.write(notebook, path)
        # papermill itself only warns of a parameter that the notebook does not have.
        for name in parameters.keys() - papermill.inspect_notebook(str(path)).keys():
            raise ValueError(f"the notebook has no parameter {name!r}")
        return papermill.execute_notebook(
            path,
            None,
            parameters=parameters,
            cwd=folder,
            progress_bar=False,
            extra_arguments=kernel_options,
        )


def refresh(notebook: NotebookNode, path: Path) -> None:
    """Execute at the default preset and store the result at `path`."""
    figures = Path(__file__).with_name("figures.py")
    first = f"__import__('runpy').run_path({str(figures)!r})['install']()"
    options = [f"--IPKernelApp.exec_lines={first}"]
    _write(normalise(_execute(format_code(normalise(notebook)), {}, options)), path)


def store(draft: NotebookNode, path: Path) -> bool:
    """Store a draft at `path`. It is run only if its code has changed, and that is returned."""
    draft = normalise(format_code(normalise(draft)))
    new, old = _code(draft), _code(read(path)) if path.exists() else []
    if [cell.source for cell in new] != [cell.source for cell in old]:
        refresh(draft, path)
        return True
    for cell, stored in zip(new, old, strict=True):
        cell.update(outputs=stored.outputs, execution_count=stored.execution_count)
    _write(draft, path)
    return False


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def _write(notebook: NotebookNode, path: Path) -> None:
    replace_file(path, nbformat.writes(nbformat.from_dict(notebook)) + "\n")
