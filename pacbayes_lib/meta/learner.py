"""A trained learner, and opening one. It reports in float64, and computes each bound by `pb`."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

import pacbayes_lib as pb
from pacbayes_lib._core import (
    ONE_BOUND,
    Array,
    ArrayLike,
    Assume,
    Ledger,
    assumed,
    check,
    with_margin,
)
from pacbayes_lib._core.certificate import provenance
from pacbayes_lib._core.devices import resolve
from pacbayes_lib._core.files import as_path, replace_file
from pacbayes_lib.differentiable.gaussian import normal_cdf
from pacbayes_lib.differentiable.tensors import as_array
from pacbayes_lib.meta.certificate import Certificate
from pacbayes_lib.meta.gaussians import condition
from pacbayes_lib.meta.models import Design, HoldoutModel, PacBayesModel
from pacbayes_lib.meta.storage import Record, check_replaceable, read
from pacbayes_lib.stored import DATA
from pacbayes_lib.tasks import GRID, Tasks, data_sets, inputs

#: Objective, n and prior fraction.
PRETRAINED = [
    ("catoni", 30, 0.2),
    ("catoni", 30, 0.4),
    ("binomial", 30, 0.4),
    ("catoni", 60, 0.4),
    ("binomial", 60, 0.4),
]
_NO_INPUTS = np.empty(0)
_MOST_REFINEMENT_STEPS = 10**6


class _Outputs(NamedTuple):
    q: Array
    kl: Array
    predictions: Array
    prior_predictions: Array


class Learner:
    """A map from a data set to a classifier and its certificate. Get one from `train` or `load`.

    Its methods take `x` and `y` of shape (tasks, n), with x in [-2, 2] and y in {-1, +1}. The first
    points of a row are the prior set, so a row must be in the order drawn, or shuffled: never
    sorted. `delta` defaults to the one that it was trained for. `refine` is a number of steps in
    which each task's posterior minimises its own bound; a test-set learner may not take any.
    It may be at most 10⁶. A sorted row, or one whose points repeat, gets an `AssumptionError` in
    place of a certificate. ``assume="repeats"`` allows inputs that repeat by nature.

    Attributes:
        objective: The name of the bound that it was trained for, as in `train`.
        n: The number of points in a whole data set.
        model: The name of its network, as in `train`.
        prior_fraction: The fraction of each data set that is its prior set.
        delta: The probability of failure that it was trained for.
    """

    @torch.inference_mode(False)  # Gradients cannot pass through weights made in inference mode.
    def __init__(self, record: Record, device: torch.device) -> None:
        kept = {name: record.sections[name] for name in ("weights", "history")}
        self._record, self._device = replace(record, sections=kept), device
        self._model = record.model().requires_grad_(False).to(device, torch.float64)
        design = record.design
        self.objective, self.n, self.model = design.objective, design.n, design.model
        self.prior_fraction, self.delta = design.prior_fraction, design.delta
        #: The number of points in the prior set.
        self.n_prior: int = design.split
        #: Catoni's learned β, and None for the other objectives.
        self.beta: float | None = getattr(getattr(self._model, "objective", None), "beta", None)
        #: The schedule, the seed, the seconds taken and the hardware.
        self.training: dict[str, Any] = record.training
        #: The mean loss (the bound, or else the cross-entropy) from each checkpoint to the next.
        self.history: Array = record.sections["history"]["loss"]

    def __setattr__(self, name: str, value: object) -> None:
        if name in vars(self):
            raise AttributeError(f"a learner's {name} is fixed by its training")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return (
            f"<{self.objective} learner ({self.model}) for n = {self.n}, "
            f"prior_fraction = {self.prior_fraction:g}>"
        )

    def certify(
        self,
        x: ArrayLike,
        y: ArrayLike,
        delta: float | None = None,
        *,
        refine: int = 0,
        assume: Assume = None,
    ) -> Certificate:
        """Bound the true risk of the predictor that each data set gives."""
        return self._certified("Learner.certify", x, y, _NO_INPUTS, delta, refine, assume)[0]

    def predict(
        self,
        x: ArrayLike,
        y: ArrayLike,
        x_new: ArrayLike,
        *,
        delta: float | None = None,
        refine: int = 0,
    ) -> Array:
        """The probability that the certified predictor says +1, in shape (tasks, m).

        `x_new` has shape (m,) or (tasks, m). Pass the `refine` and `delta` that `certify` had.
        """
        return self._outputs(x, y, x_new, delta, refine).predictions

    def predict_prior(self, x: ArrayLike, y: ArrayLike, x_new: ArrayLike) -> Array:
        """The same for a draw from the prior, which for a test-set learner is its classifier."""
        return self._outputs(x, y, x_new, None, 0).prior_predictions

    def evaluate(
        self,
        tasks: Tasks,
        delta: float | None = None,
        *,
        refine: int = 0,
        assume: Assume = None,
    ) -> Certificate:
        """Certify tasks from `sample_tasks`, and add the `true_risk` of each predictor."""
        if not isinstance(tasks, Tasks):
            raise ValueError(f"tasks must come from sample_tasks, got {tasks!r:.80}")
        certificate, predictions = self._certified(
            "Learner.evaluate", tasks.x, tasks.y, GRID, delta, refine, assume
        )
        errors = np.abs((tasks.labels(GRID) > 0) - predictions)
        return replace(certificate, true_risk=errors.mean(1))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the learner to an `.npz` file, whole or not at all.

        A file at `path` is replaced, unless it may hold more: a checkpoint, a sweep's file, or a
        file in a newer format.
        """
        check_replaceable(as_path(path), self._record)
        replace_file(as_path(path), self._record.to_bytes())

    def _certified(
        self,
        method: str,
        x: ArrayLike,
        y: ArrayLike,
        x_new: Array,
        delta: float | None,
        refine: int,
        assume: Assume,
    ) -> tuple[Certificate, Array]:
        assume, delta = assumed.names(assume), check.delta(self.delta if delta is None else delta)
        assumed.check_samples(*data_sets(x, y, self.n), self.n_prior, assume)
        q, kl, predictions, _ = self._outputs(x, y, x_new, delta, refine)
        n, share = self.n - self.n_prior, Ledger(delta).spend(ONE_BOUND)
        if isinstance(self._model, PacBayesModel):
            q, kl = with_margin(q, kl)
            bound = self._model.objective.report(q, kl, share)
        elif self.objective == "chernoff":
            bound = pb.chernoff_bound(q, n, share)
        else:
            bound = pb.binomial_tail_bound(np.rint(q * n), n, share)
        names = ("objective", "model", "prior_fraction", "beta")
        settings = {name: getattr(self, name) for name in names} | {"refine": int(refine)}
        made = provenance(method, settings, None, assume)
        proved = self.objective != "conjectured"
        return Certificate(bound, q, kl, n, delta, proved, **made), predictions

    def _outputs(
        self, x: ArrayLike, y: ArrayLike, x_new: ArrayLike, delta: float | None, refine: int
    ) -> _Outputs:
        model, delta = self._model, check.delta(self.delta if delta is None else delta)
        x, y = data_sets(x, y, model.design.n)
        blocks = self._blocks(x, y, inputs("x_new", x_new, len(x)))
        steps = check.single("refine", check.non_negative("refine", refine))
        if not steps.is_integer() or isinstance(refine, bool):
            raise ValueError(f"refine must be a number of steps, such as 100, got {refine!r}")
        if steps > _MOST_REFINEMENT_STEPS:
            raise ValueError(f"refine must be at most {_MOST_REFINEMENT_STEPS:,}, got {refine!r}")
        if isinstance(model, PacBayesModel):
            with torch.inference_mode(False):  # Refinement needs gradients.
                parts = [_gibbs(model, *block, delta, int(steps)) for block in blocks]
        elif steps:
            raise ValueError("refine must be 0: a test-set learner may not look at its test set")
        else:
            parts = [_holdout(model, *block) for block in blocks]
        return _Outputs(*map(np.concatenate, zip(*parts, strict=True)))

    def _blocks(self, x: Array, y: Array, x_new: Array) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """As many tasks at a time as suit the device's memory."""
        cells = 2**25 if self._device.type == "cuda" else 2**20
        size = max(1, cells // (x.shape[1] * (x.shape[1] + 100) + 4 * x_new.shape[-1]))
        for first in range(0, len(x), size):
            rows = slice(first, first + size)
            block = x[rows], y[rows], x_new[rows] if x_new.ndim == 2 else x_new[None]
            a, b, c = (torch.tensor(part.copy(), device=self._device) for part in block)
            yield a, b, c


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


def _gibbs(
    model: PacBayesModel, x: Tensor, y: Tensor, x_new: Tensor, delta: float, steps: int
) -> _Outputs:
    proposal = model.propose(x, y)
    if steps:
        proposal = model.refined(proposal, delta, steps)
    posterior = condition(proposal.marginals, proposal.sites)
    after, before = [], []
    for places in x_new.split(64, dim=1):
        marginals = proposal.prior.at(model.process.features(places))
        after.append(posterior.margins(marginals))
        before.append(marginals.margins.expand(len(x), -1))
    q = posterior.risk(proposal.marginals, proposal.y)
    predictions = (normal_cdf(torch.cat(margins, 1)) for margins in (after, before))
    return _Outputs(*map(as_array, (q, posterior.kl, *predictions)))


def _holdout(model: HoldoutModel, x: Tensor, y: Tensor, x_new: Tensor) -> _Outputs:
    wrong = (model.scores(x, y, x[:, model.split :]) > 0) != (y[:, model.split :] > 0)
    q, predictions = as_array(wrong).mean(1), as_array(model.scores(x, y, x_new) > 0)
    return _Outputs(q, np.zeros_like(q), predictions, predictions)
