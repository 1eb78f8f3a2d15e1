"""What the library's parts share. Nothing here is public, and nothing here imports another part.

The types and names below are those that most modules need.
"""

from numpy.typing import ArrayLike, NDArray

from pacbayes_lib._core.assumed import Assume, AssumptionError, refusal
from pacbayes_lib._core.check import Array, Result
from pacbayes_lib._core.ledger import ONE_BOUND, Ledger
from pacbayes_lib._core.rounding import EPS, as_bound, complexity_term, nudge, round_up, with_margin
from pacbayes_lib._core.splits import Rows
