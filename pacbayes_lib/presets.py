"""How a notebook turns its `preset` parameter into sizes."""

from typing import TypeVar

from pacbayes_lib._core import check

__all__ = ["by_preset"]

T = TypeVar("T")


def by_preset(preset: str, /, **choices: T) -> T:
    """The choice that `preset` names.

    >>> from pacbayes_lib.presets import by_preset
    >>> by_preset("smoke", smoke=200, default=20_000)
    200
    """
    return choices[check.one_of("preset", preset, choices)]
