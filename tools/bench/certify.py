"""The bounds that `certify` gives on real data, and how its cost grows with the rows."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets

import pacbayes_lib as pb
from pacbayes_lib.certify import certify
from tools.bench import Row, alone

#: The model, the prior fraction and the target.
_CASES = {
    "breast cancer": ("linear", 0.3, 0.085),
    "wine, the first cultivar against the rest": ("linear", 0.3, 0.15),
    "digits 0-4 against 5-9": ("network", 0.5, 0.045),
}
_SECONDS = {"breast cancer": 5, "digits 0-4 against 5-9": 60}


def _data(name: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    if name.startswith("digits"):
        X, y = datasets.load_digits(return_X_y=True)
        return X, y >= 5
    load = datasets.load_wine if name.startswith("wine") else datasets.load_breast_cancer
    X, y = load(return_X_y=True)
    return X, y == 0


def _timed(name: str, copies: int) -> float:
    """Copied rows are not independent, so only the time means anything."""
    (X, y), (model, fraction, _) = _data(name), _CASES[name]
    X, y = np.tile(X, (copies, 1)), np.tile(y, copies)
    start = time.perf_counter()
    certify(X, y, model, prior_fraction=fraction, assume="repeats" if copies > 1 else None)
    return time.perf_counter() - start


def measure() -> Iterator[Row]:
    for name, (model, fraction, target) in _CASES.items():
        runs = [certify(*_data(name), model, 0.05, fraction, seed) for seed in range(5)]
        bound, held = pb.round_up(np.median([(c.bound, c.holdout_bound) for c in runs], axis=0))
        measured = f"{bound:.4f} (hold-out {held:.4f})"
        yield Row(f"`certify`, {name}, {model}", measured, str(target), bound <= target)
    for name, limit in _SECONDS.items():
        (taken, peak), (later, higher) = (alone(partial(_timed, name, k)) for k in (1, 10))
        yield Row(
            f"`certify`, {name}", f"{taken:.1f} s, {peak:.2f} GB", f"{limit} s", taken < limit
        )
        met = max(later / taken, higher / peak) <= 10
        yield Row("the same, ten times the rows", f"{later:.1f} s, {higher:.2f} GB", "tenfold", met)
