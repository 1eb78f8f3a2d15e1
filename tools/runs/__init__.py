"""The commands that regenerate the runs in `pacbayes_lib/data`."""

import json
from pathlib import Path
from typing import Any

from pacbayes_lib._core.files import environment, replace_file
from pacbayes_lib.stored import FORMAT_VERSION


def write_run(path: Path, command: str, config: dict[str, Any], results: Any) -> None:
    header = {"format_version": FORMAT_VERSION, "command": command, "config": config}
    run = header | {"environment": environment(), "results": results}
    replace_file(path, json.dumps(run, allow_nan=False) + "\n")
