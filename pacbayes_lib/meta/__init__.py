"""Meta-learning the tightest certificates for one-dimensional tasks (Chapters 8 to 10).

`Tasks`, `sample_tasks` and `Pool` need no torch.
"""

from typing import TYPE_CHECKING

from pacbayes_lib._core import lazy
from pacbayes_lib.meta.certificate import Certificate
from pacbayes_lib.pool import Pool
from pacbayes_lib.tasks import Tasks, sample_tasks

if TYPE_CHECKING:
    from pacbayes_lib.meta.learner import Learner, load, load_pretrained
    from pacbayes_lib.meta.sweeps import SweepResult, sweep
    from pacbayes_lib.meta.training import train

__all__ = [
    "Certificate",
    "Learner",
    "Pool",
    "SweepResult",
    "Tasks",
    "load",
    "load_pretrained",
    "sample_tasks",
    "sweep",
    "train",
]
__getattr__, __dir__ = lazy.attributes(__name__, "learner", "training", "sweeps")
