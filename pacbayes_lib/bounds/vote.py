"""A bound on the risk of the weighted majority vote."""

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_lib._core import check
from pacbayes_lib._core.check import Result
from pacbayes_lib._core.rounding import complexity_term
from pacbayes_lib.bounds.kl import upper_inverse


def tandem_bound(tandem_risk: ArrayLike, kl: ArrayLike, n: ArrayLike, delta: ArrayLike) -> Result:
    r"""The tandem bound on a majority vote's risk, for any classes (Masegosa et al., 2020).

    .. math::
        R_{\mathrm{vote}} \le 4\,\mathrm{kl}^{-1}\Big(\hat t,
        \frac{2\,\mathrm{KL} + \ln(2\sqrt n/\delta)}{n}\Big)

    `tandem_risk` is the share of the n points on which two independent draws from the posterior
    are both wrong, on average over the draws, which may coincide. `kl` is the divergence of the
    posterior itself: this function doubles it. The bound is Theorem 16.3.

    >>> import pacbayes_lib as pb
    >>> pb.round_up(pb.tandem_bound(tandem_risk=0.02, kl=5, n=1000, delta=0.05))
    0.2302
    """
    risk = check.probability("tandem_risk", tandem_risk)
    _, kl, n, delta = check.bound_arguments(0, kl, n, delta, tandem_risk=risk)
    with np.errstate(over="ignore"):
        c = complexity_term(2 * kl + np.log(2 * np.sqrt(n)), n, delta)
    return check.result(np.minimum(4 * upper_inverse(risk, c), 1.0))
