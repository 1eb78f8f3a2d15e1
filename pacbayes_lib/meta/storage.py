"""The weights file: an `.npz` of arrays and one JSON header, with no pickle.

The header has `format_version`, `design` and `training`. Arrays are named `section/name`. Every
file has the sections `weights` and `history`; a checkpoint adds `optimiser`, and a sweep `results`.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pacbayes_lib._core.files import Format, OtherFormat
from pacbayes_lib.meta.models import Design, HoldoutModel, PacBayesModel, build

FORMAT = Format("weights file", version=1)
Section = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Record:
    design: Design
    training: dict[str, Any]
    sections: dict[str, Section]

    def to_bytes(self) -> bytes:
        header = {"design": asdict(self.design), "training": self.training}
        arrays = {
            f"{section}/{name}": array
            for section, contents in self.sections.items()
            for name, array in contents.items()
        }
        return FORMAT.to_bytes(header, arrays)

    def tensors(self, section: str) -> dict[str, Tensor]:
        return {name: torch.tensor(array) for name, array in self.sections[section].items()}

    def model(self) -> HoldoutModel | PacBayesModel:
        model = build(self.design, seed=0)
        model.load_state_dict(self.tensors("weights"))
        return model


def section(tensors: dict[str, Tensor]) -> Section:
    return {name: x.detach().cpu().numpy().copy() for name, x in tensors.items()}


def read(path: Path) -> Record:
    header, arrays = FORMAT.read(path)
    try:
        return _checked(header, arrays)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is not a usable weights file: {cause}") from None


def check_replaceable(path: Path, record: Record) -> None:
    """Refuse to let `record` replace a weights file that may hold more than it does."""
    try:
        arrays = FORMAT.read(path)[1]
    except OtherFormat as error:
        raise FileExistsError(f"{error}. Save under another name.") from None
    except (FileNotFoundError, ValueError):
        return  # There is no weights file to lose.
    if extra := {key.partition("/")[0] for key in arrays} - record.sections.keys():
        raise FileExistsError(f"{path} also holds {extra.pop()}: save under another name")


def _checked(header: dict[str, Any], arrays: Section) -> Record:
    sections: dict[str, Section] = {"weights": {}, "history": {}}
    for key, array in arrays.items():
        group, _, name = key.partition("/")
        if not np.isfinite(array).all():
            raise ValueError(f"{key} is not finite")
        sections.setdefault(group, {})[name] = array
    if "history/loss" not in arrays:
        raise KeyError("history/loss")
    record = Record(Design(**header["design"]), dict(header["training"]), sections)
    record.model()
    return record
