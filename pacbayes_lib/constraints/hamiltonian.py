"""Hamiltonian Monte Carlo, with all the chains in one array.

It is written out, rather than imported, for two reasons. The well-kept samplers that move many
chains at once (BlackJAX, NumPyro, TensorFlow Probability) bring JAX or TensorFlow with them, which
nothing else in the book needs. And the leapfrog is five lines, which Chapter 12 teaches.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np

from pacbayes_lib._core import ArrayLike, NDArray, check

Floats: TypeAlias = NDArray[np.floating[Any]]
Field: TypeAlias = Callable[[Floats], Floats]

#: A transition is divergent if it gains more energy than this.
DIVERGENT_GAIN = 1000.0
_TARGET_ACCEPTANCE, _FIRST_STEP = 0.9, 0.02


@dataclass(frozen=True)
class Sampler:
    """How much work Hamiltonian Monte Carlo does.

    `chains` × `draws` may be at most 10⁶, and (`warmup` + `draws`) × `leaps` at most 10⁸.

    Attributes:
        chains: The number of chains.
        draws: The number kept from each chain: at least 4, so that R-hat is defined.
        warmup: The iterations before those, which tune the step size and are thrown away.
        leaps: The leapfrog steps in each iteration.
    """

    chains: int = 64
    draws: int = 64
    warmup: int = 30
    leaps: int = 50

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            object.__setattr__(self, name, check.single_count(name, getattr(self, name)))
        if self.draws < 4:
            raise ValueError(f"draws must be at least 4, got draws = {self.draws}")
        check.product({"chains": self.chains, "draws": self.draws}, 10**6)
        work = {"(warmup + draws)": self.warmup + self.draws, "leaps": self.leaps}
        check.product(work, 10**8, "for a run to finish")


@dataclass(frozen=True, eq=False)
class Chains:
    """The outcome of `hmc`.

    Attributes:
        positions: The draws, of shape (dimensions, chains, draws).
        acceptance: The fraction of proposals accepted after the warm-up.
        divergences: The number of divergent transitions: proposals after the warm-up that gained
            more than 1,000 in energy.
    """

    positions: Floats
    acceptance: float
    divergences: int


def leapfrog(gradient: Field, w: Floats, v: Floats, step: Any, leaps: int) -> tuple[Floats, Floats]:
    """The position w and the momentum v after `leaps` steps along Hamilton's equations."""
    v = v - step / 2 * gradient(w)
    for _ in range(leaps - 1):
        w = w + step * v
        v = v - step * gradient(w)
    w = w + step * v
    return w, v - step / 2 * gradient(w)


def hmc(energy: Field, gradient: Field, start: ArrayLike, sampler: Sampler, seed: int) -> Chains:
    r"""Draw from the density proportional to :math:`e^{-U(w)}`.

    `start` has one column for each of the sampler's chains. Given such an array, `energy` returns
    U for each column, and `gradient` returns an array of the same shape. A float32 `start` keeps
    the arithmetic in float32.
    """
    w: Floats = check.real("start", start)
    check.require("start", np.asarray(w, float), np.isfinite(w), "be finite")
    if w.ndim != 2 or not w.size or w.shape[1] != sampler.chains:
        raise ValueError(f"start must have shape (dimensions, {sampler.chains}), got {w.shape}")
    in_float32 = np.asarray(check.untracked(start)).dtype == np.float32
    w = w.astype(np.float32 if in_float32 else np.float64)
    energy, gradient = _checked("energy", energy), _checked("gradient", gradient)
    rng = np.random.default_rng(check.seed(seed))
    positions = np.empty((*w.shape, sampler.draws), w.dtype)
    steps, accepted, divergences = np.full(sampler.chains, _FIRST_STEP), 0, 0

    # A divergent transition overflows. It is counted and rejected.
    with np.errstate(over="ignore", invalid="ignore"):
        potential = energy(w)
        if np.shape(potential) != (sampler.chains,) or np.shape(gradient(w)) != w.shape:
            raise ValueError("energy must return one number per chain, and gradient one per entry")
        for iteration in range(-sampler.warmup, sampler.draws):
            # A random step size avoids periodic orbits, and is sometimes small enough where the
            # curvature is high.
            step = (steps * rng.uniform(0.5, 1.0, sampler.chains)).astype(w.dtype)
            v = rng.standard_normal(w.shape).astype(w.dtype)
            proposal, v_end = leapfrog(gradient, w, v, step, sampler.leaps)
            proposed = energy(proposal)
            gain = proposed - potential + np.sum(v_end**2 - v**2, axis=0) / 2
            gain = np.where(np.isfinite(gain), gain, np.inf)
            chance = np.exp(-gain.clip(min=0))
            accept = rng.random(sampler.chains) < chance
            w, potential = np.where(accept, proposal, w), np.where(accept, proposed, potential)
            if iteration < 0:
                steps = _tune(steps, chance, separately=-iteration > sampler.warmup // 2)
            else:
                positions[..., iteration] = w
                accepted += int(accept.sum())
                divergences += int(np.sum(gain > DIVERGENT_GAIN))
    return Chains(positions, accepted / (sampler.chains * sampler.draws), divergences)


def _checked(name: str, field: Field) -> Field:
    """The function, made to return plain arrays where it returns tensors or masked arrays."""

    def checked(w: Floats) -> Floats:
        values = field(w)
        if type(values) is np.ndarray:
            return values
        return check.real(f"{name}(w)", values).astype(w.dtype)

    return checked


def _tune(steps: Floats, chance: Floats, separately: bool) -> Any:
    """Each chain has its own step size in the first half of the warm-up, and then all share one."""
    if separately:
        shortfall = _TARGET_ACCEPTANCE - chance
        return steps * np.exp(np.where(shortfall < 0, 0.25, -shortfall))
    return np.full(steps.size, np.median(steps) * np.exp(chance.mean() - _TARGET_ACCEPTANCE))
