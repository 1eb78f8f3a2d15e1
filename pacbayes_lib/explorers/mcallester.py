"""A posterior over thresholds: widening it raises its empirical risk and lowers its KL."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import special

from pacbayes_lib import finite
from pacbayes_lib._core.check import Array
from pacbayes_lib._core.rounding import as_bound, complexity_term
from pacbayes_lib.explorers._shared.controls import Number, delta_control
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.explorers._shared.thresholds import (
    LARGEST_N,
    PROBLEM,
    UNIFORM,
    empirical_risks,
    script_data,
)
from pacbayes_lib.plots.style import colour, line

_WIDTHS = (0.002, 2)


class McAllesterExplorer(Explorer):
    """A Gaussian posterior over 101 thresholds, and McAllester's bound under a uniform prior.

    The bound is Theorem 3.5. It is a little looser than the McAllester–Maurer bound, which
    `mcallester_bound` computes. The width is the Gaussian's standard deviation. At ``n=30`` the
    sample is the running example's; a larger `n` adds points to it.

    Parameters: `centre`, `width`, `n` and `delta`.
    """

    _kind = "mcallester"
    _picture_text = (
        "Left: a Gaussian posterior over thresholds, with their empirical and true risks. "
        "Right: McAllester's bound and both Gibbs risks, against the posterior's width."
    )

    centre = Number(0.6, "centre", "of the posterior", (0, 1), step=0.005)
    width = Number(0.02, "width", "of the posterior", _WIDTHS)
    n = Number(30, "N", "sample size", (1, LARGEST_N), whole=True)
    delta = delta_control()

    def readouts(self) -> dict[str, float]:
        return {name: float(x[0]) for name, x in self._assess(np.array([self.width])).items()}

    def _posteriors(self, widths: Array) -> Array:
        distances = (PROBLEM.thresholds - self.centre) / widths[:, None]
        return np.asarray(special.softmax(-0.5 * distances**2, axis=-1))

    def _assess(self, widths: Array) -> dict[str, Array]:
        """The readouts for each of these widths."""
        posteriors = self._posteriors(widths)
        q = np.asarray(finite.gibbs_risk(posteriors, empirical_risks(self.n)))
        p = np.asarray(finite.gibbs_risk(posteriors, PROBLEM.true_risks))
        kl = np.asarray(finite.kl_divergence(posteriors, UNIFORM))
        margin = np.sqrt(complexity_term(kl + np.log(2 * self.n), 2 * self.n - 1, self.delta))
        return {"q": q, "kl": kl, "bound": np.asarray(as_bound(q + margin)), "p": p}

    def _data(self) -> dict[str, Any]:
        return script_data()

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)

        thresholds, posterior = PROBLEM.thresholds, self._posteriors(np.array([self.width]))[0]
        shading = {"color": colour("posterior"), "alpha": 0.4, "label": "posterior (rescaled)"}
        left.bar(thresholds, 0.9 * posterior / posterior.max(), 0.01, **shading)
        left.plot(thresholds, empirical_risks(self.n), **line("empirical"))
        left.plot(thresholds, PROBLEM.true_risks, **line("truth"))
        left.set(xlabel="threshold", ylabel="risk", ylim=(0, 1))

        widths = np.geomspace(*_WIDTHS, 70)
        curves, values = self._assess(widths), self.readouts()
        for name, style, label in (
            ("bound", "mcallester_1999", "McAllester (Theorem 3.5)"),
            ("q", "empirical", "empirical risk q"),
            ("p", "truth", "true risk p"),
        ):
            right.semilogx(widths, curves[name], **line(style, label=label))
            right.plot(self.width, values[name], "o", color=colour(style))
        right.set(xlabel="width of the posterior", ylabel="Gibbs risk", ylim=(0, 1.02))
        left.legend(loc="upper left", fontsize=8)
        right.legend(loc="upper left", fontsize=8)
