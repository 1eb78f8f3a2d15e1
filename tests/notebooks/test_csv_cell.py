"""Chapter 11's cell for a reader's table, on files as people save them."""

import numpy as np
import pytest

from pacbayes_lib.certify import labels
from pacbayes_lib.certify.tabular import data
from tools import BOOK
from tools.notebooks.conventions import tags
from tools.notebooks.runner import read

CELLS = read(BOOK / "11_your_own_data.ipynb").cells
PARAMETERS = next(cell.source for cell in CELLS if "parameters" in tags(cell))
READING = next(c.source for c in CELLS if "def read_table" in c.source).partition("if csv_path")[0]
CLEAN = "mean size,dose,label\n1.5,2,malade\n2.5,4,guéri\n3.5,6,malade\n"


def read_as_the_chapter_does(content, tmp_path, **options):
    (path := tmp_path / "table.csv").write_bytes(content)
    names = {}
    exec(f"{PARAMETERS}\n{READING}", names)
    names["csv_options"] |= options
    X, y = names["read_table"](path)
    return data.table(X), labels.for_each_row(y, len(X), "y", "label").tolist()


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN, {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace(",", ";"), {}),
        (CLEAN.replace(",", "\t"), {}),
        (CLEAN.replace(",", ", "), {}),
        (CLEAN.replace(",", " , ").replace("\n", " \n"), {}),
        (CLEAN.replace("label", " Label "), {}),
        (CLEAN.replace("2,malade", "2,malade "), {}),
        (CLEAN.replace("2,malade", "2,malade\N{NO-BREAK SPACE}"), {}),
        (CLEAN.replace("2,malade", '2," malade\t"'), {}),
        (CLEAN.replace("guéri\n", "guéri\n\n,,\n") + ",,\n", {}),
        (CLEAN.replace("\n", ",\n"), {}),
        (CLEAN.replace("\n", ",\n").replace("label,", "label"), {}),
        (CLEAN.replace(",", ";").replace(".", ","), {"decimal": ","}),
        ("My table\n" + CLEAN, {"skiprows": 1}),
        (CLEAN, {"encoding": "cp1252"}),
    ],
)
def test_it_gives_the_clean_files_table(text, options, tmp_path):
    content = text.encode(options.get("encoding", "utf-8"))
    X, y = read_as_the_chapter_does(content, tmp_path, **options)
    assert np.array_equal(X, [[1.5, 2], [2.5, 4], [3.5, 6]]) and y == ["malade", "guéri", "malade"]


@pytest.mark.parametrize("name", ["None", "NA", "N/A", "n/a", "null", "NULL", "nan", "<NA>"])
def test_a_class_may_have_a_name_that_pandas_takes_for_missing(name, tmp_path):
    _, y = read_as_the_chapter_does(CLEAN.replace("malade", name).encode(), tmp_path)
    assert y == [name, "guéri", name]


def test_labels_that_are_numbers_are_compared_as_numbers(tmp_path):
    assert read_as_the_chapter_does(b"dose,label\n2,1\n4,0 \n6,1.0\n", tmp_path)[1] == [1, 0, 1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must start with a header"),
        ("dose,label", "has no rows of data"),
        ("dose,label\n,\n\n", "has no rows of data"),
        ("dose,label\n2,\n4,\n", "y has missing values, first in row 0"),
        (CLEAN.replace("guéri", ""), "y has missing values, first in row 1"),
        (CLEAN.replace("guéri", '" "'), "y has missing values, first in row 1"),
        (CLEAN.replace("4", ""), "missing values: nan in row 1, column 'dose'"),
        (CLEAN.replace("4", "NA"), "NA in row 1, column 'dose'"),
    ],
)
def test_what_a_file_lacks_is_named(text, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read_as_the_chapter_does(text.encode(), tmp_path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace(",", ";").replace(".", ",").encode(), 'decimal=","'),
        (CLEAN.replace(".", ",").encode(), '"decimal"'),
        (f"My table\n{CLEAN}".encode(), '"skiprows"'),
        (f"Results,,\n{CLEAN}".encode(), '"skiprows"'),
        (CLEAN.encode("cp1252"), '"encoding"'),
        (CLEAN.encode("utf-16"), '"encoding"'),
        (b"a,label,label\n1,x,x\n2,y,y\n", r"must name one of .*'label.1'\], and no more"),
        (CLEAN.replace("label", "class").encode(), "label_column must name one of .*'class'"),
        (CLEAN.replace("3.5", "#DIV/0!").encode(), "#DIV/0! in row 2, column 'mean size'"),
    ],
)
def test_a_file_that_needs_an_option_gets_a_message_that_names_it(content, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        read_as_the_chapter_does(content, tmp_path)
