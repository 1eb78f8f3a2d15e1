"""Harsher tests of a bound: with copies, later rows or identifiers withheld, and row by row."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import pacbayes_lib as pb
from pacbayes_lib._core import AssumptionError, NDArray, Rows, refusal
from pacbayes_lib._core.certificate import number
from pacbayes_lib.certify import labels, tables
from pacbayes_lib.certify.assumptions import copies
from pacbayes_lib.certify.assumptions.table import Table, scrambled
from pacbayes_lib.certify.losses.bound import group_means

_quiet = partial(warnings.catch_warnings, action="ignore")  # The caller has seen them once.
_MOST_ROWS = 3000  # in a harsher test
_MOST_PRODUCTS = 5 * 10**8  # in the search for neighbours, unless that leaves under 32 probes
#: The shares of copies in a class above which no harsher test is needed: with a refit, and without.
_MOST_COPIED = 0.8, 0.3
_REMEDIES = {
    "repeats": copies.REMEDY,
    "row_numbers": (
        "It gives away the label here, and will not for new cases. Drop the column. If it names a "
        "patient or another source of several rows, give it to certify_holdout as groups."
    ),
    "dates": (
        "No bound here covers a time series: split by time, and thin the later rows until they are "
        "independent. If neighbouring rows are copies or share a source, give certify_holdout "
        "their groups. Drop a date that is not the time of its row."
    ),
    "batches": (
        "So its answer depends on the other rows. Look for a step that centres, ranks, pads or "
        "fills in a batch, and have it learn what it needs in fit. Call eval() on a module."
    ),
}


class Claim(NamedTuple):
    """A bound that was computed on some `rows`, and the means to test it again."""

    rows: Rows
    bound: float
    #: The certified predictor's losses, given some features and the rows whose labels they have.
    score: Callable[[Any, Rows], NDArray[Any]]
    #: The same method's losses on the second rows, if it learns from the first alone.
    refit: Callable[[Rows, Rows], NDArray[Any]] | None = None
    #: The losses on `rows`, unless the predictor is drawn anew for each call of `score`.
    losses: NDArray[Any] | None = None
    class_bounds: dict[Any, float] | None = None

    def scores(self, features: Any, rows: Rows) -> NDArray[Any]:
        """A predictor that is drawn is drawn many times, for a few rows each."""
        if self.losses is not None:
            return self.score(features, rows)
        parts = np.array_split(np.arange(len(rows)), len(rows) // 4 + 1)
        return np.concatenate([self.score(tables.take(features, x), rows[x]) for x in parts])


class RowChecks:
    """Making one runs the checks that need no model. Run the others once there is a `Claim`."""

    def __init__(
        self,
        X: Any,
        y: Any,
        groups: Rows | None,
        assume: tuple[str, ...],
        rng: np.random.Generator,
        own_loss: bool = False,
    ) -> None:
        self.X, self.y, self.assume, self.rng = X, y, assume, rng
        self.groups = np.arange(len(y)) if groups is None else groups
        self.table = Table(X, groups, rng)
        self.cautions: list[str] = []
        has_classes = not own_loss or labels.are_classes(y)
        self.class_of, classes = labels.encoded(y if has_classes else np.zeros(len(y)))
        # Each class is examined apart too, so that copies in a rare one are seen.
        subsets = {"rows": self.class_of >= 0}
        for code, label in enumerate(classes if 1 < len(classes) <= 30 else ()):
            subsets[f"rows of class {label!r:.30}"] = self.class_of == code
        affordable = np.clip(_MOST_PRODUCTS // (self.table.measurements.size + 1), 32, 384)
        each = affordable // len(subsets) + 1
        distinct = self.table.distinct
        probes = np.concatenate([self._some(distinct[x[distinct]], each) for x in subsets.values()])
        self.near = copies.neighbours(self.table, np.unique(probes), self.class_of)
        self.copied, self.about_copies = 0.0, ""
        if "repeats" not in assume:
            sample = self.table, self.near, self.groups
            found = (copies.suspect(*sample, mine, which) for which, mine in subsets.items())
            self.copied, self.about_copies = max(found)

    def try_harder(self, claim: Claim) -> None:
        """Run each harsher test that the rows give a reason for."""
        if (places := self.table.identifiers) and "row_numbers" not in self.assume:
            rows = self._some(claim.rows)
            names, others = [self.table.names[i] for i in places], self.rng.permutation(rows)
            with _quiet():
                losses = claim.scores(scrambled(self.X, rows, others, places, names), rows)
            seen = f"Column {labels.listed(names)} looks like a row number or an identifier."
            seen += " With it scrambled,"
            self._require_agreement(claim, losses, rows, seen, "row_numbers")
        if self.copied:
            self._hold_out_copies(claim)
        if "dates" in self.assume:
            return
        for name, dates in self.table.times.items():
            times = dates + self.rng.random(len(dates))  # Rows of one date may have been sorted.
            order, seen = np.argsort(times), f"X has dates in {name}."
            self._hold_out_later_rows(claim, order, seen, refit=self._alike_in_time(times, order))
        if seen := self._alike_in_place():
            self._hold_out_later_rows(claim, np.arange(len(self.y)), seen, refit=True)

    def _hold_out_copies(self, claim: Claim) -> None:
        unnatural = self.table.variety > 3 or self.near.twins.any(1).sum() > len(self.near.rows) / 7
        if unnatural and self.copied > _MOST_COPIED[claim.refit is None]:
            seen = f"{self.about_copies} The bound would count each of them as a new example."
            raise refusal(seen, copies.REMEDY, "repeats")
        self.cautions.append(
            f"{self.about_copies} No check can tell copies from cases that recur by nature. If "
            "they are copies or share a source, the assumption is false: drop them, or pass groups."
        )
        probes, tested, losses = self._some(np.arange(len(self.y))), [], []
        family = copies.families(self.table, probes, self.groups, self.class_of)
        first_half = (self.rng.random(family.max() + 1) < 0.5)[family]
        for learns in (first_half, ~first_half):
            known = np.unique(self.class_of[learns])
            test = probes[~learns[probes] & np.isin(self.class_of[probes], known)]
            if (outcome := self._refit(claim, learns, test)) is not None:
                losses.append(outcome)
                tested.append(test)
        if tested:
            seen = f"{self.about_copies} With no copy of a test row among the training rows,"
            both = np.concatenate(losses), np.concatenate(tested)
            self._require_agreement(claim, *both, seen, "repeats", 0.01, family)

    def _refit(self, claim: Claim, learns: NDArray[np.bool_], test: Rows) -> NDArray[Any] | None:
        if not (claim.refit and learns.any() and len(test)):
            return None
        try:
            with _quiet():
                return claim.refit(self.rng.permutation(np.flatnonzero(learns)), test)
        except Exception as error:  # The model's own code can raise anything.
            self.cautions.append(f"A check needed the model fitted again, and got {error!r:.100}.")
            return None

    def _alike_in_time(self, times: NDArray[Any], order: Rows) -> bool:
        """Whether labels come in runs, or rows with alike features come at alike times."""
        places = self._some(np.arange(len(order) - 1))
        places = places[self.groups[order[places]] != self.groups[order[places + 1]]]
        targets = tables.frame(self.y[order[np.r_[places, places + 1]]]).iloc[:, 0]
        when = pd.Series(times[np.r_[self.near.probes, self.near.rows[:, 0]]])
        return _pairs_agree(targets) or _pairs_agree(when)

    def _alike_in_place(self) -> str:
        """What was seen, if rows are most like those beside them and no sorting explains that."""
        probes = self.near.probes
        beside = np.sum(abs(self.near.rows[:, 0] - probes) <= 2)
        if beside < max(len(probes) / 5, 40 * len(probes) / len(self.y), 8):
            return ""
        steps = np.sign(np.diff(self.table.measurements[:_MOST_ROWS], axis=0))
        if self.y.dtype.kind in "iuf" and not self.class_of.any():
            steps = np.c_[steps, np.sign(np.diff(self.y[:_MOST_ROWS].astype(float), axis=0))]
        if np.any(abs(steps.sum(0)) > 0.9 * abs(steps).sum(0)):  # A column is sorted.
            return ""
        return f"Of {len(probes)} rows that were examined, {beside} are most like one beside them."

    def _hold_out_later_rows(self, claim: Claim, order: Rows, seen: str, refit: bool) -> None:
        # Time is counted within each class, so that a table sorted by label is no false alarm.
        classes, ranks = self.class_of[order], np.empty(len(order))
        earlier = pd.Series(classes).groupby(classes).cumcount()
        ranks[order] = (earlier + 1) / np.bincount(classes)[classes]
        time = group_means(ranks, self.groups)[self.groups]
        periods = np.ceil(8 * time[claim.rows])
        for period in np.unique(periods):
            places, known = self._some(np.flatnonzero(periods == period)), claim.losses
            rows, when = claim.rows[places], f"{seen} In part {period:g} of 8, in order of time,"
            losses = (
                claim.scores(tables.take(self.X, rows), rows) if known is None else known[places]
            )
            self._require_agreement(claim, losses, rows, when, "dates", 1e-4)
        later = time > max(1 - len(claim.rows) / len(time), 0.5)
        rows = self._some(np.flatnonzero(later))
        if refit and (again := self._refit(claim, ~later, rows)) is not None:
            seen += " With the later rows predicted from the earlier ones,"
            self._require_agreement(claim, again, rows, seen, "dates")

    def try_alone(self, claim: Claim) -> None:
        """A new case may be predicted by itself, so its answer must not need the other rows."""
        if "batches" in self.assume:
            return
        places = self._some(np.arange(len(claim.rows)), 400)
        rows, known = claim.rows[places], claim.losses
        try:
            first = [self._alone(claim, row) for row in rows[:40]]
            if known is not None and np.allclose(first, known[places[:40]], atol=1e-4):
                return
            losses = np.array([*first, *(self._alone(claim, row) for row in rows[40:])])
            self._require_agreement(
                claim, losses, rows, "With each row predicted alone,", "batches"
            )
        except Exception as error:  # The model's own code can raise anything.
            others = tables.take(self.X, self.rng.permutation(claim.rows))
            if known is not None and np.array_equal(claim.score(others, claim.rows), known):
                return  # It ignores X, as one that guesses from a fixed seed does.
            if isinstance(error, AssumptionError):
                raise
            seen = f"The model fails on a row alone ({error!r:.200})."
            raise refusal(seen, _REMEDIES["batches"], "batches") from error

    def _alone(self, claim: Claim, row: int) -> Any:
        once, twice = np.full(1, row), np.full(2, row)
        with _quiet(), suppress(Exception):  # Some code cannot take a batch of one.
            return claim.score(tables.take(self.X, once), once)[0]
        with _quiet():
            return claim.score(tables.take(self.X, twice), twice)[0]

    def _require_agreement(
        self,
        claim: Claim,
        losses: NDArray[Any],
        rows: Rows,
        seen: str,
        check: str,
        level: float = 1e-3,
        families: Rows | None = None,
    ) -> None:
        """Refuse if a lower confidence limit on the mean of these losses is above a bound."""
        bounds = [("rows", rows >= 0, claim.bound)]
        for label, bound in (claim.class_bounds or {}).items():
            bounds.append((f"rows of class {label!r:.30}", self.y[rows] == label, bound))
        for which, mine, bound in (x for x in bounds if x[1].any()):
            q = min(float(group_means(losses[mine], self.groups[rows[mine]]).mean()), 1)
            n = len(np.unique((self.groups if families is None else families)[rows[mine]]))
            if pb.kl_inverse_lower(q, np.log(len(bounds) / level) / n) > bound:
                seen += f" the mean loss on {mine.sum():,} {which} is {q:.3f}, which contradicts"
                raise refusal(f"{seen} the bound of {number(bound)}.", _REMEDIES[check], check)

    def _some(self, rows: Rows, most: int = _MOST_ROWS) -> Rows:
        return self.rng.choice(rows, min(len(rows), most), replace=False)


def _pairs_agree(values: pd.Series) -> bool:
    """Whether the ranks in the first half and in the second are correlated beyond chance."""
    first, second = np.split(values.rank().to_numpy() - (len(values) + 1) / 2, 2)
    return bool(first @ second > 4 * np.linalg.norm(first * second))
