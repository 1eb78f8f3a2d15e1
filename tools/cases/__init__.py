"""Inputs that break a certificate's assumption, and inputs that only look as if they might.

The tests run each once, and `make bench` runs each over many seeds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn

from pacbayes_lib.certify import NetworkCertificate, certify_network

Rng = np.random.Generator


def noise(rng: Rng, rows: int = 1000, columns: int = 8) -> tuple[Any, Any]:
    """Labels that are coin flips, so that every predictor's true risk is 0.5."""
    return rng.normal(size=(rows, columns)), rng.integers(2, size=rows)


def signal(rng: Rng, rows: int = 1000, columns: int = 8) -> tuple[Any, Any]:
    X, y = noise(rng, rows, columns)
    return X + 1.5 * y[:, None] / columns**0.5, y


def short_run(module: nn.Module, X: Any, y: Any, **options: Any) -> NetworkCertificate:
    settings: dict[str, Any] = {"steps": 60, "draws": 300, "device": "cpu", "progress": False}
    return certify_network(module, X, y, **settings | options)


def run(case: Callable[..., Any], seed: int, **options: Any) -> Any:
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        return case(np.random.default_rng(seed), seed=seed, **options)
