"""Compare the ways of querying an expert (Chapter 12), and store every bound and true risk.

Each method chooses its split and β on the selection problems, and only that choice sees the fresh
ones. Each finished problem is kept in the cache folder, so an interrupted run resumes. The folder
is emptied once the run is stored.
"""

import argparse
import warnings
from concurrent.futures import Executor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import pacbayes_lib as pb
from pacbayes_lib import constraints, finite
from pacbayes_lib._core.files import as_path
from pacbayes_lib._core.jobs import local_processes
from pacbayes_lib.constraints import Certificate, Network, Problem, Sampler
from pacbayes_lib.constraints.draws import SIGMA
from pacbayes_lib.constraints.problems import NOISE, ask
from pacbayes_lib.constraints.strategies import NEED_DATA, STRATEGIES, evenly
from pacbayes_lib.stored import DATA
from tools import ROOT
from tools.runs import write_run
from tools.runs.cache import Cache

SHARED: dict[str, Any] = {
    "n": 30,
    "delta": 0.1,
    "sigma": SIGMA,
    "noise": NOISE,
    "network": asdict(Network()),
    "sampler": asdict(Sampler()),
    "ks": [2, 4, 8],
    "prior_sizes": [0, 2, 5, 8, 11, 14],
    "betas": [1, 1.5, 2, 2.5, 3, 4, 6],
    # Problem i takes its sample, queries and draws from the seed plus i.
    "seeds": {"selection": 1000, "fresh": 2000},
}
SELECTION_PROBLEMS, FRESH_PROBLEMS = 12, 48
#: Besides the strategies: evenly spaced answers given to the posterior instead of the prior;
#: and k more draws from D, with no expert.
METHODS = [*STRATEGIES, "as_data", "more_data"]
#: These are also run without a split, whatever they chose.
UNSPLIT = ["none", "even", "uniform"]


def _arms() -> list[tuple[str, int]]:
    return [("none", 0), *((method, k) for method in METHODS for k in SHARED["ks"])]


def _sizes(method: str) -> list[int]:
    least = int(method in NEED_DATA)
    return [size for size in SHARED["prior_sizes"] if size >= least]


class _Trial:
    """One problem. Its methods share a sample, and a prior is drawn once for every β."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem, self.seed = problem, seed
        self.fits: dict[tuple[str, int, int], tuple[Certificate, NDArray[np.float64]]] = {}

    def fit(self, method: str, k: int, size: int) -> tuple[Certificate, NDArray[np.float64]]:
        """A certificate that holds the prior, and its networks' risks on the risk set."""
        key = ("none", 0, size) if method == "as_data" else (method, k, size)
        if key not in self.fits:
            x, y = self.problem.sample(SHARED["n"] + k * (method == "more_data"), self.seed)
            with warnings.catch_warnings():  # The diagnostics are stored instead.
                warnings.simplefilter("ignore", constraints.MixingWarning)
                result = constraints.certify(
                    x,
                    y,
                    self.problem.oracle,
                    method if method in STRATEGIES else (),
                    k if method in STRATEGIES else None,
                    prior_fraction=size / x.size,
                    sampler=Sampler(**SHARED["sampler"]),
                    seed=self.seed,
                )
            errors = result.prior.predict(x[size:]) - y[size:]
            self.fits[key] = result, constraints.loss(errors).mean(axis=1)
        return self.fits[key]

    def assess(
        self, method: str, k: int, size: int, beta: float
    ) -> tuple[float, NDArray[np.float64]]:
        """The bound and the posterior."""
        result, risks = self.fit(method, k, size)
        prior, fitted, count = np.full(risks.size, 1 / risks.size), risks, result.n
        if method == "as_data":  # The answers shape the posterior, but count in neither q nor n.
            errors = result.prior.predict(evenly(k)) - ask(self.problem.oracle, evenly(k))
            fitted = (count * risks + constraints.loss(errors).sum(axis=1)) / (count + k)
            count += k
        posterior = finite.gibbs_posterior(fitted, prior, count, beta)
        q, kl = finite.gibbs_risk(posterior, risks), finite.kl_divergence(posterior, prior)
        return pb.catoni_bound(q, kl, result.n, SHARED["delta"], beta), posterior


