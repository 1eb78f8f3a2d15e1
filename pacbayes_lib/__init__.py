"""Test-set and PAC-Bayes bounds whose rounding errors go upward.

Scalars give floats, arrays broadcast, bounds are capped at 1, and bad input raises a ValueError
that names the argument. Importing this package loads NumPy and SciPy only.
"""

from pacbayes_lib._core import moved as _moved  # noqa: F401  # Stored pickles need it.
from pacbayes_lib._core import round_up
from pacbayes_lib._core.version import __version__ as __version__
from pacbayes_lib.bounds.catoni import catoni_bound, catoni_grid_bound, linear_bound
from pacbayes_lib.bounds.conjectured import conjectured_kl_bound, optimal_beta
from pacbayes_lib.bounds.generic import generic_bound, log_moment
from pacbayes_lib.bounds.holdout import (
    binomial_tail_bound,
    chernoff_bound,
    compression_bound,
    empirical_bernstein_bound,
    hoeffding_bound,
    occam_bound,
)
from pacbayes_lib.bounds.kl import kl_bernoulli, kl_inverse, kl_inverse_lower
from pacbayes_lib.bounds.kl_family import (
    lambda_bound,
    maurer_bound,
    mcallester_bound,
    pac_bayes_kl_bound,
    quadratic_bound,
    split_kl_bound,
    tandem_bound,
)

__all__ = [
    "binomial_tail_bound",
    "catoni_bound",
    "catoni_grid_bound",
    "chernoff_bound",
    "compression_bound",
    "conjectured_kl_bound",
    "empirical_bernstein_bound",
    "generic_bound",
    "hoeffding_bound",
    "kl_bernoulli",
    "kl_inverse",
    "kl_inverse_lower",
    "lambda_bound",
    "linear_bound",
    "log_moment",
    "maurer_bound",
    "mcallester_bound",
    "occam_bound",
    "optimal_beta",
    "pac_bayes_kl_bound",
    "quadratic_bound",
    "round_up",
    "split_kl_bound",
    "tandem_bound",
]
