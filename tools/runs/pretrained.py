"""Train the five learners that ship with the library.

Each finished learner is kept in the cache folder, so an interrupted run resumes. Delete the folder
to train again.
"""

from collections.abc import Sequence

from pacbayes_lib import meta
from pacbayes_lib.meta.learner import PRETRAINED, pretrained_name
from pacbayes_lib.stored import DATA
from tools.runs.executors import command_line

TASKS = 8_000_000


def main(argv: Sequence[str] | None = None) -> None:
    with command_line("pretrained", __doc__, DATA, TASKS, argv) as options:
        output, cache, tasks = (options.pop(name) for name in ("output", "cache", "tasks"))
        settings = [
            {"objective": objective, "n": n, "prior_fraction": fraction, "tasks": tasks}
            for objective, n, fraction in PRETRAINED
        ]
        for key, result in zip(PRETRAINED, meta.sweep(settings, cache, **options), strict=True):
            result.learner.save(output / pretrained_name(*key))
            print(f"{result.learner}: mean bound {result.scores['bound'].mean():.4f}")


if __name__ == "__main__":
    main()
