"""The exact Gibbs posterior against a test set, at every split."""

import functools
import math

import numpy as np

from pacbayes_lib.explorers._shared import Choice, Data, Explorer, Number, Panel, controls
from pacbayes_lib.stored import load_run

_SIZES = (400_000, 40_000, 4000, 400)


@functools.cache
def _means() -> Data:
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

    _picture_text = (
        "Left: as the prior or training set grows, each method's mean bound falls and then rises. "
        "Right: Catoni's mean bound against β, beside the binomial tail's and the limit β = ∞."
    )

    n = Choice("N", "points in a task", {"30": "30", "60": "60"})
    pool_size = Choice("M", "size of the pool", {str(size): f"{size:,}" for size in _SIZES})
    beta = controls.beta(2, (1, 12), step=1, whole=True)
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

    def _data(self) -> Data:
        return _means()

    def _draw(self, left: Panel, right: Panel) -> None:
        means, values = _means()[self.n][self.pool_size], self.readouts()
        catoni, size = np.array(means["catoni"]), int(values["prior_size"])
        best = min(catoni.min(), *means["vote"])
        ylim = 0.93 * best, max(1.4 * best, 1.06 * values["catoni"], 1.06 * values["binomial_tail"])

        sizes = range(len(catoni))
        left.line(sizes, catoni[:, self.beta - 1], "catoni", label="Gibbs posterior, Catoni")
        left.line(sizes, means["vote"], "binomial_tail", label="vote, binomial tail")
        left.dot(size, values["catoni"], "catoni")
        left.dot(values["training_size"], values["binomial_tail"], "binomial_tail")
        left.finish("points in the prior or training set", "mean bound (stored)", ylim=ylim)

        right.line(1 + np.arange(catoni.shape[1]), catoni[size], "catoni", label=None)
        right.horizontal(values["binomial_tail"], "binomial_tail", label=None)
        right.horizontal(means["version_space"][size], "occam", label="version space, β = ∞")
        right.dot(self.beta, values["catoni"], "catoni")
        right.finish("β", xticks=range(2, 13, 2), ylim=ylim)
