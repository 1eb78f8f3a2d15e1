"""The round trip between a stored notebook and a Markdown draft of it, through jupytext."""

from pathlib import Path

import jupytext
import yaml
from nbformat import NotebookNode

from tools import ROOT
from tools.notebooks import facts
from tools.notebooks.conventions import tags
from tools.notebooks.runner import read

DRAFTS = ROOT / "drafts"


def draft_path(notebook: Path) -> Path:
    return DRAFTS / f"{notebook.stem}.md"


def write_draft(path: Path) -> Path:
    """Write the notebook as Markdown. A draft that says something else is never overwritten."""
    notebook, draft = read(path), draft_path(path)
    notebook.cells = [cell for cell in notebook.cells if "setup" not in tags(cell)]
    notebook.metadata["jupytext"] = {
        "notebook_metadata_filter": f"{facts.KEY},-all",
        "cell_metadata_filter": "tags,name,alt",
    }
    text = jupytext.writes(notebook, "md")
    if draft.exists() and _content(read_draft(path)) != _content(notebook):
        raise ValueError(f"{draft} differs from {path.name}: save it, or delete it to start again")
    draft.parent.mkdir(exist_ok=True)
    draft.write_text(text, encoding="utf-8")
    return draft


def read_draft(path: Path) -> NotebookNode:
    draft = draft_path(path)
    if not draft.exists():
        raise ValueError(f"there is no draft {draft}: make one with the edit command")
    try:
        return jupytext.reads(draft.read_text(encoding="utf-8"), "md")
    except yaml.YAMLError as error:
        raise ValueError(f"the header of {draft} is not valid YAML: {error}") from None


def _content(notebook: NotebookNode) -> list[object]:
    cells = [(cell.source, tags(cell), cell.metadata.get("alt")) for cell in notebook.cells]
    return [notebook.metadata.get(facts.KEY), *cells]
