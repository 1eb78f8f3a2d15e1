"""The command line that the sweeps share: where their jobs run, and where they are kept."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from pacbayes_lib._core.files import as_path
from tools import ROOT


@contextmanager
def command_line(
    name: str, description: str | None, output: Path, tasks: int, argv: Sequence[str] | None
) -> Iterator[dict[str, Any]]:
    """The parsed options, with `executor` in place of the scheduler's address."""
    parser = argparse.ArgumentParser(f"python -m tools.runs.{name}", description=description)
    parser.add_argument("--output", type=as_path, default=output)
    parser.add_argument("--cache", type=as_path, default=ROOT / "_build" / name)
    parser.add_argument("--tasks", type=int, default=tasks, help="to train each learner on")
    parser.add_argument("--test-tasks", type=int, default=8192)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--scheduler", help="a Dask scheduler's address; default: local processes")
    options = vars(parser.parse_args(argv))
    with ExitStack() as stack:
        executor = None
        if address := options.pop("scheduler"):
            try:
                from distributed import Client

                executor = stack.enter_context(Client(address, timeout=10)).get_executor(pure=False)
            except ImportError:
                parser.error('--scheduler needs Dask: pip install ".[dask]"')
            except (OSError, ValueError) as error:
                parser.error(f"no Dask scheduler answers at {address}: {error}")
        try:
            yield options | {"executor": executor}
        except (OSError, ValueError, RuntimeError) as error:
            parser.exit(1, f"{parser.prog}: {error}\n")
