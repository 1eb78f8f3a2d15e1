"""Names that a package offers without importing them, and so torch, until they are used."""

import importlib
import sys
from collections.abc import Callable
from typing import Any


def attributes(package: str, *modules: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`. Its `modules` are searched in this order."""
    public = sys.modules[package].__all__

    def find(name: str) -> Any:
        for module in modules if name in public else ():
            if name in (found := vars(importlib.import_module(f"{package}.{module}"))):
                return found[name]
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find, lambda: sorted({*vars(sys.modules[package]), *public})
