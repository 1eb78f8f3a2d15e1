"""Signs, among a row's nearest neighbours, that it was made from other rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from pacbayes_lib._core.splits import Rows

_NEIGHBOURS, _MOST_TWINS = 64, 50


class Neighbours(NamedTuple):
    """Some probes, and the rows nearest to each, in order."""

    probes: Rows
    rows: Rows
    #: Whether each of those is a near copy of its probe.
    twins: NDArray[np.bool_]
    #: Whether each probe lies exactly between two of them.
    between: NDArray[np.bool_]


def find(
    values: NDArray[Any], scale: NDArray[Any], probes: Rows, among: Rows, groups: Rows
) -> Neighbours:
    """`among` are at least eight different rows, which include the probes."""
    count = min(_NEIGHBOURS, len(among) - 1)
    points = values[among]
    points -= (centre := values[probes].mean(0))
    points /= scale
    search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(points)
    rows = among[search.kneighbors((values[probes] - centre) / scale, return_distance=False)]
    rows = np.take_along_axis(rows, np.argsort(rows == probes[:, None], 1, stable=True), 1)[:, :-1]
    offsets = (values[rows] - values[probes, None]) / scale
    distances = np.linalg.norm(offsets, axis=2).clip(1e-12)
    apart = groups[rows] != groups[probes, None]  # Rows of one group may depend on each other.

    # In m dimensions, the k-th distance is under r times the next with probability r^(km).
    logs, k = np.log(distances), np.arange(1, count)
    dimension = np.log(2) / (logs[:, -1] - logs[:, count // 2 - 1]).clip(0.01)
    jumps = np.diff(logs)
    gaps = (jumps > np.log(2)) & (k * jumps * dimension[:, None] > 7) & (k <= _MOST_TWINS)
    twins = np.arange(count) < (gaps * k).max(1, keepdims=True)

    # Rows that differ in one column alone are always in line.
    usable = apart & (np.count_nonzero(offsets, axis=2) > 1)
    directions = offsets / distances[..., None] * usable[..., None]
    cosines = (directions @ directions.swapaxes(1, 2))[:, *np.triu_indices(count, 1)].clip(-1, 1)
    # By chance, the straightest line is about as straight as the next few.
    usual = np.quantile(np.arccos(abs(cosines)), 0.05, axis=1)
    between = (usual > 0.01) & (np.arccos(-cosines.min(1)) < 1e-3 * usual**2)
    return Neighbours(probes, rows, twins & apart, between)
