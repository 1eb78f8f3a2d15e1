"""Bringing arguments to one floating type and one device."""

import torch
from torch import Tensor

from pacbayes_lib._core import ArrayLike, check


def as_tensors(upward: bool = False, /, **arguments: Tensor | ArrayLike) -> dict[str, Tensor]:
    """The type and the device are those of the arguments that are tensors already.

    With `upward`, the other arguments are rounded up to that type, and not to the nearest.
    """
    given = [x for x in arguments.values() if isinstance(x, Tensor)]
    types = {x.dtype for x in given if x.is_floating_point()}
    dtype = torch.float32 if types and torch.float64 not in types else torch.float64
    device = next((x.device for x in given if x.device.type != "cpu"), "cpu")

    def convert(name: str, x: Tensor | ArrayLike) -> Tensor:
        if isinstance(x, Tensor):
            # Autograd refuses a tensor that was made in inference mode, but accepts its clone.
            return x.clone() if x.is_inference() else x
        exact = torch.tensor(check.real(name, x))
        return rounded_up(exact, dtype) if upward else exact

    return {name: convert(name, x).to(device, dtype) for name, x in arguments.items()}


def rounded_up(exact: Tensor, dtype: torch.dtype) -> Tensor:
    x = exact.to(dtype)
    return torch.where(x < exact, torch.nextafter(x, torch.full_like(x, torch.inf)), x)


def as_array(x: Tensor) -> check.Array:
    return x.detach().cpu().double().numpy()
