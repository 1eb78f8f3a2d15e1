"""Opening stored learners: a reader's own, and those that ship with the library."""

from dataclasses import replace
from os import PathLike

from pacbayes_lib._core.devices import resolve
from pacbayes_lib._core.files import as_path
from pacbayes_lib.meta.learner import Learner
from pacbayes_lib.meta.models import Design
from pacbayes_lib.meta.storage import read
from pacbayes_lib.stored import DATA

#: Objective, n and prior fraction.
PRETRAINED = [
    ("catoni", 30, 0.2),
    ("catoni", 30, 0.4),
    ("binomial", 30, 0.4),
    ("catoni", 60, 0.4),
    ("binomial", 60, 0.4),
]


def pretrained_name(objective: str, n: int, prior_fraction: float) -> str:
    return f"{objective}-{n}-{prior_fraction:g}.npz"


def load(path: str | PathLike[str], *, device: str = "auto") -> Learner:
    """Open a file written by `Learner.save`, a checkpoint of `train`, or a file of a `sweep`."""
    return Learner(read(as_path(path)), resolve(device))


def load_pretrained(
    objective: str = "catoni", n: int = 30, prior_fraction: float = 0.4, *, device: str = "auto"
) -> Learner:
    """A learner that ships with the library, trained for δ = 0.1.

    There are ``"catoni"`` and ``"binomial"`` at a `prior_fraction` of 0.4 for `n` = 30 and 60, and
    ``"catoni"`` at 0.2 for `n` = 30. ``"chernoff"`` scores the binomial learner by that bound.
    """
    shipped = "\n".join(f"  {o!r}, n={size}, prior_fraction={f}" for o, size, f in PRETRAINED)
    advice = f"Train one with meta.train, or choose from:\n{shipped}"
    try:
        design = Design(objective, n, prior_fraction, 0.1, "cnn")
    except ValueError as error:
        raise ValueError(f"{error}. {advice}") from None
    key = objective.replace("chernoff", "binomial"), design.n, round(design.prior_fraction, 9)
    if key not in PRETRAINED:
        wanted = f"{objective!r}, n={n}, prior_fraction={prior_fraction}"
        raise ValueError(f"no pretrained learner has {wanted}. {advice}")
    record = read(DATA / pretrained_name(*key))
    record = replace(record, design=replace(record.design, objective=objective))
    return Learner(record, resolve(device))
