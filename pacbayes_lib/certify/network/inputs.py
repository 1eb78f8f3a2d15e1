"""From the arrays and tensors that people have to checked inputs and labels for a module."""

from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from pacbayes_lib.certify import labels, tables
from pacbayes_lib.certify.network.modules import trainable


def as_tensor(X: Any, name: str = "X") -> Tensor:
    """It may share its memory with `X`."""
    x = X.detach() if isinstance(X, Tensor) else _from_array(X, name)
    if x.layout != torch.strided or x.is_complex() or not x.ndim or not x.numel():
        raise ValueError(
            f"{name} must be a dense array of real numbers with a row for each example, got "
            f"shape {tuple(x.shape)}, {x.dtype} and {x.layout}."
        )
    return x


def examples(x: Tensor, module: nn.Module, indices: bool, name: str = "X") -> Tensor:
    """On the module's device. They have the type long if and only if they are `indices`.

    Others keep their own type, such as uint8, and are converted a batch at a time.
    """
    weights = trainable(module)[0]
    if indices and x.is_floating_point():
        raise ValueError(f"{name} must have a type of whole numbers, as X had, got {x.dtype}.")
    if indices or x.dtype in (torch.long, torch.uint16, torch.uint32, torch.uint64):
        x = x.to(torch.long if indices else weights.dtype)
    x = x.to(weights.device)
    if x.is_floating_point() and not all(end.to(weights.dtype).isfinite() for end in x.aminmax()):
        row = int(x.to(weights.dtype).isfinite().reshape(len(x), -1).all(1).int().argmin())
        raise ValueError(
            f"{name} has NaN, or a number that is infinite in {weights.dtype}, in row {row}. Drop "
            "such rows, or fill the gaps with a constant that you choose without seeing the data."
        )
    return x


def _from_array(X: Any, name: str) -> Tensor:
    if isinstance(X, torch.utils.data.Dataset | torch.utils.data.DataLoader):
        raise ValueError(
            f"{name} is a {type(X).__name__}. Pass all the inputs as one array or tensor, and the "
            "labels as another."
        )
    cells = tables.dense(X, name)
    if cells.dtype == object:
        with suppress(ValueError):  # Rows of different shapes are refused below.
            cells = np.array(cells.tolist())
    if cells.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must be an array or tensor of real numbers with no gaps, whose rows have one "
            f"shape, got {X!r:.80}. For text or categories, use certify_holdout with a Pipeline."
        )
    dtype = np.float64 if cells.dtype == np.longdouble else cells.dtype.newbyteorder("=")
    return torch.from_numpy(np.require(cells, dtype, ["C", "W"]))


def class_indices(y: Any, x: Tensor, classes: int, name: str = "y") -> Tensor:
    """The labels of the rows of `x`, on its device."""
    given = labels.for_each_row(y, len(x), name, "label")
    places, unknown = labels.places(given.astype(given.dtype.newbyteorder("=")), range(classes))
    if unknown:
        raise ValueError(
            f"{name} must hold class indices from 0 to {classes - 1}, since the module gives "
            f"{classes} scores, got {unknown[0]!r:.40} in row {places.argmin()}. To number the "
            f"classes, use np.unique({name}, return_inverse=True)[1]."
        )
    return torch.tensor(places, dtype=torch.long, device=x.device)
