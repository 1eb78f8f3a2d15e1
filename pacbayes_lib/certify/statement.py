"""The result of `certify` in words. Every promise in it is rounded towards the weaker claim."""

from typing import TYPE_CHECKING

from pacbayes_lib._core.certificate import confidence, number, percentage
from pacbayes_lib.certify.labels import plain

if TYPE_CHECKING:
    from pacbayes_lib.certify.result import Certificate

_NAMES = {"linear": "linear classifier", "network": "neural network"}


def statement(c: "Certificate") -> tuple[str, list[tuple[str, str]]]:
    first, second = map(plain, c.classes)
    rows = {
        "Predictor": (
            f"A {_NAMES[c.model]} that tells {first!r} from {second!r}, and draws its weights at "
            "random for each prediction: sample_predictions."
        ),
        "Assumption": (
            f"Your {c.n + c.n_prior:,} rows and the new ones are drawn independently from one "
            "source, and this run was not picked from several. The confidence is over that drawing "
            "and over the seed."
        ),
        "Evidence": (
            f"{c.n_prior:,} rows made the prior. On the other n = {c.n:,}, the error rate is "
            f"{'at most ' if c.draws else ''}"
            f"q = {number(c.q)}, and the divergence from the prior is KL = {c.kl:.2f}."
        ),
        f"delta = {c.delta:g}": _shares(c),
        "Majority vote": (
            f"predict does not vary from call to call, and {_promise(c.vote_bound)}"
            f"{', on average over the choice of its voters' if c.draws else ''}."
        ),
        "Hold-out": (
            f"predict_holdout learned from the {c.n_prior:,} rows alone, and "
            f"{_promise(c.holdout_bound)}. That is a separate promise, with its own delta."
        ),
    }
    if not c.n_prior:
        rows["Hold-out"] = "There is none, since no rows were set aside to train it."
    claim = _promise(c.bound, flag=False)
    headline = f"With {confidence(c.delta)} confidence, the predictor {claim} of new cases."
    if c.vacuous:
        headline = (
            f"Vacuous: {headline[0].lower()}{headline[1:]} Tossing a coin promises as much. More "
            "rows, more telling features or another model may help."
        )
    return headline, [*rows.items(), *(("Caution", text) for text in c.cautions)]


def _promise(bound: float, flag: bool = True) -> str:
    vacuous = " (vacuous)" if flag and bound >= 0.5 else ""
    return f"is wrong on at most {percentage(bound)}{vacuous}"


def _shares(c: "Certificate") -> str:
    choices = (
        f"shared among the {len(c.spreads) * len(c.betas)} pairs of a prior's spread and a beta "
        "that were tried."
    )
    if not c.draws:
        return f"All of it is {choices}"
    return (
        f"{c.delta_monte_carlo:g} is for estimating q from {c.draws:,} random draws, which gave "
        f"{c.q_estimate:.4f}. The rest is {choices}"
    )
