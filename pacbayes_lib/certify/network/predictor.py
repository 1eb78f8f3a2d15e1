"""The certified predictor: its answers on new rows, and its file.

The file is an `.npz` with no pickle. Its JSON `header` has `format_version`, `kind`,
`certificate`, `trainable`, `device` and `columns`. The arrays are `module/NAME` for each parameter
and buffer of the prior's mean, `plain/NAME` for any other tensor that the module needs, `shift` and
`deviation` for the posterior, and `made_up_rows` with their `scores` on that device, which show
whether a module computes the same function. Those rows depend on the module alone.

Version 1 has no `columns` and no `plain/`. Its made-up rows show the range of each column of X.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pacbayes_lib._core import NDArray, check, files
from pacbayes_lib._core.devices import generator
from pacbayes_lib.certify import tables
from pacbayes_lib.certify.network import guards, inputs, modules
from pacbayes_lib.certify.network.gaussian import FlatModule, Gaussian

FORMAT = files.Format("saved NetworkCertificate", version=2, kind="certified network")
_SCALES = (1, 0.3, 3, 10, 255)  # of the made-up rows


@dataclass(frozen=True, eq=False)
class Predictor:
    network: FlatModule
    posterior: Gaussian
    #: One row of zeros, in the shape and the type that the module takes.
    blank: Tensor
    columns: list[str] | None = None

    @classmethod
    def of_prior(cls, network: FlatModule, x: Tensor, columns: list[Any] | None) -> "Predictor":
        """The fixed prior, as its own posterior."""
        blank = modules.batch_for(network.centre, torch.zeros_like(x[:1]))
        return cls(network, network.around_centre(), blank, columns and list(map(str, columns)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "made_up_rows" in state:  # It was pickled with rows that show the range of X.
            state["blank"] = torch.zeros_like(state.pop("made_up_rows")[:1])
        vars(self).update(state)

    def rows(self, X_new: Any) -> Tensor:
        indices, shape = not self.blank.is_floating_point(), self.blank.shape[1:]
        x = inputs.examples(inputs.as_tensor(X_new, "X_new"), self.network.module, indices, "X_new")
        if x.shape[1:] != shape:
            raise ValueError(
                f"X_new must have rows of shape {tuple(shape)}, as X had, got shape "
                f"{tuple(x.shape)} in all. Write one row as X_new[None]."
            )
        tables.require_same_columns(X_new, self.columns)
        return x

    def sample(self, x: Tensor, seed: int | None, rows_per_draw: int) -> Tensor:
        rng = generator(np.random.default_rng(seed), x.device)
        with modules.ordinary_mode(x.device, self.network.module):
            answers = x.new_empty(len(x), dtype=torch.long)
            for start in range(0, len(x), rows_per_draw):
                rows = slice(start, start + rows_per_draw)
                self.network.draw(self.posterior, rng)
                answers[rows] = self.network.predict(x[rows])
        return answers

    def at_centre(self, x: Tensor) -> Tensor:
        with modules.ordinary_mode(x.device, self.network.module):
            self.network.set_weights()
            return self.network.predict(x)

    def save(self, path: Path, certificate: dict[str, Any]) -> None:
        try:  # Only an earlier file of this kind, or an empty one, may be replaced.
            if path.exists() and path.stat().st_size:
                FORMAT.read(path)
        except (ValueError, FileNotFoundError) as error:
            raise FileExistsError(f"{error}. It was left as it is: use another name.") from None
        module = self.network.module
        with modules.ordinary_mode(self.blank.device, module):
            rows = self._made_up_rows()
            scores = self._scores(rows)
            plain = [*modules.plain_tensors(module).items()]
            tensors = {f"plain/{name}": x for name, x in plain if self._needs(name, rows, scores)}
        self.network.set_weights()
        tensors |= {f"module/{name}": x for name, x in guards.state(module).items()}
        tensors |= vars(self.posterior) | {"made_up_rows": rows, "scores": scores}
        header = {
            "certificate": certificate,
            "device": scores.device.type,
            "trainable": [name for name, p in module.named_parameters() if p.requires_grad],
            "columns": self.columns,
        }
        arrays = {name: check.untracked(x.to_dense()).numpy() for name, x in tensors.items()}
        files.replace_file(path, FORMAT.to_bytes(header, arrays))

    @classmethod
    def load(
        cls, path: Path, module: Any, device: torch.device
    ) -> tuple["Predictor", dict[str, Any]]:
        """The predictor on a copy of `module`, and its certificate's record."""
        header, arrays = FORMAT.read(path)
        try:
            shift, deviation, rows, scores = (
                torch.tensor(arrays.pop(name), device=device)
                for name in ("shift", "deviation", "made_up_rows", "scores")
            )
            trainable, record = header["trainable"], header["certificate"]
            # A GPU may round to three digits, which can hide a small change of activation.
            tolerance = 5e-4 if header["device"] == device.type == "cpu" else 0.03
        except KeyError as error:
            raise ValueError(f"{path} is damaged: it has no {error}") from None
        module = modules.private_copy(module, device, trainable)
        module = module.double() if shift.dtype == torch.float64 else module.float()
        _fill(module, arrays, path)
        weights = sum(p.numel() for p in module.parameters() if p.requires_grad)
        if not shift.shape == deviation.shape == (weights,):
            raise ValueError(f"{path} is damaged: its posterior does not fit its weights")
        blank = rows.new_zeros(1, *rows.shape[1:])
        predictor = cls(
            FlatModule(module), Gaussian(shift, deviation), blank, header.get("columns")
        )
        if not predictor._agrees(rows, scores, tolerance):
            raise ValueError(
                f"the module has the weights of {path} but computes something else with them. "
                "Pass one of the same architecture, with the same activations and forward."
            )
        return predictor, record

    def _made_up_rows(self) -> Tensor:
        """Random rows of several sizes, as far as the module takes them."""
        trial = modules.for_trials(self.network.module, self.blank)
        shape = (4 if self.blank.numel() < 10**4 else 1, *self.blank.shape[1:])
        rng, tried = torch.Generator().manual_seed(0), [self.blank.cpu() + 1]
        for scale in _SCALES[: 1 if modules.trainable(trial)[0].is_cuda else None]:
            positive = scale * torch.rand(shape, generator=rng)
            tried += [positive.to(self.blank.dtype)]
            tried += [2 * positive - scale] * (self.blank.is_floating_point() and scale != 1)
        taken = [x.to(self.blank) for x in tried if modules.runs(trial, x)]
        return torch.cat([self.blank[:0], *taken])

    def _scores(self, rows: Tensor) -> Tensor:
        """The scores of the posterior's mean."""
        self.network.set_weights(self.posterior.shift)
        return self.network.scores(rows) if len(rows) else rows

    def _agrees(self, rows: Tensor, scores: Tensor, tolerance: float) -> bool:
        """Row by row, so that a large score cannot hide a change in a small one."""
        try:
            ours = self._scores(rows)
        except Exception:  # The module's own code can raise anything.
            return False
        return all(guards.same(a, b, tolerance) for a, b in zip(scores, ours, strict=True))

    def _needs(self, name: str, rows: Tensor, scores: Tensor) -> bool:
        """Whether a plain tensor affects the scores. One that does not may be a cache of data."""
        module = self.network.module
        tensor = modules.plain_tensors(module)[name]
        modules.set_plain_tensor(module, name, torch.zeros_like(tensor))
        needed = not self._agrees(rows, scores, tolerance=0)
        modules.set_plain_tensor(module, name, tensor)
        return needed


def _fill(module: nn.Module, arrays: dict[str, NDArray[Any]], path: Path) -> None:
    stored = {name[7:]: x for name, x in arrays.items() if name.startswith("module/")}
    own = dict([*module.named_parameters(), *module.named_buffers()])
    for name in [*stored, *own]:
        theirs, ours = (
            f"shape {tuple(side[name].shape)}" if name in side else "no such tensor"
            for side in (stored, own)
        )
        if theirs != ours:
            raise ValueError(
                f"the module is not of the architecture that {path} was saved from: for {name!r}, "
                f"the file has {theirs} and the module has {ours}."
            )
    with torch.no_grad():
        for name, tensor in own.items():
            value = torch.tensor(stored[name])
            tensor.copy_(value.to_sparse() if tensor.is_sparse else value)
    for name, tensor in modules.plain_tensors(module).items():
        if f"plain/{name}" in arrays:
            modules.set_plain_tensor(module, name, torch.tensor(arrays[f"plain/{name}"]).to(tensor))
