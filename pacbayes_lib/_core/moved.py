"""The migration for stored pickles, which name each class by the module that it was in."""

import importlib
import sys
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

#: Each class that a release could pickle and that has moved since, and where it is now.
MOVED = {
    "_tasks.Tasks": "tasks.Tasks",
    "certify.data.Scaling": "certify.tabular.data.Scaling",
    "certify.deep.gaussian.Gaussian": "certify.network.gaussian.Gaussian",
    "certify.deep.gaussian.Network": "certify.network.gaussian.FlatModule",
    "certify.deep.predictor.Predictor": "certify.network.predictor.Predictor",
    "certify.deep.result.NetworkCertificate": "certify.network.result.NetworkCertificate",
    "certify.holdout_result.HoldoutCertificate": "certify.holdout.result.HoldoutCertificate",
    "certify.network.Layer": "certify.tabular.classifier.Layer",
    "certify.network.Network": "certify.tabular.classifier.GaussianClassifier",
    "certify.result.Certificate": "certify.tabular.result.Certificate",
    "comparators.network.Network": "comparators.network.SoftplusComparator",
    "constraints.diagnostics.Diagnostics": "constraints.draws.Diagnostics",
    "constraints.diagnostics.MixingWarning": "constraints.draws.MixingWarning",
    "meta.layers.Convolutions": "meta.networks.Convolutions",
    "meta.layers.Dense": "meta.networks.Dense",
    "meta.layers.SetConvolution": "meta.networks.SetConvolution",
    "meta.layers.Waves": "meta.networks.Waves",
    "meta.pool.Pool": "pool.Pool",
}


def find(module: str, name: str) -> Any:
    """The class that was called `name` in `module`. It is such a module's `__getattr__`."""
    place = MOVED.get(f"{module.partition('.')[2]}.{name}")
    if place is None:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    module, _, name = place.rpartition(".")
    return getattr(importlib.import_module(f"pacbayes_lib.{module}"), name)


class FormerModules:
    """An import hook. It is asked last, and so only for a module that is no longer there."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if any(f"pacbayes_lib.{former}".startswith(f"{name}.") for former in MOVED):
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's own kind of module will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(find, module.__name__)


sys.meta_path.append(FormerModules())
