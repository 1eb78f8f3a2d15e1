"""Tasks in the form that `samples.js` draws."""

import numpy as np

from pacbayes_lib.explorers._shared import Data
from pacbayes_lib.tasks import GRID, Tasks, sample_tasks


def rounded_tasks(count: int, n: int, seed: int) -> Tasks:
    """The inputs are rounded, so that a stored page is the same on every machine."""
    tasks = sample_tasks(count, n, seed)
    return Tasks(tasks.x.round(6), tasks.y, tasks.coefficients)


def script_data(tasks: Tasks) -> list[Data]:
    """Each sample, with the grid's first true label and the cells at which that changes."""
    return [
        {
            "x": x.tolist(),
            "y": y.astype(int).tolist(),
            "first": int(truth[0]),
            "changes": (np.flatnonzero(np.diff(truth)) + 1).tolist(),
        }
        for x, y, truth in zip(tasks.x, tasks.y, tasks.labels(GRID), strict=True)
    ]
