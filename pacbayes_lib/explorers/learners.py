"""The meta-learned learners of the stored sweep, on a few of its test tasks."""

from typing import Any

import numpy as np

from pacbayes_lib.explorers._shared import Choice, Data, Explorer, Number, Panel, samples
from pacbayes_lib.plots.figures import draw_predictions
from pacbayes_lib.stored import load_run

_FRACTIONS = ("0", "0.2", "0.4", "0.6", "0.8")
_LEARNERS = {
    "catoni": "Catoni",
    "pac_bayes_kl": "PAC-Bayes-kl",
    "convex": "learned convex Δ",
    "conjectured": "conjectured (not a certificate)",
    "binomial": "test set, binomial tail",
}
_STYLES = {name: name for name in _LEARNERS} | {"convex": "generic", "binomial": "binomial_tail"}


class LearnersExplorer(Explorer):
    """The predictions and bounds of Chapter 9's stored learners, on the first six test tasks.

    Parameters: `task` (1 to 6), `objective` (as for ``meta.train``, but not "chernoff"),
    `prior_fraction` ("0", "0.2", "0.4", "0.6" or "0.8") and `n` ("30" or "60"), which is the
    size N of the whole sample.

    The test-set learner, "binomial", has no KL. Its bound has no such term, so `readouts` gives 0
    for "kl", as ``Learner.certify`` does, and the figure shows "none".
    """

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
        self._tasks = {str(n): samples.rounded_tasks(count, n, seed) for n in (30, 60)}
        self._runs = {
            "{n} {objective} {prior_fraction:g}".format(**row): row["examples"]
            | {"mean_bound": row["bound"]["mean"]}
            for row in run["results"]
            if "examples" in row
        }
        super().__init__(**parameters)

    def readouts(self) -> dict[str, float]:
        run = self._stored(self.objective, self.prior_fraction)
        return {name: run[name] for name in ("q", "kl", "bound", "true_risk", "mean_bound")}

    def _stored(self, objective: str, fraction: str) -> Data:
        """A learner's results on this task, and its mean bound on all the test tasks."""
        run = self._runs[f"{self.n} {objective} {fraction}"]
        return {name: x[self.task - 1] if isinstance(x, list) else x for name, x in run.items()}

    def _data(self) -> Data:
        drawn = {n: samples.script_data(tasks) for n, tasks in self._tasks.items()}
        return {"samples": drawn, "runs": self._runs, "styles": _STYLES, "labels": _LEARNERS}

    def _draw(self, left: Panel, right: Panel) -> None:
        objective, fraction = self.objective, float(self.prior_fraction)
        run, task = self._stored(objective, self.prior_fraction), self._tasks[self.n][self.task - 1]
        names = ["posterior"] if objective == "binomial" else ["posterior", "prior"]
        chances = (np.divide(run[name], 100) for name in names)
        draw_predictions(left, task, round(fraction * int(self.n)), *chances)
        left.finish("x", "chance of predicting +1")

        def sweep(learner: str, curves: dict[str, tuple[str, str]]) -> None:
            fractions = [float(x) for x in _FRACTIONS]
            right.sweep(lambda x: self._stored(learner, f"{x:g}"), fractions, curves, fraction)

        for learner in (objective, "binomial"):
            sweep(learner, {"bound": (_STYLES[learner], _LEARNERS[learner])})
        sweep(objective, {"true_risk": ("truth", "true risk")})
        right.finish("prior fraction", "bound or risk", ylim=(0, None))
