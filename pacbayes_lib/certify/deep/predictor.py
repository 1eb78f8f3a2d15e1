"""The certified predictor: its answers on new rows, and its file.

The file is an `.npz` with no pickle. Its JSON `header` has `format_version`, `kind`,
`certificate`, `trainable` and `device`. The arrays are `module/NAME` for each parameter and buffer
of the prior's mean, `shift` and `deviation` for the posterior, and `made_up_rows` with their
`scores` on that device, which show whether a module computes the same function.
"""

from __future__ import annotations  # The API page imports this with a stand-in for torch.

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pacbayes_lib._core import files
from pacbayes_lib.certify.deep import guards, inputs
from pacbayes_lib.certify.deep.gaussian import Gaussian, Network, generator, ordinary_mode

FORMAT_VERSION = 1
_KIND = "certified network"


@dataclass(frozen=True, eq=False)
class Predictor:
    network: Network
    posterior: Gaussian
    made_up_rows: Tensor

    def rows(self, X_new: Any) -> Tensor:
        indices, shape = not self.made_up_rows.is_floating_point(), self.made_up_rows.shape[1:]
        x = inputs.examples(inputs.as_tensor(X_new, "X_new"), self.network.module, indices, "X_new")
        if x.shape[1:] != shape:
            raise ValueError(
                f"X_new must have rows of shape {tuple(shape)}, as X had, got shape "
                f"{tuple(x.shape)} in all. Write one row as X_new[None]."
            )
        return x

    def sample(self, x: Tensor, seed: int | None, rows_per_draw: int) -> Tensor:
        rng = generator(np.random.default_rng(seed), x.device)
        with ordinary_mode(x.device):
            answers = x.new_empty(len(x), dtype=torch.long)
            for start in range(0, len(x), rows_per_draw):
                rows = slice(start, start + rows_per_draw)
                self.network.draw(self.posterior, rng)
                answers[rows] = self.network.predict(x[rows])
        return answers

    def at_centre(self, x: Tensor) -> Tensor:
        with ordinary_mode(x.device):
            self.network.set_weights()
            return self.network.predict(x)

    def save(self, path: Path, certificate: dict[str, Any]) -> None:
        if path.exists():
            _refuse_to_replace(path)
        scores = self._scores()
        self.network.set_weights()
        module = self.network.module
        tensors = {f"module/{name}": x for name, x in guards.state(module).items()} | {
            "shift": self.posterior.shift,
            "deviation": self.posterior.deviation,
            "made_up_rows": self.made_up_rows,
            "scores": scores,
        }
        header = {
            "kind": _KIND,
            "format_version": FORMAT_VERSION,
            "certificate": certificate,
            "device": scores.device.type,
            "trainable": [name for name, p in module.named_parameters() if p.requires_grad],
        }
        arrays: dict[str, Any] = {name: x.cpu().numpy() for name, x in tensors.items()}
        file = io.BytesIO()
        np.savez(file, header=json.dumps(header), **arrays)
        files.replace_file(path, file.getvalue())

    @classmethod
    def load(
        cls, path: Path, module: Any, device: torch.device
    ) -> tuple[Predictor, dict[str, Any]]:
        """The predictor on a copy of `module`, and its certificate's record."""
        header, arrays = _read(path)
        try:
            shift, deviation, rows, scores = (
                torch.tensor(arrays.pop(name), device=device)
                for name in ("shift", "deviation", "made_up_rows", "scores")
            )
            trainable, record = header["trainable"], header["certificate"]
            # A GPU may round to three digits, which can hide a small change of activation.
            tolerance = 1e-4 if header["device"] == device.type == "cpu" else 0.01
        except KeyError as error:
            raise ValueError(f"{path} is damaged: it has no {error}") from None
        module = guards.private_copy(module, device, trainable)
        module = module.double() if shift.dtype == torch.float64 else module.float()
        _fill(module, {name.removeprefix("module/"): x for name, x in arrays.items()}, path)
        weights = sum(p.numel() for p in module.parameters() if p.requires_grad)
        if not shift.shape == deviation.shape == (weights,):
            raise ValueError(f"{path} is damaged: its posterior does not fit its weights")
        predictor = cls(Network(module), Gaussian(shift, deviation), rows)
        different = ValueError(
            f"the module has the weights of {path} but computes something else with them. "
            "Pass one of the same architecture, with the same activations and forward."
        )
        try:
            ours = predictor._scores()
        except Exception as error:  # The module's own code can raise anything.
            raise different from error
        if not guards.same(scores, ours, tolerance):
            raise different
        return predictor, record

    def _scores(self) -> Tensor:
        """The scores of the posterior's mean on the made-up rows."""
        with ordinary_mode(self.made_up_rows.device):
            self.network.set_weights(self.posterior.shift)
            return self.network.scores(self.made_up_rows)


def _fill(module: nn.Module, stored: dict[str, NDArray[Any]], path: Path) -> None:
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


def _read(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    arrays = files.read_arrays(path)
    try:
        header = json.loads(str(arrays.pop("header")))
        ours, version = header["kind"] == _KIND, int(header["format_version"])
    except (KeyError, TypeError, ValueError):
        ours = False
    if not ours:
        raise ValueError(f"{path} is not a file that NetworkCertificate.save wrote")
    if version > FORMAT_VERSION:
        raise ValueError(f"{path} has format version {version}: upgrade pacbayes_lib to read it")
    return header, arrays


def _refuse_to_replace(path: Path) -> None:
    """Only an earlier file of this kind, or an empty one, may be replaced."""
    try:
        if path.stat().st_size:
            _read(path)
    except (ValueError, FileNotFoundError) as error:
        raise FileExistsError(f"{error}. It was left as it is: save under another name.") from None
