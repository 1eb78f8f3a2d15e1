"""Choosing a device, and making torch's work on it repeatable. This module loads torch."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch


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


def generator(rng: np.random.Generator, device: str | torch.device = "cpu") -> torch.Generator:
    """Its stream differs from that of `torch.manual_seed(seed)`, which may have made a module."""
    return torch.Generator(device).manual_seed(int(rng.integers(2**63)))


@contextmanager
def seeded(rng: np.random.Generator, cuda: bool) -> Iterator[None]:
    """Seed torch's global streams, which the caller then gets back as they were."""
    with torch.random.fork_rng(range(torch.cuda.device_count()) if cuda else []):
        seed = int(rng.integers(2**63))
        torch.default_generator.manual_seed(seed)
        if cuda:
            torch.cuda.manual_seed_all(seed)
        yield


@contextmanager
def deterministic_convolutions(allow_cudnn: bool = True) -> Iterator[None]:
    """The caller's precision is left as it is, and cuDNN stays off if they have turned it off.

    `cudnn.flags` would do, but it raises an error once `cudnn.conv.fp32_precision` has been set.
    """
    cudnn = torch.backends.cudnn
    before = cudnn.enabled, cudnn.benchmark, cudnn.deterministic
    cudnn.enabled, cudnn.benchmark, cudnn.deterministic = before[0] and allow_cudnn, False, True
    try:
        yield
    finally:
        cudnn.enabled, cudnn.benchmark, cudnn.deterministic = before
