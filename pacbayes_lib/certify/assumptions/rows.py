"""Checks that the rows are independent draws, and that each is predicted from its own features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats

import pacbayes_lib as pb
from pacbayes_lib._core.assumed import AssumptionError, refusal
from pacbayes_lib._core.certificate import number
from pacbayes_lib._core.splits import Rows
from pacbayes_lib.certify import labels, tables
from pacbayes_lib.certify.assumptions import neighbours, table
from pacbayes_lib.certify.losses.bound import group_means

_LEVEL = 1e-3  # The chance that a harsher test contradicts a bound that holds for it too.
_MOST_ROWS = 3000  # for a harsher test
_MOST_CLASSES = 100
_NO_COPIES = (
    "Certify the rows as they were collected, and oversample or augment inside the model. If rows "
    "share a patient or another source, give certify_holdout their groups."
)
_BY_TIME = (
    "No bound here covers a time series. Split by time, and thin the later rows until they are "
    "independent. Or, for a random period, give certify_holdout long periods as its groups."
)


@dataclass(frozen=True)
class Claim:
    """A bound that was computed on some `rows`, and the means to test it again."""

    rows: Rows
    bound: float
    class_bounds: dict[Any, float] | None
    #: The certified predictor's losses, given some features and the rows whose labels they have.
    score: Callable[[Any, Rows], NDArray[Any]]
    #: The same method's losses on the second rows, if it learns from the first alone.
    refit: Callable[[Rows, Rows], NDArray[Any]] | None = None
    #: The losses on `rows`, if the predictor is not drawn anew for each call of `score`.
    losses: NDArray[Any] | None = None


class RowChecks:
    """Making one runs the checks that need no model. Run the others once there is a `Claim`."""

    def __init__(
        self,
        X: Any,
        y: NDArray[Any],
        groups: Rows | None,
        assume: tuple[str, ...],
        rng: np.random.Generator,
    ) -> None:
        self.X, self.y, self.assume, self.rng = X, y, assume, rng
        self.groups, self.source = groups, np.arange(len(y)) if groups is None else groups
        self.table = table.Table(X, rng)
        self.measurements = self.table.measurements()
        # A copy has its original's label, so each class is searched apart. A rare one counts too.
        self.class_of, self.classes = np.zeros(len(y), np.intp), [None]
        if y.ndim == 1 and len(pd.unique(y[:: len(y) // 2000 + 1])) <= _MOST_CLASSES:
            codes, found = labels.encoded(y)
            if len(found) <= min(_MOST_CLASSES, len(y) // 10):
                self.class_of, self.classes = codes, found
        self.members = [np.flatnonzero(self.class_of == k) for k in range(len(self.classes))]
        self.repeats = table.count_repeats(self.table.keys)
        self.cautions: list[str] = []
        self._copies = self._serial = ""  # What was seen that calls for a harsher test.
        for label, rows in zip(self.classes, self.members, strict=True):
            which = "rows" if label is None else f"rows of class {label!r:.30}"
            self._look_for_copies(rows, which)

    def _look_for_copies(self, rows: Rows, which: str) -> None:
        allowed, keys = "repeats" in self.assume, self.table.keys
        distinct = self._distinct(rows)
        if len(distinct) < len(rows) and not allowed:
            once_a_group = pd.DataFrame({"key": keys[rows], "group": self.source[rows]})
            counts = once_a_group.drop_duplicates()["key"].value_counts().to_numpy()
            _refuse_equal_counts(counts, which, "equal")
            repeats = counts.sum() - len(counts)
            if repeats > len(rows) / 100 and not self.table.repeats_by_nature():
                self._copies = f"{repeats:,} of the {len(rows):,} {which} repeat an earlier one."
        if self.measurements is None or len(distinct) < 8:
            return
        affordable = np.clip(2 * 10**8 // self.measurements[0].size, 32, 128)
        near = self._neighbours(distinct, self._some(distinct, affordable))
        tried, twins, between = len(near.probes), near.twins.any(1).sum(), near.between.sum()
        seen = f"Of {tried} {which} that were examined,"
        if between >= max(tried / 10, 6) and not allowed:
            seen += f" {between} lie exactly between two others, as rows made by SMOTE do."
            raise refusal(seen, _NO_COPIES, "repeats")
        if twins >= max(tried / 10, 4) and not allowed:
            self._copies = f"{seen} {twins} have a near copy."
            first = (
                np.where(near.twins, near.rows, near.probes[:, None]).min(1).clip(max=near.probes)
            )
            sizes = near.twins.sum(1)[np.unique(first, return_index=True)[1]] + 1
            _refuse_equal_counts(sizes, f"examined {which}", "nearly equal")
        nearest = near.rows[:, 0]
        beside = (abs(nearest - near.probes) <= 2) & (
            self.source[nearest] != self.source[near.probes]
        )
        if beside.sum() >= max(tried / 5, 20 * tried / len(rows), 8) and not self._sorted(rows):
            self._serial = f"{seen} {beside.sum()} are most like a row beside them in the table."

    def _sorted(self, rows: Rows) -> bool:
        """Whether sorting by one column, or by the target, could explain alike neighbours."""
        assert self.measurements
        columns = self.measurements[0][rows[:_MOST_ROWS]]
        if self.y.dtype.kind in "iuf" and len(self.classes) == 1:
            columns = np.c_[columns, self.y[rows[:_MOST_ROWS]]]
        steps = np.sign(np.diff(columns, axis=0))
        return bool(np.any(abs(steps.sum(0)) > 0.9 * abs(steps).sum(0)))

    def try_harder(self, claim: Claim) -> None:
        """Run each harsher test that the rows give a reason for."""
        if self.table.identifiers and "row_numbers" not in self.assume:
            self._scramble_identifiers(claim)
        if self._copies:
            self._hold_out_copies(claim)
        if "dates" not in self.assume:
            for name, dates in self.table.dates.items():
                order = np.lexsort((self.rng.random(len(dates)), pd.factorize(dates, sort=True)[0]))
                seen = f"The rows have dates, in {name}."
                self._hold_out_later_rows(claim, order, seen, self._alike_in_time(order))
            if self._serial:
                self._hold_out_later_rows(claim, np.arange(len(self.y)), self._serial, True)

    def _scramble_identifiers(self, claim: Claim) -> None:
        rows, places = self._some(claim.rows), self.table.identifiers
        losses = _scores(
            claim, table.scrambled(self.X, rows, self.rng.permutation(rows), places), rows
        )
        names = labels.listed([self.table.names[place] for place in places])
        seen = f"Column {names} looks like a row number or an identifier. With it scrambled,"
        remedy = "It gives away the label here, and will not for new rows. Drop the column."
        self._require_agreement(claim, losses, rows, seen, remedy, "row_numbers")

    def _hold_out_copies(self, claim: Claim) -> None:
        self.cautions.append(
            f"{self._copies} No check can tell copies from cases that recur by nature. If they are "
            "copies or share a source, the assumption is false: drop them, or pass groups."
        )
        if claim.refit is None:
            return
        probes, everything = self._some(np.arange(len(self.y))), np.arange(len(self.y))
        family = self._families(probes)
        held_out = (self.rng.random(family.max() + 1) < 0.5)[family]
        train = self._some(
            everything[~held_out], max(len(self.y) - len(claim.rows), len(self.y) // 2)
        )
        test = probes[held_out[probes] & np.isin(self.class_of[probes], self.class_of[train])]
        if len(test) and len(set(self.class_of[train])) >= min(len(self.classes), 2):
            seen = f"{self._copies} With no copy of a test row among the training rows,"
            losses = claim.refit(train, test)
            self._require_agreement(claim, losses, test, seen, _NO_COPIES, "repeats", family)

    def _families(self, probes: Rows) -> Rows:
        """A number for each row, which it shares with its group, its copies and its near copies."""
        everything, keys = np.arange(len(self.y)), self.table.keys
        edges = [(everything, _first_alike(values)) for values in (keys, self.source)]
        for rows in self.members if self.measurements else ():
            mine, distinct = np.intersect1d(edges[0][1][probes], rows), self._distinct(rows)
            if len(distinct) >= 8:
                parts = np.array_split(mine, len(mine) // 500 + 1) if len(mine) else []
                for near in (self._neighbours(distinct, part) for part in parts):
                    edges.append((near.probes.repeat(near.twins.sum(1)), near.rows[near.twins]))
        ends = tuple(map(np.concatenate, zip(*edges, strict=True)))
        graph = sparse.coo_array((np.ones(len(ends[0])), ends), (len(keys), len(keys)))
        return sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.intp)

    def _alike_in_time(self, order: Rows) -> bool:
        """Whether rows that follow each other in time are more alike than other rows are."""
        places = self._some(np.arange(len(order) - 1))
        places = places[self.source[order[places]] != self.source[order[places + 1]]]
        rows = np.r_[order[places], order[places + 1]]
        columns = np.c_[tables.frame(self.y[rows]).rank(), self.table.ranks(rows)]
        first, second = np.split(np.nan_to_num(columns - np.nanmean(columns, 0)), 2)
        products = first * second
        return bool(np.any(products.sum(0) > 4 * np.linalg.norm(products, axis=0)))

    def _hold_out_later_rows(self, claim: Claim, order: Rows, seen: str, refit: bool) -> None:
        # Time is counted within each class, so that a table sorted by label is no false alarm.
        time = pd.Series(np.argsort(order)).groupby(self.class_of).rank(pct=True)
        time = (time if self.groups is None else time.groupby(self.groups).transform("mean")).values
        periods = np.ceil(8 * time[claim.rows])
        for period in range(1, 9):
            places = self._some(np.flatnonzero(periods == period))
            rows, when = claim.rows[places], f"{seen} In part {period} of 8, in order of time,"
            known = claim.losses
            losses = (
                _scores(claim, tables.take(self.X, rows), rows) if known is None else known[places]
            )
            self._require_agreement(claim, losses, rows, when, _BY_TIME, "dates", tests=8)
        later = time > max(1 - len(claim.rows) / len(time), 0.5)
        if refit and claim.refit and 0 < later.sum() < len(later):
            rows = self._some(np.flatnonzero(later))
            losses = claim.refit(self.rng.permutation(np.flatnonzero(~later)), rows)
            seen += " With the later rows predicted from the earlier ones,"
            self._require_agreement(claim, losses, rows, seen, _BY_TIME, "dates")

    def try_alone(self, claim: Claim) -> None:
        """A new case may be predicted by itself, so its answer must not need the other rows."""
        if "batches" in self.assume:
            return
        places = self._some(np.arange(len(claim.rows)), 400)
        rows, known = claim.rows[places], claim.losses
        remedy = (
            "So its answer depends on the other rows. Look for a step that centres, ranks, pads or "
            "fills in a batch, and have it learn what it needs in fit. Call eval() on a module."
        )
        try:
            first = [self._alone(claim, row) for row in rows[:40]]
            if known is not None and np.allclose(first, known[places[:40]], atol=1e-4):
                return
            losses = np.array([*first, *(self._alone(claim, row) for row in rows[40:])])
            seen = "With each row predicted alone,"
            self._require_agreement(claim, losses, rows, seen, remedy, "batches")
        except Exception as error:  # The model's own code can raise anything.
            others = tables.take(self.X, self.rng.permutation(claim.rows))
            if known is not None and np.array_equal(claim.score(others, claim.rows), known):
                return  # It ignores X, as one that guesses from a fixed seed does.
            if isinstance(error, AssumptionError):
                raise
            seen = f"The model fails on a row alone ({error!r:.200})."
            raise refusal(seen, remedy, "batches") from error

    def _alone(self, claim: Claim, row: int) -> Any:
        try:
            return claim.score(tables.take(self.X, np.array([row])), np.array([row]))[0]
        except Exception:  # Some code cannot take a batch of one.
            return claim.score(tables.take(self.X, np.array([row, row])), np.array([row, row]))[0]

    def _require_agreement(
        self,
        claim: Claim,
        losses: NDArray[Any],
        rows: Rows,
        seen: str,
        remedy: str,
        override: str,
        families: Rows | None = None,
        tests: int = 1,
    ) -> None:
        """Refuse if a lower confidence limit on the mean of these losses is above a bound."""
        bounds = [("rows", np.ones(len(rows), bool), claim.bound)]
        for label, bound in (claim.class_bounds or {}).items():
            bounds.append((f"rows of class {label!r:.30}", self.y[rows] == label, bound))
        for which, mine, bound in (x for x in bounds if x[1].any()):
            groups = None if self.groups is None else self.groups[rows[mine]]
            q = min(float(group_means(losses[mine], groups).mean()), 1)
            n = len(np.unique((self.source if families is None else families)[rows[mine]]))
            if pb.kl_inverse_lower(q, np.log(tests * len(bounds) / _LEVEL) / n) > bound:
                seen += f" the mean loss on {mine.sum():,} {which} is {q:.3f}."
                raise refusal(
                    f"{seen} That contradicts the bound, {number(bound)}.", remedy, override
                )

    def _some(self, rows: Rows, most: int = _MOST_ROWS) -> Rows:
        return self.rng.choice(rows, min(len(rows), most), replace=False)

    def _distinct(self, rows: Rows) -> Rows:
        return rows[~pd.Index(self.table.keys[rows]).duplicated()] if self.repeats else rows

    def _neighbours(self, among: Rows, probes: Rows) -> neighbours.Neighbours:
        assert self.measurements
        return neighbours.find(*self.measurements, probes, among, self.source)


def _scores(claim: Claim, features: Any, rows: Rows) -> NDArray[Any]:
    """A predictor that is drawn for each call is called many times, on a few rows each."""
    if claim.losses is not None:
        return claim.score(features, rows)
    parts = np.array_split(np.arange(len(rows)), len(rows) // 4 + 1) if len(rows) else []
    return np.concatenate([[], *(claim.score(tables.take(features, x), rows[x]) for x in parts)])


def _first_alike(values: NDArray[Any]) -> Rows:
    _, first, place = np.unique(values, return_index=True, return_inverse=True)
    return first[place]


def _refuse_equal_counts(counts: Rows, which: str, alike: str) -> None:
    """Refuse if many rows come exactly k times, and few k - 1 or k + 1 times.

    If f(k) different rows come k times among independent draws, then k! f(k) is log-convex, up to
    chance: each row's count is nearly Poisson. Copying makes a peak.
    """
    f = np.bincount(counts[counts < 1000], minlength=1001)
    low, high = stats.gamma.ppf(1e-4, f.clip(1e-9)), stats.gamma.isf(1e-4, f + 1)
    k = np.arange(2, 1000)
    peaks = k[(low[k] ** 2 > 2 * high[k - 1] * high[k + 1]) & (k * f[k] > counts.sum() / 10)]
    if peaks.size:
        raise refusal(
            f"Among the {which}, there are {f[peaks[0]]:,} sets of exactly {peaks[0]} {alike} rows. "
            "Independent draws do not repeat so evenly, so these are copies.",
            _NO_COPIES,
            "repeats",
        )
