"""What the explorers share, in Python, JavaScript and CSS. `assets.py` joins the last two."""

from pacbayes_lib.explorers._shared.controls import Choice, Number, Points
from pacbayes_lib.explorers._shared.explorer import Data, Explorer
from pacbayes_lib.explorers._shared.panel import Panel

__all__ = ["Choice", "Data", "Explorer", "Number", "Panel", "Points"]
