"""One step of meta-training. Nothing in it waits for the host."""

import gc
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from pacbayes_lib import tasks
from pacbayes_lib._core.devices import deterministic_convolutions
from pacbayes_lib.meta.models import Model

_MAX_GRADIENT_NORM = 1.0
_RISE, _FALL = 0.05, 0.7  # The shares of a run over which the learning rate rises and falls.
_WARM_UP = 3
_CAPTURING = threading.Lock()  # A process can record one graph at a time.


@dataclass(frozen=True)
class Schedule:
    """`tasks` data sets in all, labelled by a pool of `functions` that is passed over in turn."""

    tasks: int
    functions: int
    batch_size: int
    seed: int

    @property
    def steps(self) -> int:
        return -(-self.tasks // self.batch_size)

    def rate(self, step: int) -> float:
        return min(1, (step + 1) / (_RISE * self.steps), (1 - step / self.steps) / _FALL)


class TaskStream:
    """Batches drawn on the device. A batch depends on the step alone, so there is no state to save.

    Each pass over the pool has new inputs.
    """

    def __init__(self, n: int, schedule: Schedule, device: torch.device) -> None:
        self.n, self.schedule = n, schedule
        pool = tasks.sample_functions(schedule.functions, schedule.seed, "training")
        self.pool, self.frequencies, self.phases = (
            torch.tensor(x, dtype=torch.float32, device=device)
            for x in (pool * tasks.AMPLITUDES, tasks.FREQUENCIES, tasks.PHASES)
        )
        self.rng = torch.Generator(device if device.type == "cuda" else "cpu")

    def draw(self, step: int) -> tuple[Tensor, Tensor]:
        size, seeds = self.schedule.batch_size, np.random.SeedSequence([step, self.schedule.seed])
        self.rng.manual_seed(int(seeds.generate_state(1)[0]))
        x = self.pool.new_empty(size, self.n).uniform_(-tasks.EDGE, tasks.EDGE, generator=self.rng)
        rows = torch.arange(step * size, (step + 1) * size, device=x.device) % len(self.pool)
        terms = torch.cos(x[..., None] * self.frequencies - self.phases) * self.pool[rows, None]
        return x, 2 * (terms.sum(-1) > 0).to(x.dtype) - 1


class GraphedStep:
    """A step on CUDA. The first calls run it; the next records it as a graph, and all replay that.

    That saves launching hundreds of short kernels. The step must keep its state in place.
    """

    def __init__(self, step: Callable[[Tensor, Tensor], Tensor], device: torch.device) -> None:
        self.step, self.device, self.calls = step, device, 0
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(device)

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        self.calls += 1
        with torch.cuda.device(self.device):
            if self.calls <= _WARM_UP + 1:
                with _CAPTURING, deterministic_convolutions():
                    self._prepare(x, y)
            if self.calls > _WARM_UP:
                self.x.copy_(x)
                self.y.copy_(y)
                self.graph.replay()
        return self.loss

    def _prepare(self, x: Tensor, y: Tensor) -> None:
        self.x, self.y = x.clone(), y.clone()
        if self.calls > _WARM_UP:
            gc.collect()  # An earlier run's graph, freed in the middle, would spoil the recording.
            with torch.cuda.graph(
                self.graph, stream=self.stream, capture_error_mode="thread_local"
            ):
                self.loss = self.step(self.x, self.y)
        else:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                self.loss = self.step(self.x, self.y)
            torch.cuda.current_stream().wait_stream(self.stream)


class Trainer:
    def __init__(self, model: Model, schedule: Schedule, device: torch.device) -> None:
        self.model, self.schedule = model.to(device), schedule
        self.stream = TaskStream(model.design.n, schedule, device)
        groups, self.on_gpu = model.groups(), device.type == "cuda"
        self.peak_rates = [group["lr"] for group in groups]
        if self.on_gpu:  # A graph reads its learning rates from memory.
            groups = [group | {"lr": torch.zeros((), device=device).float()} for group in groups]
        self.optimiser = torch.optim.Adam(
            groups, betas=(0.9, 0.99), fused=device.type != "meta", capturable=self.on_gpu
        )
        self.update: Callable[[Tensor, Tensor], Tensor]
        self.update = GraphedStep(self.plain_update, device) if self.on_gpu else self.plain_update

    def step(self, index: int) -> Tensor:
        """Take step number `index`, and return its loss, which the next step may overwrite."""
        for group, peak in zip(self.optimiser.param_groups, self.peak_rates, strict=True):
            rate = peak * self.schedule.rate(index)
            group["lr"] = group["lr"].fill_(rate) if self.on_gpu else rate
        return self.update(*self.stream.draw(index))

    @torch.enable_grad()
    def plain_update(self, x: Tensor, y: Tensor) -> Tensor:
        self.optimiser.zero_grad()
        loss = self.model(x, y).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.process.parameters(), _MAX_GRADIENT_NORM)
        self.optimiser.step()
        self.model.clamp_parameters()
        return loss.detach()

    def optimiser_state(self) -> dict[str, Tensor]:
        """The optimiser's state, by the name of each parameter."""
        return {
            f"{name}/{key}": value
            for name, weights in self.model.named_parameters()
            for key, value in self.optimiser.state[weights].items()
        }

    def load_optimiser_state(self, state: dict[str, Tensor]) -> None:
        for name, weights in self.model.named_parameters():
            self.optimiser.state[weights] = {
                key: state[f"{name}/{key}"].to(weights.device)
                for key in ("step", "exp_avg", "exp_avg_sq")
            }
