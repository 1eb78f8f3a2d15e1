"""Choosing a device, and running a training step on a GPU as a CUDA graph."""

from __future__ import annotations  # The API page imports this with a stand-in for torch.

import gc
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor

from pacbayes_lib._core.files import environment

_WARM_UP = 3
_CAPTURING = threading.Lock()  # A process can record one graph at a time.


def resolve(device: str | torch.device) -> torch.device:
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        chosen = torch.device(device)
    except (RuntimeError, TypeError):
        chosen = None
    if chosen is None or chosen.type not in ("cpu", "cuda"):
        raise ValueError(f"device must be auto, cpu, cuda or cuda:N, got device = {device!r}")
    found = torch.cuda.device_count()
    if chosen.type == "cuda" and (chosen.index or 0) >= found:
        raise ValueError(
            f"device = {str(device)!r} is not available: torch {torch.__version__} finds "
            f'{found} CUDA devices. Use device="auto" to fall back on the CPU.'
        )
    return chosen


def hardware(device: torch.device) -> dict[str, Any]:
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu"
    return {"device": name, "threads": torch.get_num_threads()} | environment()


@contextmanager
def deterministic_convolutions() -> Iterator[None]:
    """They make a resumed run repeat an unbroken one. The caller's precision is left as it is.

    `cudnn.flags` would do, but it raises an error once `cudnn.conv.fp32_precision` has been set.
    """
    cudnn = torch.backends.cudnn
    before = cudnn.enabled, cudnn.benchmark, cudnn.deterministic
    cudnn.enabled, cudnn.benchmark, cudnn.deterministic = True, False, True
    try:
        yield
    finally:
        cudnn.enabled, cudnn.benchmark, cudnn.deterministic = before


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
