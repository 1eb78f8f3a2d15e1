"""What a learner reports for a batch of tasks."""

from dataclasses import dataclass

import numpy as np

from pacbayes_lib._core import Array, round_up
from pacbayes_lib._core.certificate import (
    BaseCertificate,
    Statement,
    confidence,
    number,
    percentage,
)


@dataclass(frozen=True, eq=False)
class Certificate(BaseCertificate):
    """A learner's bounds, with one entry for each task in each array. Print it for a statement."""

    #: With probability at least 1 - `delta`, the task's true risk is at most this.
    bound: Array
    #: The empirical risk on the risk set.
    q: Array
    #: The KL divergence of the posterior from the prior. It is 0 for a test-set learner.
    kl: Array
    #: The size of the risk set.
    n: int
    #: The probability with which each bound may fail.
    delta: float
    #: False for the conjectured bound, which is not a certificate (Theorem 13.3).
    proved: bool
    #: The risk on a grid of 500 inputs. Only `Learner.evaluate` fills it in.
    true_risk: Array | None = None

    def __repr__(self) -> str:
        kind = "certificates" if self.proved else "conjectured bounds (not certificates)"
        mean = round_up(min(float(self.bound.mean()), 1))
        return f"<{len(self.bound):,} {kind} at delta = {self.delta:g}, mean bound {mean}>"

    def _statement(self) -> Statement:
        count, mean = len(self.bound), percentage(min(float(self.bound.mean()), 1))
        value = f"The mean bound of the {count:,} tasks" if count > 1 else "The bound"
        evidence = (
            f"On a risk set of n = {self.n} points, the empirical risk is "
            f"q = {number(float(self.q.mean()))} and KL = {self.kl.mean():.2f}"
            f"{', on average over the tasks' if count > 1 else ''}."
        )
        details = [("Evidence", evidence)]
        if self.true_risk is not None:
            failures = np.count_nonzero(self.true_risk > self.bound)
            outcome = f"It is above the bound on {failures:,} of the {count:,} tasks."
            details.append(("True risk", f"Its mean is {self.true_risk.mean():.1%}. {outcome}"))
        if not self.proved:
            warning = "Not a certificate: the conjectured bound is not valid (Theorem 13.3)."
            return f"{warning} {value} is {mean}.", details
        headline = (
            f"With {confidence(self.delta)} confidence, the true risk of a task's predictor is at "
            f"most that task's bound. {value} is {mean}."
        )
        assumption = (
            "Each task's points are an i.i.d. sample, in the order drawn. The confidence is for "
            "each task alone, and not for several together."
        )
        return headline, [("Assumption", assumption), *details]
