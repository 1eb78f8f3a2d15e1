"""Occam's bound: a test-set bound for every hypothesis of a countable class at once."""

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_lib._core import check
from pacbayes_lib._core.check import Result
from pacbayes_lib._core.rounding import as_bound, complexity_term
from pacbayes_lib.bounds.kl import upper_inverse


def occam_bound(q: ArrayLike, prior_mass: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Result:
    r"""Occam's bound for a hypothesis h of prior mass P(h) (Theorem 2.3).

    .. math:: R(h) \le q + \sqrt{\frac{\ln(1/P(h)) + \ln(1/\delta)}{2n}}

    The prior must be fixed before the n points are seen. A mass of zero gives a bound of 1, and
    in floating point 2⁻¹⁰⁷⁵ is zero: for a long description, use `compression_bound`.
    """
    mass = check.probability("prior_mass", prior_mass)
    q, _, n, delta = check.bound_arguments(q, 0, n, delta, prior_mass=mass)
    with np.errstate(divide="ignore"):
        return as_bound(q + np.sqrt(complexity_term(-np.log(mass), n, delta) / 2))


def compression_bound(q: ArrayLike, bits: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Result:
    r"""Occam's bound in its kl form, for a hypothesis whose description is `bits` long.

    .. math:: R(h) \le \mathrm{kl}^{-1}\Big(q, \frac{\mathrm{bits} \ln 2 + \ln(1/\delta)}{n}\Big)

    This is Theorem 1.5 in Lemma 2.1. The code must be prefix-free, and fixed before the n points
    are seen. Count every bit that the decoder needs, such as a table of quantised values.

    >>> import pacbayes_lib as pb
    >>> pb.compression_bound(0.05, 3000, 60_000, 0.05)
    0.128...
    """
    length = check.non_negative("bits", bits)
    q, _, n, delta = check.bound_arguments(q, 0, n, delta, bits=length)
    return check.result(upper_inverse(q, complexity_term(length * np.log(2), n, delta)))
