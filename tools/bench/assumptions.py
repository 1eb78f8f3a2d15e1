"""How often the checks catch a broken assumption, and how often they refuse honest rows."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any

from pacbayes_lib.certify import AssumptionError
from tools import cases
from tools.bench import Row
from tools.cases import broken, honest
from tools.runs import fashion

#: The checks were developed on seeds below 100.
BROKEN_SEEDS, HONEST_SEEDS = range(1000, 1040), range(1000, 1100)


def _outcomes(case: Callable[..., Any], seeds: range) -> Iterator[Any]:
    """What the case returns for each seed, or None if it is refused."""
    for seed in seeds:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield cases.run(case, seed)
        except AssumptionError:
            yield None


def _name(case: Callable[..., Any]) -> str:
    return case.__name__.replace("_", " ")


def measure() -> Iterator[Row]:
    caught = []
    for case in (case for group in broken.CASES.values() for case in group):
        outcomes = list(_outcomes(case, BROKEN_SEEDS))
        refused = outcomes.count(None)
        held = sum(bound >= risk for bound, risk in filter(None, outcomes))
        caught.append((refused + held) / len(outcomes))
        measured = f"{refused} of {len(outcomes)} refused" + f", and {held} hold" * (held > 0)
        yield Row(f"broken: {_name(case)}", measured, "95% caught", caught[-1] >= 0.95)
    share = sum(caught) / len(caught)
    yield Row(f"**all {len(caught)} broken inputs**", f"{share:.1%} caught", "95%", share >= 0.95)

    alarms = []
    for case in honest.CASES:
        if case is not honest.fashion_mnist or fashion.is_installed():
            refused = list(_outcomes(case, HONEST_SEEDS)).count(None)
            alarms.append(refused / len(HONEST_SEEDS))
            measured = f"{refused} of {len(HONEST_SEEDS)} refused"
            yield Row(f"honest: {_name(case)}", measured, "1%", alarms[-1] <= 0.01)
    share = sum(alarms) / len(alarms)
    yield Row(f"**all {len(alarms)} honest inputs**", f"{share:.2%} refused", "1%", share <= 0.01)
