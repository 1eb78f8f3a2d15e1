"""The running example of Chapters 2 to 4, as the explorers share it."""

from typing import Any

import numpy as np

from pacbayes_lib import finite
from pacbayes_lib._core.check import Array

LARGEST_N = 2000
PROBLEM = finite.ThresholdProblem()
UNIFORM = np.full(PROBLEM.thresholds.size, 1 / PROBLEM.thresholds.size)
# The book's sample of 30 comes first, and a larger n adds points to it.
_X, _Y = np.hstack([PROBLEM.sample(30, seed=0), PROBLEM.sample(LARGEST_N - 30, seed=1)])


def empirical_risks(n: int) -> Array:
    return PROBLEM.empirical_risks(_X[:n], _Y[:n])


def script_data() -> dict[str, Any]:
    """What `thresholdRisks` in maths.js needs."""
    calling_positive = np.searchsorted(PROBLEM.thresholds, _X, side="right")
    return {
        "thresholds": PROBLEM.thresholds.tolist(),
        "true_risks": PROBLEM.true_risks.round(12).tolist(),
        "points": (_Y * calling_positive).astype(int).tolist(),
    }
