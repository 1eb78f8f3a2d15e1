"""Progress bars."""

import math
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm

_MOST_UPDATES = 40


def bar(items: Iterable[Any] | None, total: int | None, shown: bool, **options: Any) -> Any:
    """It is redrawn a limited number of times, however long the work takes.

    In a notebook each redraw is a message, and a client that gets thousands can lose some.
    """
    steps = {"miniters": math.ceil((total or 0) / _MOST_UPDATES), "maxinterval": math.inf}
    return tqdm(items, total=total, disable=not shown, **steps, **options)
