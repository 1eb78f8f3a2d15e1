"""The running example of Chapters 2 to 4, as the explorers share it."""

import numpy as np

from pacbayes_lib import finite
from pacbayes_lib._core import Array
from pacbayes_lib.explorers._shared import Data, Panel

LARGEST_N = 2000
_PROBLEM = finite.ThresholdProblem()
POSITIONS, TRUE_RISKS = _PROBLEM.thresholds, _PROBLEM.true_risks
UNIFORM = np.full(POSITIONS.size, 1 / POSITIONS.size)
# The book's sample of 30 comes first, and a larger n adds points to it.
_X, _Y = np.hstack([_PROBLEM.sample(30, seed=0), _PROBLEM.sample(LARGEST_N - 30, seed=1)])


def empirical_risks(n: int) -> Array:
    return _PROBLEM.empirical_risks(_X[:n], _Y[:n])


def draw_risks(panel: Panel, n: int) -> None:
    panel.line(POSITIONS, empirical_risks(n), "empirical")
    panel.line(POSITIONS, TRUE_RISKS, "truth")


def draw_posterior(panel: Panel, posterior: Array) -> None:
    heights = 0.76 * posterior / posterior.max()
    panel.bars(POSITIONS, heights, 0.01, "posterior", alpha=0.6, label="posterior, scaled to fit")


def script_data() -> Data:
    """What `thresholdRisks` in thresholds.js needs."""
    calling_positive = np.searchsorted(POSITIONS, _X, side="right")
    return {
        "thresholds": POSITIONS.tolist(),
        "true_risks": TRUE_RISKS.round(12).tolist(),
        "points": (_Y * calling_positive).astype(int).tolist(),
    }
