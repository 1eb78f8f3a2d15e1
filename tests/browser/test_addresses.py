"""What the built pages hold for other people's links: released anchors, and the API's entries."""

import ast
import inspect
import json
import pkgutil
import textwrap
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from tools import SITE

#: Every released page, with the anchors of its statements, or of the library's names. Add to this,
#: and never take away. A heading's anchor follows its words, and may change.
RELEASED = json.loads(Path(__file__).with_name("released_anchors.json").read_bytes())


def article(name):
    page = (SITE / "book" / f"{name}.html").read_bytes()
    return BeautifulSoup(page, "html.parser").select_one("article")


def public_fields(cls):
    """What a class declares, and what its methods assign to `self`."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(cls)))
    assigned = {
        node.attr
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) == "self"
    }
    return {name for name in {*inspect.get_annotations(cls), *assigned} if name[0] != "_"}


def descriptions(entry):
    """Those of a class's own entries, and those in its list of variables."""
    found = {
        field.dt["id"].rpartition(".")[2]: field.dd.text
        for field in entry.select("dl.attribute, dl.property")
    }
    for variables in entry.select(":scope > dd > dl.field-list > dd"):
        for item in variables.select("p:has(> strong)"):
            found[item.strong.text] = item.text.partition("–")[2]
    return {name: text.strip() for name, text in found.items() if text.strip()}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_address_still_exists(name):
    anchors = {element["id"] for element in article(name).select("[id]")}
    assert set(RELEASED[name]) - anchors == set()


def test_every_public_field_has_its_own_description():
    entries, faults = article("api").select("dl.py.class"), []
    assert len(entries) > 10
    for entry in entries:
        name, described = entry.dt["id"], descriptions(entry)
        if ".explorers." in name:  # An explorer's parameters are described by its controls.
            continue
        texts = list(described.values())
        for field in sorted(public_fields(pkgutil.resolve_name(name))):
            if texts.count(described.get(field)) != 1:
                faults.append(f"{name}.{field}")
    assert faults == []


def test_the_table_of_bounds_links_each_function_to_its_entry():
    names = article("bounds").select("td code")
    assert len(names) > 10
    assert [name.parent.get("href") for name in names] == [
        f"api.html#pacbayes_lib.{name.text.removeprefix('pb.')}" for name in names
    ]
