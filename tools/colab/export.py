"""Write the files of the branch that Colab opens: `python -m tools.colab.export FOLDER`."""

import argparse
from pathlib import Path

from pacbayes_lib._core.files import replace_file
from tools import repository
from tools.course.pack import student_notebook
from tools.notebooks import copies
from tools.notebooks.conventions import chapters
from tools.repository import Repository

_README = """\
# Notebooks for Colab

These are generated from [the book's chapters]({source}), and replaced whenever the book is
published, so edits made here are lost. Those in `students/` have no solutions.
Open them from [the book]({site}).
"""


def export(home: Repository, folder: Path) -> None:
    for path in chapters():
        copies.write(copies.standalone(path, home, home.colab), folder / path.name)
        student = copies.standalone(
            path, home, lambda name: home.colab(student_notebook(Path(name)))
        )
        copies.write(copies.without_solutions(student), folder / student_notebook(path))
    readme = _README.format(source=home.source("book"), site=home.page(""))
    replace_file(folder / "README.md", readme)


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.colab.export", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    folder = parser.parse_args().folder
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        parser.error(f"{folder} is not an empty folder, and its files could be overwritten")
    try:
        home = repository.find()
    except ValueError as error:
        parser.error(str(error))
    if home is None:
        parser.error("the book has no address on GitHub: set repository.url in _config.yml")
    export(home, folder)


if __name__ == "__main__":
    main()
