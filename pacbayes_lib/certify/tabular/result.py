"""A certificate, and the classifier that it is about."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from pacbayes_lib._core import Array, Ledger, NDArray, check
from pacbayes_lib._core.certificate import BaseCertificate, Statement, claim, number, percentage
from pacbayes_lib.certify import cautions, labels, tables
from pacbayes_lib.certify.tabular import data
from pacbayes_lib.certify.tabular.classifier import GaussianClassifier
from pacbayes_lib.certify.tabular.shares import risk_bound

_VOTERS = 501
_RISK_DRAWS = 200_000
_NAMES = {"linear": "linear classifier", "network": "neural network"}


@dataclass(frozen=True, eq=False, repr=False)
class Certificate(BaseCertificate):
    """What `certify` returns. Print it for a statement in plain words."""

    #: With probability at least 1 - `delta`, the randomised classifier's true risk is at most this.
    bound: float
    #: The binomial tail bound, at the same `delta`, for the one classifier that was fitted to the
    #: prior set. It is a separate bound: the lower of the two holds only at twice `delta`.
    holdout_bound: float
    #: The Gibbs risk on the risk set. For a network it is an upper bound, found from `draws` draws.
    q: float
    #: The mean error of those draws on the risk set. For a linear classifier it equals `q`.
    q_estimate: float
    #: How many networks were drawn. It is 0 for a linear classifier, whose `q` is exact.
    draws: int
    #: The KL divergence of the posterior from its prior.
    kl: float
    #: The number of rows in the risk set.
    n: int
    #: The number of rows in the prior set.
    n_prior: int
    #: The probability with which `bound` may fail.
    delta: float
    #: The part of `delta` that is set aside for the draws. The rest is shared equally among every
    #: pair of one of `spreads` and one of `betas`.
    delta_monte_carlo: float
    #: The relative standard deviations of the priors that were tried.
    spreads: tuple[float, ...]
    #: The grid of β for Catoni's bound.
    betas: tuple[float, ...]
    #: The kind of classifier, ``"linear"`` or ``"network"``.
    model: str
    #: The two labels.
    classes: NDArray[Any]
    #: The share of the rows that have the rarer label.
    rarer_share: float
    #: How many rows have the same features as an earlier one.
    repeats: int
    #: The rarer label.
    rarer_class: Any = None
    #: The columns that look like row numbers.
    row_number_columns: tuple[str, ...] | None = None
    _prior: GaussianClassifier = field(kw_only=True)
    _posterior: GaussianClassifier = field(kw_only=True)
    _scaling: data.Scaling = field(kw_only=True)
    _columns: list[Any] | None = field(kw_only=True)
    _doubts: tuple[str, ...] = field(default=(), kw_only=True)

    @property
    def vote_bound(self) -> float:
        """Twice the bound, which certifies `predict` (Proposition 3.7) at no further cost."""
        return min(1.0, 2 * self.bound)

    @property
    def vacuous(self) -> bool:
        """Whether the bound is no better than tossing a coin."""
        return self.bound >= 0.5

    @property
    def cautions(self) -> tuple[str, ...]:
        """What is true but weak or doubtful about the certificate, as sentences."""
        shares = {self.rarer_class: self.rarer_share, object(): 1 - self.rarer_share}
        found = [*cautions.about_classes(self.bound, shares, False), *self._doubts]
        suspect = self.row_number_columns or self.repeats > (self.n + self.n_prior) / 10
        if suspect and self.assume is None:  # It was pickled by a version that had no checks.
            found.append("Rows repeat, or a column numbers them. Certify again to have it checked.")
        return tuple(found)

    def _ledger(self) -> Ledger:
        return risk_bound(self.n, self.delta, self.draws).ledger

    def _record(self) -> dict[str, Any]:
        return super()._record() | {"vote_bound": self.vote_bound, "cautions": self.cautions}

    def sample_predictions(self, X_new: Any, seed: int | None = None) -> NDArray[Any]:
        """The labels given by the classifier that `bound` is about, which draws anew for each row.

        One seed gives the same draws on every call, so leave it out when you call this repeatedly.
        """
        seed = int(np.random.default_rng().integers(2**63)) if seed is None else check.seed(seed)
        chances = self._posterior.chances(self._inputs(X_new), torch.Generator().manual_seed(seed))
        return self._labels(np.random.default_rng(seed).random(len(chances)) < chances)

    def predict(self, X_new: Any) -> NDArray[Any]:
        """The labels given by the majority vote, which `vote_bound` is about.

        A linear classifier's vote is exact. A network's is taken among 501 fixed draws, and
        `vote_bound` holds on average over the choice of those.
        """
        x, network = self._inputs(X_new), self._posterior
        rng = torch.Generator().manual_seed(0)
        voters = (network.drawn(rng) for _ in range(_VOTERS)) if network.hidden else [network]
        return self._labels(np.asarray(sum(voter.at_mean(x) for voter in voters)) > 0)

    def predict_holdout(self, X_new: Any) -> NDArray[Any]:
        """The labels given by the classifier that `holdout_bound` is about."""
        return self._labels(self._prior.at_mean(self._inputs(X_new)) > 0)

    def gibbs_risk(self, X_new: Any, y_new: Any) -> float:
        """The mean error of `sample_predictions` on these rows.

        It is exact for a linear classifier. For a network its standard error is below 0.0012.
        """
        x = self._inputs(X_new)
        y = data.signs(labels.for_each_row(y_new, len(x), "y_new", "label"), self.classes)
        return self._posterior.risk(x, y, _RISK_DRAWS, torch.Generator().manual_seed(0))

    def _inputs(self, X_new: Any) -> Array:
        x = data.table(X_new, "X_new")
        if x.shape[1] != (width := len(self._posterior.layers[0].mean) - 1):
            raise ValueError(f"X_new must have the {width} columns of X, got {x.shape[1]}")
        tables.require_same_columns(X_new, self._columns)
        return self._scaling(x)

    def _labels(self, positive: NDArray[np.bool_]) -> NDArray[Any]:
        return self.classes[positive.astype(int)]

    def _statement(self) -> Statement:
        first, second = map(labels.plain, self.classes)
        q = f"q = {number(self.q)}"
        if self.draws:
            q = f"at most {q}, as {self.draws:,} random draws gave {self.q_estimate:.4f}"
        details = {
            "Predictor": (
                f"A {_NAMES[self.model]} that tells {first!r} from {second!r}, and draws its "
                "weights at random for each prediction: sample_predictions."
            ),
            "Assumption": (
                f"Your {self.n + self.n_prior:,} rows and the new ones are drawn independently "
                "from one source, and this run was not picked from several. The confidence is over "
                f"that drawing and over the seed. {cautions.UNSEEN}"
            ),
            "Evidence": (
                f"{self.n_prior:,} rows made the prior. On the other n = {self.n:,}, the error "
                f"rate is {q}, and the divergence from the prior is KL = {self.kl:.2f}."
            ),
            "Majority vote": (
                f"predict does not vary from call to call, and {_errs(self.vote_bound)}"
                f"{', on average over the choice of its voters' if self.draws else ''}."
            ),
            "Hold-out": (
                f"predict_holdout learned from the {self.n_prior:,} rows alone, and "
                f"{_errs(self.holdout_bound)}. That is a separate bound, with its own delta."
            ),
        }
        if not self.n_prior:
            details["Hold-out"] = "There is none, since no rows were set aside to train it."
        headline = claim(self, "the predictor")
        if self.vacuous:
            headline = (
                f"Vacuous: {headline[0].lower()}{headline[1:]} Tossing a coin does as well. More "
                "rows, more telling features or another model may help."
            )
        return headline, list(details.items())


def _errs(bound: float) -> str:
    return f"is wrong on at most {percentage(bound)}{' (vacuous)' if bound >= 0.5 else ''}"
