"""What the tools need to know about one notebook, as its own metadata states it."""

from collections.abc import Sequence
from typing import NamedTuple

from nbformat import NotebookNode

#: The entry of a notebook's metadata that holds its facts.
KEY = "book"
_NEEDS = ("torch", "fashion-mnist")
#: For each fact, what it must be, and the test of that.
_RULES = {
    "target_seconds": ("a positive whole number", lambda x: type(x) is int and x > 0),
    "needs": (
        f"a list drawn from {', '.join(_NEEDS)}",
        lambda x: isinstance(x, list) and all(need in _NEEDS for need in x),
    ),
    "colab_gpu": ("true or false", lambda x: isinstance(x, bool)),
}


class Facts(NamedTuple):
    target_seconds: int = 0  # For a run at the default preset. Only chapters have a target.
    needs: Sequence[str] = ()
    colab_gpu: bool = False


def read_facts(notebook: NotebookNode) -> Facts:
    stated = notebook.metadata.get(KEY, {})
    if not isinstance(stated, dict) or stated.keys() - _RULES.keys():
        raise ValueError(f"the metadata under {KEY} may set {', '.join(_RULES)}, got {stated}")
    for name, value in stated.items():
        wanted, is_valid = _RULES[name]
        if not is_valid(value):
            raise ValueError(f"{name} in the metadata must be {wanted}, got {value!r}")
    return Facts(**stated)
