"""Record what a release offers and stores, for the tests that hold later versions to it.

Copy this folder into a checkout of that release, and run `python -m tests.released.record FOLDER`
from its root.
"""

import importlib
import inspect
import json
import pickle
import re
import sys
from pathlib import Path

from pacbayes_lib import meta
from pacbayes_lib.meta.trainer import Trainer
from tests.released import results

MODULES = ["", ".certify", ".comparators", ".constraints", ".differentiable", ".explorers"]
MODULES += [".finite", ".meta", ".plots", ".pool", ".presets", ".stored", ".tasks"]
RUN = {"objective": "binomial", "tasks": 320, "device": "cpu", "progress": False}


def arguments(function):
    """Each parameter's name, kind and default."""
    parameters = inspect.signature(function).parameters.values()
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in parameters
    ]


def interface():
    found = {}
    for module in (importlib.import_module(f"pacbayes_lib{name}") for name in MODULES):
        own = [
            n for n, x in vars(module).items() if getattr(x, "__module__", "") == module.__name__
        ]
        for name in getattr(module, "__all__", own):
            thing, path = getattr(module, name), f"{module.__name__}:{name}"
            if name.startswith("_"):
                continue
            if name.endswith("Explorer"):
                explorer = thing()
                found[path] = {"repr": repr(explorer), "readouts": list(explorer.readouts())}
                continue
            found[path] = None if name.endswith(("Warning", "Error")) else arguments(thing)
            for member, value in vars(thing).items() if inspect.isclass(thing) else ():
                if not member.startswith("_"):
                    is_method = inspect.isfunction(value)
                    found[f"{path}.{member}"] = arguments(value) if is_method else None
    return found


def notebook_parameters(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    cell = next(cell for cell in cells if "parameters" in cell["metadata"].get("tags", []))
    return re.findall(r"^(\w+) =", "".join(cell["source"]), re.MULTILINE)


def make_targets(root):
    return re.search(r"\.PHONY: (.+)", (root / "Makefile").read_text())[1].split()


def true_risks(learner):
    return learner.evaluate(meta.sample_tasks(8)).true_risk.tolist()


def main(folder):
    record = {"interface": interface(), "make": make_targets(Path())}
    record["notebooks"] = {
        p.name: notebook_parameters(p) for p in sorted(Path().glob("book/*.ipynb"))
    }
    record["results"] = {}
    for name, make in results.MAKERS.items():
        result = make()
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(result))
        record["results"][name] = {"answers": results.answers(result)}
        if hasattr(result, "to_dict"):
            record["results"][name] |= {"record": result.to_dict(), "statement": str(result)}
        if hasattr(result, "save"):
            result.save(folder / f"{name}.npz")

    learner = meta.train(**RUN)
    learner.save(folder / "weights.npz")
    record["learner"] = true_risks(learner)

    def step_or_stop(self, index, step=Trainer.step):
        if index == 5:
            raise KeyboardInterrupt
        return step(self, index)

    Trainer.step = step_or_stop
    try:
        meta.train(**RUN, checkpoint=folder / "checkpoint.npz")
    except KeyboardInterrupt:
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in record.items())
        text = ",\n".join(lines).replace(', "pacbayes_lib', ',\n"pacbayes_lib')
        (folder / "record.json").write_text(f"{{{text}}}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
