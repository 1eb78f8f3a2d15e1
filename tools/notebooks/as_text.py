"""Print a notebook as text, for git to compare: `python -m tools.notebooks.as_text NOTEBOOK`.

Git starts this twice for each notebook in a diff, so it imports only the standard library.
"""

import argparse
import contextlib
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_PICTURE_IN_HTML = re.compile(r"data:image/[\w+]+;base64,([A-Za-z0-9+/=]+)")


def lines(notebook: dict[str, Any]) -> Iterator[str]:
    """The metadata, sources and outputs, without the cells' ids and execution counts."""
    yield json.dumps(notebook["metadata"], indent=1, ensure_ascii=False)
    for cell in notebook["cells"]:
        metadata = json.dumps(cell["metadata"], ensure_ascii=False) if cell["metadata"] else ""
        yield f"\n%% {cell['cell_type']} {metadata}".rstrip()
        yield "".join(cell["source"])
        for output in cell.get("outputs", []):
            yield f"%% output {output.get('name', output['output_type'])}"
            yield from _output(output)


def _output(output: dict[str, Any]) -> Iterator[str]:
    if "text" in output:
        yield "".join(output["text"]).removesuffix("\n")
    if "ename" in output:
        yield f"{output['ename']}: {output['evalue']}"
    for kind, content in output.get("data", {}).items():
        text = json.dumps(content) if kind.endswith("json") else "".join(content)
        if kind.startswith("image/"):
            yield _picture(text)
        else:
            yield _PICTURE_IN_HTML.sub(lambda match: _picture(match[1]), text)


def _picture(encoded: str) -> str:
    """A few characters that change when the picture does."""
    return f"[picture {hashlib.sha256(encoded.encode()).hexdigest()[:8]}]"


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.notebooks.as_text", description=__doc__)
    parser.add_argument("notebook", type=Path)
    content = parser.parse_args().notebook.read_bytes()
    # A notebook with a merge conflict is not JSON, and an error here would stop the whole diff.
    with contextlib.suppress(json.JSONDecodeError):
        content = "".join(f"{line}\n" for line in lines(json.loads(content))).encode()
    sys.stdout.buffer.write(content)


if __name__ == "__main__":
    main()
