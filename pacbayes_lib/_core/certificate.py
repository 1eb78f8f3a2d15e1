"""What every certificate has: a bound, a statement in words, and a record for a report."""

import math
import textwrap
from dataclasses import dataclass, fields
from decimal import ROUND_DOWN, Decimal
from typing import Any

import numpy as np

from pacbayes_lib._core.assumed import CLAIMS
from pacbayes_lib._core.ledger import ONE_BOUND, Ledger
from pacbayes_lib._core.rounding import round_up
from pacbayes_lib._core.version import __version__

#: A headline, and labelled details. Their words are ASCII, which any console prints.
Statement = tuple[str, list[tuple[str, str]]]


class _Claim:
    """Not a dataclass, so that each kind of certificate keeps its own order of fields."""

    bound: Any
    n: int
    delta: Any
    #: The public fields that `to_dict` leaves out.
    _UNRECORDED: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseCertificate(_Claim):
    """Print a certificate for a statement in words. `to_dict` gives its record."""

    #: The function that made it.
    method: str | None = None
    #: That function's other arguments, apart from the data.
    settings: dict[str, Any] | None = None
    #: The seed of its random choices, if it made any.
    seed: int | None = None
    #: The version of the library that made it.
    version: str | None = None
    #: The checks that the caller overrode. None if the version that made it had no checks.
    assume: tuple[str, ...] | None = None

    @property
    def ledger(self) -> dict[str, float]:
        """Each share of `delta`, under the name of the bounds that it was spent on."""
        return self._ledger().shares if self.delta else {}

    def to_dict(self) -> dict[str, Any]:
        """The numbers, the ledger, the method, its settings, the seed and the version, for JSON.

        The predictor is left out. What an older version did not record is None.
        """
        return _for_json(self._record() | {"ledger": self.ledger})

    def __str__(self) -> str:
        headline, details = self._statement()
        if self.delta:
            details.append((f"delta = {self.delta:g}", str(self._ledger())))
        for name in self.assume or ():
            details.append(("Not checked", f'By assume="{name}", you vouch that {CLAIMS[name]}.'))
        details += [("Caution", text) for text in getattr(self, "cautions", ())]
        return "\n".join([_wrap(headline, ""), "", *(_wrap(x, f"{y:<14} ") for y, x in details)])

    def __repr__(self) -> str:
        return str(self)

    def _record(self) -> dict[str, Any]:
        public = (field.name for field in fields(self) if not field.name.startswith("_"))
        return {name: getattr(self, name) for name in public if name not in self._UNRECORDED}

    def _ledger(self) -> Ledger:
        """The ledger from which the bound took its δ."""
        ledger = Ledger(self.delta)
        ledger.spend(ONE_BOUND)
        return ledger

    def _statement(self) -> Statement:
        raise NotImplementedError


def provenance(
    method: str, settings: dict[str, Any], seed: int | None, assume: tuple[str, ...]
) -> dict[str, Any]:
    """The fields that say how a certificate was made."""
    made = {"method": method, "settings": settings, "seed": seed, "assume": assume}
    return made | {"version": __version__}


def claim(c: Any, subject: str, counts_errors: bool = True, cases: str = "new cases") -> str:
    """The headline of the certificate `c`."""
    loss = f"has a mean loss of at most {number(c.bound)} on"
    errors = f"is wrong on at most {percentage(c.bound)} of"
    claimed = errors if counts_errors else loss
    return f"With {confidence(c.delta)} confidence, {subject} {claimed} {cases}."


def confidence(delta: float) -> str:
    """1 - δ as a percentage, rounded down."""
    percent = (100 * (1 - Decimal(repr(delta)))).quantize(Decimal("0.0001"), ROUND_DOWN)
    return f"{min(percent, Decimal('99.9999')).normalize():f}%"


def percentage(bound: float) -> str:
    """A bound as a percentage, rounded up to one decimal or to two significant digits."""
    decimals = _decimals(100 * bound, 1)
    return f"{round_up(bound, decimals + 2):.{decimals}%}"


def number(bound: float) -> str:
    """A bound, rounded up to four decimals or to two significant digits."""
    decimals = _decimals(bound, 4)
    return f"{round_up(bound, decimals):.{decimals}f}"


def _decimals(value: float, fewest: int) -> int:
    return min(max(fewest, 1 - math.floor(math.log10(value))), 12) if value else fewest


def _wrap(text: str, label: str) -> str:
    """An equation stays on one line."""
    glued, indent = text.replace(" = ", "\0=\0"), " " * len(label)
    wrapped = textwrap.fill(glued, 80, initial_indent=label, subsequent_indent=indent)
    return wrapped.replace("\0", " ")


def _for_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind not in "mM":
        value = value.tolist()
    if isinstance(value, dict):
        return {key if isinstance(key, str) else str(key): _for_json(x) for key, x in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [_for_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if value is None or isinstance(value, bool | int | float) else str(value)
