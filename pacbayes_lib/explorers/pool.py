"""The exact Gibbs posterior against a test set, at every split."""

import functools
import math
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pacbayes_lib.explorers._shared.controls import Choice, Number
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.plots.style import colour, line
from pacbayes_lib.stored import load_run


@functools.cache
def _means() -> dict[str, Any]:
    """The selection tasks' mean bounds, by N and then by the size of the pool."""
    return {
        n: {size: result["selection"] for size, result in by_size.items()}
        for n, by_size in load_run("pool")["results"].items()
    }


class PoolExplorer(Explorer):
    """Mean bounds of a pool's Gibbs posterior and of its vote, from Chapter 10's stored run.

    Parameters: `n` ("30" or "60"), `pool_size` ("400000", "40000", "4000" or "400"), `beta` (a
    whole number from 1 to 12), `prior_fraction` and `training_fraction`.
    """

    _kind = "pool"
    _picture_text = (
        "Left: as the prior or training set grows, each method's mean bound falls and then rises. "
        "Right: Catoni's mean bound against β, beside the binomial tail's and the limit β = ∞."
    )

    n = Choice("N", "points in a task", {"30": "30", "60": "60"})
    pool_size = Choice(
        "M", "size of the pool", {str(m): f"{m:,}" for m in (400_000, 40_000, 4000, 400)}
    )
    beta = Number(2, "β", "Catoni's parameter", (1, 12), step=1, whole=True)
    prior_fraction = Number(0.4, "prior", "fraction of the points", (0, 0.95), step=0.01)
    training_fraction = Number(0.4, "training", "fraction of the points", (0, 0.95), step=0.01)

    def readouts(self) -> dict[str, float]:
        means = _means()[self.n][self.pool_size]
        prior_size, training_size = (
            math.floor(fraction * int(self.n) + 0.5)
            for fraction in (self.prior_fraction, self.training_fraction)
        )
        catoni, tail = means["catoni"][prior_size][self.beta - 1], means["vote"][training_size]
        return {
            "catoni": catoni,
            "binomial_tail": tail,
            "difference": catoni - tail,
            "prior_size": prior_size,
            "training_size": training_size,
        }

    def _data(self) -> dict[str, Any]:
        return _means()

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2, sharey=True)
        means, values = _means()[self.n][self.pool_size], self.readouts()
        catoni, size = np.array(means["catoni"]), int(values["prior_size"])
        best = min(catoni.min(), *means["vote"])
        top = max(1.4 * best, 1.06 * values["catoni"], 1.06 * values["binomial_tail"])

        left.plot(catoni[:, self.beta - 1], **line("catoni", label="Gibbs posterior, Catoni"))
        left.plot(means["vote"], **line("binomial_tail", label="vote, binomial tail"))
        left.plot(size, values["catoni"], "o", color=colour("catoni"))
        left.plot(
            values["training_size"], values["binomial_tail"], "o", color=colour("binomial_tail")
        )
        left.set(xlabel="points in the prior or training set", ylabel="mean bound (stored)")
        left.set_ylim(0.93 * best, top)

        right.plot(1 + np.arange(catoni.shape[1]), catoni[size], **line("catoni", label=None))
        right.axhline(values["binomial_tail"], **line("binomial_tail", label=None))
        right.axhline(means["version_space"][size], **line("occam", label="version space, β = ∞"))
        right.plot(self.beta, values["catoni"], "o", color=colour("catoni"))
        right.set(xlabel="β")
        figure.legend(loc="outside lower center", ncols=3, fontsize=8)
