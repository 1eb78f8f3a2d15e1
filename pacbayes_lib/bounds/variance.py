"""Bounds that are small when the loss varies little, whatever its mean."""

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_lib._core import check
from pacbayes_lib._core.check import Result
from pacbayes_lib._core.rounding import as_bound, complexity_term, nudge
from pacbayes_lib.bounds.kl import kl_inverse_lower, upper_inverse


def empirical_bernstein_bound(
    q: ArrayLike, variance: ArrayLike, n: ArrayLike, delta: ArrayLike
) -> Result:
    r"""The empirical Bernstein test-set bound, for a loss in [0, 1] (Theorem 14.2).

    .. math:: R \le q + \sqrt{\frac{2V \ln(2/\delta)}{n}} + \frac{7 \ln(2/\delta)}{3(n - 1)}

    `variance` is V, the unbiased sample variance of the n losses: ``losses.var(ddof=1)``. So n is
    at least 2, and V is at most 1/2.

    >>> import pacbayes_lib as pb
    >>> pb.empirical_bernstein_bound(q=0.3, variance=0.01, n=1000, delta=0.05)
    0.317205...
    """
    variance = check.non_negative("variance", variance)
    check.require("variance", variance, variance <= 0.5, "be at most 1/2, as for losses in [0, 1]")
    q, _, n, delta = check.bound_arguments(q, 0, n, delta, variance=variance)
    check.require("n", n, n >= 2, "be at least 2, for there to be a sample variance")
    deviation = np.sqrt(variance) * np.sqrt(2 * complexity_term(np.log(2), n, delta))
    return as_bound(q + deviation + 7 / 3 * complexity_term(np.log(2), n - 1, delta))


def split_kl_bound(
    plus: ArrayLike, minus: ArrayLike, kl: ArrayLike, n: ArrayLike, delta: ArrayLike
) -> Result:
    r"""The PAC-Bayes-split-kl bound on the mean of a Z in [-1, 1] (Theorem 14.3).

    .. math::
        \mathbb{E} Z \le \mathrm{kl}^{-1}(q_+, c) - \mathrm{kl}_-^{-1}(q_-, c),
        \quad c = \frac{\mathrm{KL} + \ln(4\sqrt n/\delta)}{n}

    `plus` and `minus` are the sample means of max(Z, 0) and max(-Z, 0). Split each hypothesis's Z
    first, and then average over the posterior. The second inverse is `kl_inverse_lower`. The bound
    lies in [-1, 1], and may be negative.

    >>> import pacbayes_lib as pb
    >>> pb.split_kl_bound(plus=0.02, minus=0.03, kl=5, n=1000, delta=0.05)
    0.04092...
    """
    plus, minus = check.probability("plus", plus), check.probability("minus", minus)
    _, kl, n, delta = check.bound_arguments(0, kl, n, delta, plus=plus, minus=minus)
    size = plus + minus
    check.require("plus + minus", size, size <= 1 + 1e-6, "be at most 1, as the mean of |Z| is")
    c = complexity_term(kl + np.log(4 * np.sqrt(n)), n, delta)
    difference = upper_inverse(plus, nudge(c)) - kl_inverse_lower(minus, nudge(c))
    return check.result(np.minimum(np.nextafter(difference, np.inf), 1.0))
