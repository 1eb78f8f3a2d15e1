"""Where on a grid to look for the peaks of a function that may have several."""

import numpy as np

from pacbayes_lib._core.check import Array


def peak_brackets(grid: Array, values: Array) -> tuple[Array, Array]:
    """The grid's points on either side of each local maximum, the ends included."""
    padded = np.pad(values, 1, constant_values=-np.inf)
    at = np.flatnonzero((values > padded[:-2]) & (values >= padded[2:]))
    return grid[np.maximum(at - 1, 0)], grid[np.minimum(at + 1, grid.size - 1)]
