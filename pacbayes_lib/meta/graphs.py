"""Running a training step on a GPU as a CUDA graph."""

from __future__ import annotations  # The API page imports this with a stand-in for torch.

import gc
import threading
from collections.abc import Callable

import torch
from torch import Tensor

from pacbayes_lib._core.devices import deterministic_convolutions

_WARM_UP = 3
_CAPTURING = threading.Lock()  # A process can record one graph at a time.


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
