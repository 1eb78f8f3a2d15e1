"""The certificate of a posterior that was trained elsewhere."""

from dataclasses import dataclass
from typing import Any

from pacbayes_lib._core import Ledger
from pacbayes_lib._core.certificate import BaseCertificate, Statement, claim, number
from pacbayes_lib.certify.cautions import UNSEEN
from pacbayes_lib.certify.posterior.bound import RiskBound, ledger_for


@dataclass(frozen=True, eq=False, repr=False)
class PosteriorCertificate(BaseCertificate):
    """What `certify_posterior` returns. Print it for a statement in plain words."""

    #: With probability at least 1 - `delta`, the true Gibbs risk is at most this.
    bound: float
    #: An upper bound on the Gibbs risk on the rows, found from the draws.
    q: float
    #: The mean loss of those draws.
    q_estimate: float
    #: How many predictors were drawn. Each was scored on 32 random rows.
    draws: int
    #: The KL divergence of the posterior from its prior, as you gave it.
    kl: float
    #: The number of rows.
    n: int
    #: The probability with which `bound` may fail.
    delta: float
    #: What is true but weak or doubtful about the certificate, as sentences.
    cautions: tuple[str, ...]

    def _ledger(self) -> Ledger:
        return risk_bound(self.n, self.delta).ledger

    def _statement(self) -> Statement:
        counts_errors = not (self.settings or {})["loss"]
        details = {
            "Predictor": (
                "A new draw from your posterior for each prediction. The certificate does not "
                "cover one fixed draw, or the posterior's mean."
            ),
            "Assumption": (
                f"Your {self.n:,} rows and the new ones are drawn independently from one source. "
                "The prior was fixed before they were seen, and was not picked from several. Each "
                f"call of draw is an independent draw from the posterior. {UNSEEN}"
            ),
            "Evidence": (
                f"On n = {self.n:,} rows, {about_draws(self, counts_errors)} The divergence from "
                f"the prior is KL = {self.kl:,.2f}. That is your figure, and was not checked."
            ),
        }
        return claim(self, "the predictor", counts_errors), list(details.items())


def risk_bound(n: int, delta: float) -> RiskBound:
    return RiskBound(ledger_for(delta), n, "Maurer's bound")


def about_draws(c: Any, counts_errors: bool = True) -> str:
    each, mean = ("error", "error rate") if counts_errors else ("loss", "empirical risk")
    return (
        f"the mean {each} of {c.draws:,} draws is {c.q_estimate:.4f}, so the {mean} is at most "
        f"q = {number(c.q)}."
    )
