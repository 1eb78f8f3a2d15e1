"""Signs that a certificate, though true, says less than it seems to."""

from typing import Any

from pacbayes_lib._core.certificate import percentage

#: The last sentence of the assumption, in each statement that follows the checks of the rows.
UNSEEN = "No check sees copies among rows that repeat by nature, or dependence that X hides."
_RARE = 0.4  # A class is rare if it has less than this part of an equal share.


def about_classes(bound: float, shares: dict[Any, float], has_class_bounds: bool) -> list[str]:
    """`bound` is on the rate of errors, and `shares` gives each label's share of the rows."""
    found, baseline = [], 1 - max(shares.values())
    if bound >= baseline:
        found.append(
            "This is a weak certificate: always giving the commonest label is wrong on only "
            f"{baseline:.1%} of your rows."
        )
    rarest = min(shares, key=shares.__getitem__)
    if (share := shares[rarest]) < _RARE / len(shares):
        name = "One class" if rarest is None else f"The class {rarest!r}"
        missed = f"up to {percentage(bound / share)}" if bound < share else "all"
        remedy = (
            "Read its own bound above."
            if has_class_bounds
            else "For a bound on each class, use certify_holdout with per_class=True."
        )
        found.append(
            f"{name} is rare: it has {100 * share:.2g}% of the rows. At that share, the overall "
            f"bound allows {missed} of its cases to be missed. {remedy}"
        )
    return found
