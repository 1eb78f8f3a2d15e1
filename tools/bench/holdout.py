"""What `certify_holdout` and its checks add to a model's own time, and how that grows."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.naive_bayes import GaussianNB

from pacbayes_lib.certify import certify_holdout
from tools.bench import Row, alone

_ROWS, _COLUMNS = 1_000_000, 20


class _Timed(GaussianNB):
    """A quick model that keeps the time of its own work."""

    seconds: ClassVar[list[float]] = []

    def fit(self, X: Any, y: Any) -> Any:
        return self._timed(super().fit, X, y)

    def predict(self, X: Any) -> Any:
        return self._timed(super().predict, X)

    def _timed(self, work: Any, *arguments: Any) -> Any:
        start = time.perf_counter()
        result = work(*arguments)
        self.seconds.append(time.perf_counter() - start)
        return result


def _added(rows: int, messy: bool, dated: bool = False) -> float:
    """The shortest of three runs, less the model's own time."""
    rng = np.random.default_rng(0)
    X: Any = rng.standard_normal((rows, _COLUMNS))
    y: Any = (X[:, 0] > 0).astype(int)
    options: dict[str, Any] = {}
    if messy:
        X, y = pd.DataFrame(X), pd.Series(np.array(["ill", "well"], dtype=object)[y])
        options = {"groups": rng.integers(rows // 10, size=rows), "per_class": True}
    if dated:
        X.index = pd.to_datetime(rng.integers(1000, size=rows), unit="D")
        X[_COLUMNS] = np.arange(rows)
    times = []
    for _ in range(3):
        _Timed.seconds.clear()
        start = time.perf_counter()
        certify_holdout(_Timed(), X, y, **options)
        times.append(time.perf_counter() - start - sum(_Timed.seconds))
    return min(times)


def measure() -> Iterator[Row]:
    (added, peak), (later, higher) = (alone(partial(_added, k * _ROWS, False)) for k in (1, 10))
    what = f"`certify_holdout` adds, on {_ROWS:,} rows of {_COLUMNS} columns"
    yield Row(what, f"{added:.2f} s, {peak:.2f} GB", "1 s", added < 1)
    ratios = f"{later / added:.1f} and {higher / peak:.1f} times"
    met = max(later / added, higher / peak) <= 12
    measured = f"{later:.2f} s, {higher:.2f} GB ({ratios})"
    yield Row("the same, ten times the rows", measured, "about tenfold", met)
    added, _ = alone(partial(_added, _ROWS, True))
    what = "the same million as a data frame, with text labels, groups and `per_class`"
    yield Row(what, f"{added:.2f} s", "1 s", added < 1)
    dated, _ = alone(partial(_added, _ROWS, True, True))
    yield Row("the same, with dates and a row number to test", f"{dated:.2f} s")
