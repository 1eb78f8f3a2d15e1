"""The meta-learned learners of the stored sweep, on a few of its test tasks."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from pacbayes_lib.explorers._shared.controls import Choice, Number
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.explorers._shared.samples import as_samples, rounded_tasks
from pacbayes_lib.plots.figures import draw_predictions
from pacbayes_lib.plots.style import colour, line
from pacbayes_lib.stored import load_run

_FRACTIONS = ("0", "0.2", "0.4", "0.6", "0.8")
_LEARNERS = {
    "catoni": "Catoni",
    "pac_bayes_kl": "PAC-Bayes-kl",
    "convex": "learned convex Δ",
    "conjectured": "conjectured (not a certificate)",
    "binomial": "test set, binomial tail",
}
_STYLES = {"convex": "generic", "binomial": "binomial_tail"}


class LearnersExplorer(Explorer):
    """The predictions and bounds of Chapter 9's stored learners, on the first six test tasks.

    Parameters: `task` (1 to 6), `objective` (as for ``meta.train``, but not "chernoff"),
    `prior_fraction` ("0", "0.2", "0.4", "0.6" or "0.8") and `n` ("30" or "60"), which is the
    size N of the whole sample.

    The test-set learner, "binomial", has no KL. Its bound has no such term, so `readouts` gives 0
    for "kl", as ``Learner.certify`` does, and the figure shows "none".
    """

    _kind = "learners"
    _picture_text = (
        "Left: the chance that the prior and the posterior predict +1 on one task. Right: that "
        "task's bound and true risk at each prior fraction, beside the test-set learner's bound."
    )

    task = Number(1, "task", "and its sample", (1, 6), step=1, whole=True)
    objective = Choice("learner", "and its bound", _LEARNERS)
    prior_fraction = Choice("fraction", "for the prior", {x: x for x in _FRACTIONS}, "0.4")
    n = Choice("N", "points in a task", {"30": "30", "60": "60"})

    def __init__(self, **parameters: Any) -> None:
        run = load_run("sweep")
        count, seed = run["config"]["examples"], run["config"]["test_seed"]
        self._tasks = {str(n): rounded_tasks(count, n, seed) for n in (30, 60)}
        self._runs = {
            "{n} {objective} {prior_fraction:g}".format(**row): row["examples"]
            | {"mean_bound": row["bound"]["mean"]}
            for row in run["results"]
            if "examples" in row
        }
        super().__init__(**parameters)

    def readouts(self) -> dict[str, float]:
        run = self._runs[f"{self.n} {self.objective} {self.prior_fraction}"]
        own = {name: run[name][self.task - 1] for name in ("q", "kl", "bound", "true_risk")}
        return own | {"mean_bound": run["mean_bound"]}

    def _data(self) -> dict[str, Any]:
        samples = {n: as_samples(tasks) for n, tasks in self._tasks.items()}
        styles = {name: _STYLES.get(name, name) for name in _LEARNERS}
        return {"samples": samples, "runs": self._runs, "styles": styles, "labels": _LEARNERS}

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        row, fraction = self.task - 1, float(self.prior_fraction)
        run = self._runs[f"{self.n} {self.objective} {self.prior_fraction}"]
        curves = {name: np.divide(run[name][row], 100) for name in ("posterior", "prior")}
        if self.objective == "binomial":
            del curves["prior"]
        draw_predictions(left, self._tasks[self.n][row], round(fraction * int(self.n)), **curves)
        left.set(xlabel="x", ylabel="chance of predicting +1")

        shown = {(name, "bound"): _STYLES.get(name, name) for name in (self.objective, "binomial")}
        for (name, key), style in (shown | {(self.objective, "true_risk"): "truth"}).items():
            values = [self._runs[f"{self.n} {name} {x}"][key][row] for x in _FRACTIONS]
            label = _LEARNERS[name] if key == "bound" else "true risk"
            right.plot([float(x) for x in _FRACTIONS], values, **line(style, label=label))
            right.plot(
                fraction, values[_FRACTIONS.index(self.prior_fraction)], "o", c=colour(style)
            )
        right.set(xlabel="prior fraction", ylabel="bound or risk", ylim=(0, None))
        figure.legend(loc="outside lower center", ncols=4, fontsize=8)
