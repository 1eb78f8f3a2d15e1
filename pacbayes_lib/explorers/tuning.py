"""A problem on which no fixed β fails too often, and a tuned β always fails."""

import numpy as np

from pacbayes_lib._core import Array, ArrayLike
from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, controls

_W_AXIS = (0.85, 1.2)
# The kinds of sample, by the name of their readout.
_KINDS = {
    "ordinary": "two ordinary points",
    "mixed": "one of each",
    "repeated": "one ordinary point twice",
    "special": "two special points",
}


class TuningExplorer(Explorer):
    """W against β for each kind of sample, in Chapter 13's example with N = 2 (Lemma 13.1).

    There are 7 × `size` equally likely points, of which `size` are special. A hypothesis is right
    on a set of `size` points. The prior spreads the mass `weight` over the ordinary hypotheses,
    whose points are all ordinary, and gives the rest to the special hypothesis.

    Parameters: `beta`, `delta`, `weight` and `size`.
    """

    _picture_text = (
        "Left: W against β for four kinds of sample. Each curve rises above 1/δ somewhere, but at "
        "no β do all four. Right: the probability of failure is below δ for every fixed β, and is "
        "1 when β is tuned."
    )

    beta = controls.beta(3.0)
    delta = Number(0.97, "δ", "allowed failure probability", (0.8, 0.999), step=0.001)
    weight = Number(0.77, "w", "prior mass of ordinary hypotheses", (0.5, 1), step=0.002)
    size = Number(100, "d", "points in a hypothesis", (2, 10_000), whole=True)

    def readouts(self) -> dict[str, float]:
        chances, one, both = self._samples()
        # W is a quadratic in ρ, so it is greatest at an end or at the vertex.
        vertex = np.clip((one - 2) / np.maximum(2 * (one - 1 - both), 1e-300), 0, 1)
        greatest = np.maximum(both, self._moment(vertex, 1 - vertex))
        return dict(zip(_KINDS, self._moments(self.beta).tolist(), strict=True)) | {
            "fixed": float(self._failure(self.beta)),
            "tuned": float(chances @ (greatest > 1 / self.delta)),
        }

    def _samples(self) -> Array:
        """For each kind of sample: its probability, the sum of V over its single points, and V."""
        w, d = self.weight, self.size
        ordinary, special, repeat = 7 * w / 6, 7 * (1 - w), 1 / (6 * d)
        return np.transpose(
            [
                (36 / 49 * (1 - repeat), 2 * ordinary, 7 * ordinary * (d - 1) / (6 * d - 1)),
                (12 / 49, ordinary + special, 0),
                (36 / 49 * repeat, 2 * ordinary, 7 * ordinary),
                (1 / 49, 2 * special, 7 * special),
            ]
        )

    def _moment(self, kept: Array, dropped: Array) -> Array:
        """W by Lemma 13.2, given ρ and 1 − ρ."""
        _, one, both = self._samples()
        return dropped**2 + kept * dropped * one + kept**2 * both

    def _moments(self, beta: ArrayLike) -> Array:
        t = np.exp(-np.asarray(beta))[..., None]
        return self._moment((1 - t) / (1 + 6 * t), 7 * t / (1 + 6 * t))

    def _failure(self, beta: ArrayLike) -> Array:
        return (self._moments(beta) > 1 / self.delta) @ self._samples()[0]

    def _data(self) -> Data:
        return {"kinds": list(_KINDS.items()), "beta_axis": controls.BETA_AXIS, "w_axis": _W_AXIS}

    def _draw(self, left: Panel, right: Panel) -> None:
        betas = np.geomspace(*controls.BETA_AXIS, 600)
        for i, label in enumerate(_KINDS.values()):
            left.line(betas, self._moments(betas)[:, i], f"group_{i + 1}", label=label)
        left.horizontal(1 / self.delta, "truth", label="1/δ")
        left.finish("β", "W", xscale="log", ylim=_W_AXIS, legend="above")

        right.line(betas, self._failure(betas), "catoni", label="β fixed in advance")
        right.horizontal(self.readouts()["tuned"], "invalid", label="β tuned on the sample")
        right.horizontal(self.delta, "truth", label="δ")
        right.finish("β", "probability of failure", xscale="log", ylim=(0, 1.05), legend="best")
