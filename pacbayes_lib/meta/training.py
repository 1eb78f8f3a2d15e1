"""A whole run of meta-training: its presets, its checkpoints and its progress."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from pacbayes_lib._core import check
from pacbayes_lib._core.devices import resolve
from pacbayes_lib._core.files import as_path, environment, replace_file
from pacbayes_lib._core.progress import bar
from pacbayes_lib.meta.learner import Learner
from pacbayes_lib.meta.models import Design, build
from pacbayes_lib.meta.storage import Record, read, section
from pacbayes_lib.meta.trainer import Schedule, Trainer
from pacbayes_lib.presets import by_preset

PRESETS = {"smoke": 1_280, "reduced": 96_000, "paper": 800_000}  # tasks
_FUNCTIONS = 80_000
_CPU_BATCH, _GPU_BATCH = 32, 256
_FEWEST_GPU_STEPS = 3000  # A batch grows only while it leaves this many steps.
_MOST_TASKS, _LARGEST_BATCH = 10**9, 8192


class Plan(NamedTuple):
    """The checked arguments of `train`. The batch size is None until a device is known."""

    design: Design
    tasks: int
    batch_size: int | None
    seed: int


def _checked_plan(
    design: Design, preset: str, tasks: int | None, batch_size: int | None, seed: int
) -> Plan:
    preset_tasks = by_preset(preset, **PRESETS)
    tasks = preset_tasks if tasks is None else check.single_count("tasks", tasks, _MOST_TASKS)
    if batch_size is not None:
        batch_size = check.single_count("batch_size", batch_size, _LARGEST_BATCH)
    return Plan(design, tasks, batch_size, check.seed(seed))


def train(
    objective: str = "catoni",
    n: int = 30,
    prior_fraction: float = 0.4,
    *,
    delta: float = 0.1,
    model: str = "cnn",
    preset: str = "reduced",
    tasks: int | None = None,
    batch_size: int | None = None,
    seed: int = 0,
    device: str = "auto",
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = True,
) -> Learner:
    """Meta-learn a learner whose mean bound on the paper's tasks is low.

    Args:
        objective: ``"catoni"`` (β is learned), ``"pac_bayes_kl"``, ``"convex"`` (Δ is learned),
            ``"conjectured"`` (not a certificate), or the test-set learner, scored as
            ``"binomial"`` or ``"chernoff"``.
        n: The size of a whole data set, at most 1,000.
        prior_fraction: The share of it that the prior, or the test-set classifier, learns from.
            The count is rounded to the nearest, and must leave a risk set.
        delta: The probability of failure that the bound is tuned for.
        model: ``"cnn"`` or ``"mlp"``, the kind of neural process.
        preset: ``"smoke"`` (seconds), ``"reduced"`` (about a minute on a CPU) or ``"paper"`` (ten
            passes over 80,000 functions, with new inputs on each pass).
        tasks: The number of data sets to train on, in place of the preset's. At most 10⁹.
        batch_size: By default 32, and on a GPU up to 256 for long runs. At most 8,192.
        seed: Fixes the result on a given device and number of threads.
        device: ``"auto"`` takes CUDA if there is one. Or ``"cpu"``, ``"cuda"`` or ``"cuda:1"``.
        checkpoint: A file that is replaced every 100 steps or sooner. The same call resumes from
            it, to the same result if the device and the number of threads are the same too.
        progress: Whether to show a bar.

    Raises:
        FloatingPointError: If the loss stops being finite. The last good checkpoint is kept.
    """
    design = Design(objective, n, prior_fraction, delta, model)
    plan = _checked_plan(design, preset, tasks, batch_size, seed)
    place, path = resolve(device), None if checkpoint is None else as_path(checkpoint)
    return Learner(run(plan, place, path, progress), place)


def plan_from(setting: Mapping[str, Any]) -> Plan:
    """The plan for some of `train`'s arguments, with its defaults for the others."""
    defaults, of_design = signature(train).parameters, signature(Design).parameters
    names = [*of_design, "preset", "tasks", "batch_size", "seed"]
    for name in setting:
        check.one_of("a setting's name", name, names)
    given = {name: setting.get(name, defaults[name].default) for name in names}
    design = Design(*(given.pop(name) for name in of_design))
    return _checked_plan(design, **given)


@torch.inference_mode(False)
def run(plan: Plan, device: torch.device, checkpoint: Path | None, progress: bool) -> Record:
    clocks = {"seconds": time.perf_counter, "cpu_seconds": time.process_time}
    starts = {name: clock() for name, clock in clocks.items()}
    record = _resumable(checkpoint, plan) if checkpoint and checkpoint.exists() else None
    done, history = 0, []
    batch_size = plan.batch_size or _suitable_batch(plan.tasks, device)
    if record:
        done, batch_size = record.training["steps"], record.training["batch_size"]
        starts = {name: start - record.training[name] for name, start in starts.items()}
        history = record.sections["history"]["loss"].tolist()
    schedule = Schedule(plan.tasks, min(plan.tasks, _FUNCTIONS), batch_size, plan.seed)
    if record and done == schedule.steps:
        return record
    trainer = Trainer(record.model() if record else build(plan.design, plan.seed), schedule, device)
    if record:
        trainer.load_optimiser_state(record.tensors("optimiser"))
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
    machine = {"device": name, "threads": torch.get_num_threads()} | environment()
    stride = min(100, -(-schedule.steps // 10))

    with bar(None, schedule.steps, progress, initial=done, unit="step") as shown:
        while True:
            steps = range(done, min(done + stride, schedule.steps))
            total = torch.zeros((), dtype=torch.float32, device=device)
            for index in steps:
                total += trainer.step(index)
            history.append(total.item() / len(steps))
            sections = {
                "weights": section(trainer.model.state_dict()),
                "history": {"loss": np.array(history)},
                "optimiser": section(trainer.optimiser_state()),
            }
            if not all(np.isfinite(x).all() for part in sections.values() for x in part.values()):
                kept = (
                    f"{checkpoint} keeps step {done}" if checkpoint and done else "nothing is saved"
                )
                raise FloatingPointError(
                    f"the loss or its gradient stopped being finite between steps {done + 1} and "
                    f"{steps.stop}; {kept}. Try another seed or a larger batch_size, in a new run."
                )
            done = steps.stop
            taken = {name: round(clock() - starts[name], 1) for name, clock in clocks.items()}
            training = asdict(schedule) | taken | {"steps": done, "hardware": machine}
            record = Record(plan.design, training, sections)
            if checkpoint:
                replace_file(checkpoint, record.to_bytes())
            shown.set_postfix(loss=f"{history[-1]:.4f}", refresh=False)
            shown.update(len(steps))
            if done == schedule.steps:
                return record


def _suitable_batch(tasks: int, device: torch.device) -> int:
    largest = _GPU_BATCH if device.type == "cuda" else _CPU_BATCH
    return min(largest, max(_CPU_BATCH, tasks // _FEWEST_GPU_STEPS))


def _resumable(checkpoint: Path, plan: Plan) -> Record:
    record = read(checkpoint)
    stored = asdict(record.design) | record.training
    asked = asdict(plan.design) | {"tasks": plan.tasks, "seed": plan.seed}
    if plan.batch_size:
        asked["batch_size"] = plan.batch_size
    other = [f"{k} = {stored.get(k)!r}, not {v!r}" for k, v in asked.items() if stored.get(k) != v]
    if other or "optimiser" not in record.sections:
        cause = f"is from a run with {'; '.join(other)}" if other else "holds no optimiser"
        raise ValueError(f"{checkpoint} {cause}. It is unchanged: name another checkpoint.")
    return record
