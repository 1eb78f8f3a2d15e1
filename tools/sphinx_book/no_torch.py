"""Builds the API page with a stand-in for torch, since `make book` does not install it."""

import importlib
import sys
from typing import Any

from sphinx.application import Sphinx
from sphinx.ext.autodoc.mock import _MockObject, mock
from sphinx.util import logging

# These also import SciPy's statistics, which fails if the stand-in is already in place.
from pacbayes_lib import certify, meta


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", _load_lazy_names)


def _load_lazy_names(app: Sphinx) -> None:
    """autodoc has its stand-in only while it imports a package, and these names load later."""
    if not (absent := getattr(app.config, "autodoc_mock_imports", None)):
        return
    app.connect("build-finished", _check)
    with mock(absent):
        # The stand-in's own decorator would hide the signature of a constructor.
        vars(importlib.import_module("torch"))["inference_mode"] = lambda _: lambda kept: kept
        # Annotations such as `Tensor | None` are evaluated as a module is imported.
        stand_in: Any = _MockObject
        stand_in.__or__ = stand_in.__ror__ = lambda self, other: self
        for package in (certify, meta):
            for name in package.__all__:
                getattr(package, name)


def _check(app: Sphinx, error: Exception | None) -> None:
    if "torch" in sys.modules:
        logging.getLogger(__name__).warning("building the site imported torch")
