"""An explorer's parameters. Each is declared once, and both Python and the browser enforce it."""

import numbers
from typing import Any

import numpy as np
import traitlets


# Colab's traitlets, 5.7, takes no type arguments here.
class Control(traitlets.TraitType):
    """A value that the browser and Python share, with the `spec` from which its input is built."""

    def __init__(self, default: Any, **spec: Any) -> None:
        super().__init__(default)
        self.spec = spec
        self.tag(sync=True)


class Number(Control):
    """A slider with a number box.

    Args:
        default: The starting value.
        symbol: What the book calls it, such as "δ".
        meaning: A few words on what it is.
        slider: The ends of the slider.
        step: The slider's step. Without one its scale is logarithmic.
        limits: The range that the box accepts, if that is wider than the slider's.
        whole: Whether it must be a whole number.
        at_most: The name of another parameter that it may not exceed.
    """

    def __init__(
        self,
        default: float,
        symbol: str,
        meaning: str,
        slider: tuple[float, float],
        step: float | None = None,
        limits: tuple[float, float] | None = None,
        whole: bool = False,
        at_most: str | None = None,
    ) -> None:
        super().__init__(
            default,
            symbol=symbol,
            meaning=meaning,
            slider=slider,
            step=step,
            limits=limits or slider,
            whole=whole,
            at_most=at_most,
        )

    def validate(self, obj: Any, value: Any) -> float:
        (low, high), whole = self.spec["limits"], self.spec["whole"]
        number: Any = value if isinstance(value, numbers.Real) else float("nan")
        if not low <= number <= high or (whole and number % 1):
            kind = "a whole number" if whole else "a number"
            raise ValueError(
                f"{self.name} must be {kind} from {low:g} to {high:g}, got {self.name} = {value!r}"
            )
        return int(number) if whole else float(number)


class Choice(Control):
    """A drop-down list. `options` maps each value to its label. With no `default`, the first is."""

    def __init__(
        self, symbol: str, meaning: str, options: dict[str, str], default: str = ""
    ) -> None:
        pairs = list(options.items())
        super().__init__(default or pairs[0][0], symbol=symbol, meaning=meaning, options=pairs)

    def validate(self, obj: Any, value: Any) -> str:
        allowed = [option for option, _ in self.spec["options"]]
        if value not in allowed:
            raise ValueError(
                f"{self.name} must be one of {', '.join(allowed)}, got {self.name} = {value!r}"
            )
        return str(value)


class Points(Control):
    """A list of at most `most` numbers within `span`, typed in a box or clicked on a panel."""

    def __init__(self, symbol: str, meaning: str, span: tuple[float, float], most: int) -> None:
        super().__init__((), symbol=symbol, meaning=meaning, span=span, most=most)

    def validate(self, obj: Any, value: Any) -> tuple[float, ...]:
        (low, high), most = self.spec["span"], self.spec["most"]
        points = value.tolist() if isinstance(value, np.ndarray) else value
        if not (
            isinstance(points, list | tuple)
            and len(points) <= most
            and all(isinstance(x, numbers.Real) and low <= float(x) <= high for x in points)
        ):
            raise ValueError(
                f"{self.name} must be a list of at most {most} numbers from {low:g} to {high:g}, "
                f"got {self.name} = {value!r}"
            )
        return tuple(map(float, points))


def q_control(default: float, symbol: str = "q") -> Number:
    return Number(default, symbol, "empirical risk", (0, 1), step=0.001)


def kl_control(default: float, symbol: str = "KL") -> Number:
    return Number(default, symbol, "divergence", (0, 50), step=0.1, limits=(0, 1e9))


def beta_control(default: float) -> Number:
    return Number(default, "β", "Catoni's parameter", (0.05, 50), limits=(1e-9, 1e9))


def delta_control(default: float = 0.1) -> Number:
    return Number(default, "δ", "chance of failure", (0.001, 0.5), limits=(1e-100, 0.999999))