def _sweep(trial: _Trial) -> dict[str, Any]:
    """Each arm's bound at every split and β."""
    return {
        f"{method} {k}": [
            [trial.assess(method, k, size, beta)[0] for beta in SHARED["betas"]]
            for size in _sizes(method)
        ]
        for method, k in _arms()
    }


def _choose(sweeps: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The setting with the least mean bound, for each arm that will see the fresh problems."""
    choices = {}
    for method, k in _arms():
        means = np.mean([sweep[f"{method} {k}"] for sweep in sweeps], axis=0)
        tables = {"": means, " unsplit": means[:1]} if method in UNSPLIT else {"": means}
        for suffix, table in tables.items():
            row, column = divmod(int(table.argmin()), table.shape[1])
            setting = {"size": _sizes(method)[row], "beta": SHARED["betas"][column]}
            choices[f"{method} {k}{suffix}"] = {"method": method, "k": k, **setting}
    return choices


def _measure(choices: dict[str, dict[str, Any]], trial: _Trial) -> dict[str, Any]:
    arms = {}
    for name, choice in choices.items():
        bound, posterior = trial.assess(**choice)
        prior = trial.fit(choice["method"], choice["k"], choice["size"])[0].prior
        risk = finite.gibbs_risk(posterior, trial.problem.risks(prior.predict))
        arms[name] = {"bounds": pb.round_up(bound, 5), "risks": round(risk, 5)}
    reports = [fit.prior.diagnostics for fit, _ in trial.fits.values()]
    return {"arms": arms, "runs": [asdict(report) | {"poor": report.poor} for report in reports]}


def _run_problem(job: tuple[str, int, Any, dict[str, Any]]) -> dict[str, Any]:
    stage, index, choices, shared = job
    seed = shared["seeds"][stage]
    trial = _Trial(constraints.sample_problems(index + 1, seed)[index], seed + index)
    return _sweep(trial) if stage == "selection" else _measure(choices, trial)


def regenerate(
    output: Path, cache: Path, selection_problems: int, fresh_problems: int, executor: Executor
) -> None:
    kept = Cache(cache, executor)

    def run(stage: str, count: int, choices: Any) -> list[dict[str, Any]]:
        jobs = [(stage, index, choices, SHARED) for index in range(count)]
        return kept.map(_run_problem, jobs, f"{stage} problem")

    sweeps = run("selection", selection_problems, None)
    choices = _choose(sweeps)
    fresh = run("fresh", fresh_problems, choices)

    for name, arm in choices.items():
        arm |= {key: [row["arms"][name][key] for row in fresh] for key in ("bounds", "risks")}
    runs = [run for row in fresh for run in row["runs"]]
    results = {
        "arms": choices,
        "sampler": {
            "runs": len(runs),
            "poor": sum(run["poor"] for run in runs),
            "median_acceptance": np.median([run["acceptance"] for run in runs]),
            "divergent_share": np.mean([run["divergences"] / run["proposals"] for run in runs]),
            "median_r_hat": np.median([run["r_hat"] for run in runs]),
        },
        "seconds": round(sum(row["seconds"] for row in sweeps + fresh), 1),
    }
    counts = {"selection_problems": selection_problems, "fresh_problems": fresh_problems}
    write_run(output, "make constraints", SHARED | counts, results)
    kept.clear()


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.runs.constraints", description=__doc__)
    parser.add_argument("--output", type=as_path, default=DATA / "constraints.json")
    parser.add_argument("--cache", type=as_path, default=ROOT / "_build" / "constraints")
    parser.add_argument("--selection-problems", type=int, default=SELECTION_PROBLEMS)
    parser.add_argument("--fresh-problems", type=int, default=FRESH_PROBLEMS)
    arguments = parser.parse_args()
    if min(arguments.selection_problems, arguments.fresh_problems) < 2:
        parser.error("each number of problems must be at least 2")
    with local_processes(1) as executor:  # NumPy's own threads use the other cores.
        regenerate(**vars(arguments), executor=executor)


if __name__ == "__main__":
    main()
