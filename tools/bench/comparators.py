"""The excess, speed and memory of `fit_comparator`, on the four panels of the paper's Figure 2."""

import time
from collections.abc import Iterator

import numpy as np
import torch

from pacbayes_lib.bounds.moment import log_pmf
from pacbayes_lib.comparators import fit_comparator
from pacbayes_lib.comparators.atoms import Atoms
from pacbayes_lib.comparators.network import ConvexNetwork, fit_network
from tools.bench import Row, alone, seconds
from tools.runs.figure2 import DELTA, PANELS, N

_PLANES_GAPS = {"c": 4e-4, "d": 2e-5}


def _atoms(panel: str) -> Atoms:
    return Atoms.checked(PANELS[panel]["atoms"], None, N, DELTA)


def _fits() -> list[Row]:
    rows = []
    for family, name in [*(("network", name) for name in PANELS), ("planes", "c"), ("planes", "d")]:
        atoms, start = _atoms(name), time.perf_counter()
        fit = fit_comparator(n=N, delta=DELTA, family=family, progress=False, **PANELS[name])
        taken, lowest = time.perf_counter() - start, atoms.conjectured_bounds.mean()
        excess, limit = fit.expected_bound - lowest, 1e-4
        if family == "planes":
            limit = _PLANES_GAPS[name]
        elif len(atoms) > 1:
            limit = atoms.catoni_bounds(atoms.best_beta()).mean() - lowest
        target = f"excess {limit:.2e}" + ", 10 s" * (family == "planes")
        met = 0 <= excess < limit and (family == "network" or taken < 10)
        rows.append(
            Row(f"{family}, panel ({name})", f"excess {excess:.3e} in {taken:.1f} s", target, met)
        )
    return rows


def _plain_step(network: ConvexNetwork, optimiser: torch.optim.Optimizer, atoms: Atoms) -> None:
    """Differentiate through 10,000 values of r, and invert on a grid of as many."""
    r = torch.linspace(0, 1, 10_000)
    lattice = torch.meshgrid(torch.arange(N + 1) / N, r, indexing="xy")
    terms = torch.tensor(log_pmf(N, r.double().numpy())).float() + N * network(*lattice)
    level = float(atoms.alpha[0]) + terms.logsumexp(1).max() / N
    values = network(torch.full_like(r, atoms.q[0]), r)
    last = int((values <= level).nonzero().max().clamp(max=r.numel() - 2))
    slope = ((values[last + 1] - values[last]) / r[1]).detach()
    optimiser.zero_grad()
    (r[last] + (level - values[last]) / slope).backward()
    optimiser.step()


def measure() -> Iterator[Row]:
    rows, peak = alone(_fits)
    yield from rows
    yield Row("peak memory of those fits", f"{peak:.2f} GB", "2 GB", peak < 2)

    rng = np.random.default_rng(0)
    for size in (5, 32):
        many = rng.random((size, 2)) * [0.5, 15]
        start = time.perf_counter()
        fit_comparator(many, N, DELTA, progress=False)
        yield Row(f"planes, {size} random atoms", f"{time.perf_counter() - start:.1f} s")

    atoms, network = _atoms("a"), ConvexNetwork(256, seed=0)
    optimiser = torch.optim.Adam(network.parameters(), 5e-3)
    plain = seconds(lambda: _plain_step(network, optimiser, atoms))
    ours = seconds(lambda: fit_network(atoms, 256, 200, 0, lambda estimate: None)) / 200
    yield Row(
        "a network step against a plain one, 256 units",
        f"{plain / ours:.0f} times as fast ({1e3 * ours:.1f} ms, {plain:.2f} s)",
        "100 times",
        plain / ours >= 100,
    )
