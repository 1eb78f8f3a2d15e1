"""Small problems and modules for the tests of `certify_network`."""

import math
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

import pacbayes_lib as pb
from pacbayes_lib.certify import certify_network


def quick(module, X, y, **options):
    settings = {"steps": 4, "draws": 20, "progress": False, "device": "cpu"}
    return certify_network(module, X, y, **settings | options)


def blobs(n=300, seed=0):
    """Rows of four numbers, from three classes that hardly overlap."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n)
    return (np.eye(4)[y] + 0.2 * rng.normal(size=(n, 4))).astype(np.float32), y


def images(n=300, seed=0):
    X, y = blobs(n, seed)
    return X.reshape(n, 1, 2, 2).repeat(2, 2).repeat(2, 3), y


def tokens(n=300, seed=0):
    """Sentences of five words from 1 to 9, or fewer and then zeros. The first gives the class."""
    rng = np.random.default_rng(seed)
    X = rng.integers(1, 10, size=(n, 5)) * (np.arange(5) < rng.integers(2, 6, size=(n, 1)))
    return X, X[:, 0] % 3


def mlp(activation=nn.ReLU, width=8):
    return nn.Sequential(nn.Linear(4, width), activation(), nn.Linear(width, 3))


def cnn():
    return nn.Sequential(
        nn.Conv2d(1, 4, 3),
        nn.BatchNorm2d(4),
        nn.ReLU(inplace=True),
        nn.Dropout(0.3),
        nn.Flatten(),
        nn.Linear(16, 3),
    )


def good_linear():
    """Nearly the best classifier of `blobs`, made with no data."""
    module = nn.Linear(4, 3, bias=False)
    nn.init.eye_(module.weight)
    return module


class Custom(nn.Module):
    """A module whose forward is `function(self, x)`, with these layers."""

    def __init__(self, function, **layers):
        super().__init__()
        self.function = function
        for name, layer in layers.items():
            setattr(self, name, layer)

    def forward(self, x):
        return self.function(self, x)


def recurrent(batch_first=True):
    return Custom(
        lambda self, x: self.head(self.lstm(self.words(x))[0].mean(1)),
        words=nn.Embedding(10, 6),
        lstm=nn.LSTM(6, 6, 2, dropout=0.2, batch_first=batch_first),
        head=nn.Linear(6, 3),
    )


def tensors(module):
    return {name: x.detach().to_dense().clone() for name, x in module.state_dict().items()}


def assert_same_tensors(ours, theirs):
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


def saved(result):
    """The arrays of a result's file."""
    with tempfile.TemporaryDirectory() as folder:
        result.save(Path(folder) / "network.npz")
        with np.load(Path(folder) / "network.npz") as file:
            return {name: torch.tensor(x) for name, x in file.items() if name != "header"}


def prior_mean(result):
    """The parameters and buffers of the module on which every prior is centred."""
    return {name[7:]: x for name, x in saved(result).items() if name.startswith("module/")}


def gaussian(result, module):
    """Each weight's prior mean, its unit (Chapter 15), and its posterior mean and deviation."""
    arrays = saved(result)
    parts = [arrays[f"module/{name}"].double() for name, _ in module.named_parameters()]
    units = [torch.full_like(w, w[0].numel() ** -0.5 if w.ndim > 1 else 0.2) for w in parts]
    centre, unit = (torch.cat([w.flatten() for w in x]).float().double() for x in (parts, units))
    return centre, unit, centre + unit * arrays["shift"], unit * arrays["deviation"]


def assert_follows_from_its_ingredients(record, n, delta):
    q, kl, grid_term = record["q"], record["kl"], record["grid_term"]
    if grid_term:
        expected = pb.kl_inverse(q, (kl + grid_term + math.log(2 * n**0.5 / (0.45 * delta))) / n)
    else:
        assert kl == record["step"] == 0
        expected = pb.kl_inverse(q, math.log(1 / (0.45 * delta)) / n)
    assert record["bound"] == pytest.approx(expected, abs=1e-8)
    # The variance of numbers in [0, 1] lies between 0 and that of a coin with their mean.
    mean, draws = record["q_estimate"], record["draws"]
    least, most = (
        pb.empirical_bernstein_bound(mean, variance, draws, delta / 10)
        for variance in (0, min(mean * (1 - mean) * draws / (draws - 1), 0.5))
    )
    assert least <= q <= most + 1e-4
