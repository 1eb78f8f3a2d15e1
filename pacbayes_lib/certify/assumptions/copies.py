"""Signs that some rows were made from others: copies, near copies and interpolations."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special
from sklearn.neighbors import NearestNeighbors

from pacbayes_lib._core import NDArray, Rows, refusal
from pacbayes_lib.certify.assumptions.table import Table

REMEDY = (
    "Certify the rows as they were collected, and oversample or augment inside the model. If rows "
    "share a patient or another source, give certify_holdout their groups."
)
_NEIGHBOURS, _MOST_TWINS = 64, 50


class Neighbours(NamedTuple):
    """Some probes, and the rows nearest to each, in order."""

    probes: Rows
    rows: Rows
    #: Whether each of those is a near copy of its probe.
    twins: NDArray[np.bool_]
    #: Whether each probe lies exactly between two of them.
    between: NDArray[np.bool_]


def neighbours(table: Table, probes: Rows, class_of: Rows) -> Neighbours:
    values, among = table.measurements, table.distinct
    if not values.size or not len(probes) or len(among) < 16:
        return Neighbours(probes[:0], np.empty((0, 1), int), np.empty((0, 1), bool), probes[:0] > 0)
    count = min(_NEIGHBOURS, len(among) - 1)
    search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute")
    search.fit(values[among] if len(among) < len(values) else values)
    rows = among[search.kneighbors(values[probes], return_distance=False)]
    rows = np.take_along_axis(rows, np.argsort(rows == probes[:, None], stable=True)[:, :-1], 1)
    offsets = np.subtract(values[rows], values[probes, None], dtype=np.float64)
    distances = np.linalg.norm(offsets, axis=2).clip(1e-6)

    # In m dimensions, the k-th distance is under r times the next with probability r^(km).
    logs, k = np.log(distances), np.arange(1, count)
    dimension = np.log(2) / (logs[:, -1] - logs[:, count // 2 - 1]).clip(0.01)
    jumps = np.diff(logs)
    gaps = (jumps > np.log(1.5)) & (k * jumps * dimension[:, None] > 7)
    # A tight cluster that is a large part of its class is no set of copies.
    class_sizes = np.bincount(class_of[among])[class_of[probes, None]]
    gaps &= k < np.minimum(class_sizes / 8, _MOST_TWINS)
    twins = np.arange(count) < (gaps * k).max(1, keepdims=True)

    # Rows that differ in one column alone are always in line, so they are left out.
    directions = offsets / distances[..., None]
    directions[np.count_nonzero(directions, axis=2) < 2] = 0
    cosines = (directions @ directions.swapaxes(1, 2))[:, *np.triu_indices(count, 1)].clip(-1, 1)
    # By chance, the straightest line is not much straighter than the next few.
    usual = np.quantile(np.arccos(abs(cosines)), 0.05, axis=1)
    between = (usual > 0.01) & (np.arccos(-cosines.min(1)) < 1e-3 * usual**2)
    return Neighbours(probes, rows, twins, between)


def suspect(
    table: Table, near: Neighbours, groups: Rows, mine: NDArray[np.bool_], which: str
) -> tuple[float, str]:
    """The share of `mine`, some rows, that may be copies, and what was seen.

    If they are certainly copies, they are refused.
    """
    found = [(0.0, "")]
    if table.repeats:
        keys = pd.DataFrame({"key": table.keys[mine], "group": groups[mine]}).drop_duplicates()
        counts = keys["key"].value_counts().to_numpy()
        _refuse_equal_counts(counts, which, "equal")
        # A few rows may be common by nature, such as one of zeros. Copying repeats many.
        repeats = int(np.sum(counts[5:] - 1))
        if repeats > len(keys) / 100 and table.variety > 1.8:
            seen = f"At least {repeats:,} of the {mine.sum():,} {which} repeat an earlier one."
            found.append((repeats / len(keys), seen))

    probes, rows, twins, between = (x[mine[near.probes]] for x in near)
    seen = f"Of {len(probes)} {which} that were examined,"
    if between.sum() >= max(len(probes) / 10, 6):
        seen += f" {between.sum()} lie exactly between two others, as rows made by SMOTE do."
        raise refusal(seen, REMEDY, "repeats")
    if (count := twins.any(1).sum()) >= max(len(probes) / 7, 5):
        first = np.where(twins, rows, probes[:, None]).min(1).clip(max=probes)
        sizes = twins.sum(1)[np.unique(first, return_index=True)[1]] + 1
        _refuse_equal_counts(sizes, f"{which} that were examined", "nearly equal")
        found.append((1 - np.mean(1 / (twins.sum(1) + 1)), f"{seen} {count} have a near copy."))
    return max(found)


def _refuse_equal_counts(counts: Rows, which: str, alike: str) -> None:
    """Refuse if many rows come exactly k times, and few come k - 1 or k + 1 times.

    If f(k) different rows come k times among independent draws, then k! f(k) is log-convex, up to
    chance, since each row's count is nearly Poisson. Copying makes a peak.
    """
    f, k = np.bincount(counts[counts < 1000], minlength=1001), np.arange(2, 1000)
    low, high = special.gammaincinv(f.clip(1e-9), 1e-4), special.gammainccinv(f + 1, 1e-4)
    for peak in k[(low[k] ** 2 > 2 * high[k - 1] * high[k + 1]) & (k * f[k] > counts.sum() / 10)]:
        seen = f"The {which} include {f[peak]:,} sets of exactly {peak} {alike} rows."
        raise refusal(f"{seen} Independent draws do not repeat so evenly.", REMEDY, "repeats")


def families(table: Table, probes: Rows, groups: Rows, class_of: Rows) -> Rows:
    """A number that each row shares with its group and its copies, near ones too for a probe."""
    size, originals = len(groups), _first_alike(table.keys)
    originals = np.where(np.bincount(originals)[originals] > size / 20, np.arange(size), originals)
    edges = [(np.arange(size), originals), (np.arange(size), _first_alike(groups))]
    probes = np.intersect1d(originals[probes], table.distinct)
    for part in np.array_split(probes, len(probes) // 500 + 1):
        near = neighbours(table, part, class_of)
        edges.append((near.probes.repeat(near.twins.sum(1)), near.rows[near.twins]))
    starts, ends = np.concatenate(edges, axis=1)
    graph = sparse.coo_array((np.ones(len(starts)), (starts, ends)), (size, size))
    return sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.intp)


def _first_alike(values: NDArray[Any]) -> Rows:
    _, first, place = np.unique(values, return_index=True, return_inverse=True)
    return first[place]
