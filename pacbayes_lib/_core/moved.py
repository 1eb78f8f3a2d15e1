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
    "meta.pool.Pool": "pool.Pool",
}


def find(module: str, name: str) -> Any:
    """The class that was called `name` in `module`."""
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
