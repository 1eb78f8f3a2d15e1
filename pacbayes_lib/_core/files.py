"""For stored files: paths, arrays, a write that cannot be cut off, and the machine's record."""

import os
import platform
import re
import uuid
import zipfile
import zlib
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_path(name: str | os.PathLike[str]) -> Path:
    """A path given by a user, in which a leading ~ is the home folder."""
    return Path(os.path.expanduser(name))


def replace_file(path: Path, content: str | bytes) -> None:
    """Write the file whole or not at all. A link is followed, and a read-only file refused."""
    path = path.resolve()
    partial = _partial_file(path)
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raise the OSError that `replace_file` would, before time is spent on the content."""
    _partial_file(path.resolve()).unlink()


def _partial_file(path: Path) -> Path:
    """A new, empty file beside `path`, to take its place once written."""
    if path.exists() and not path.stat().st_mode & 0o222:
        raise PermissionError(f"{path} is read-only")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        partial.touch()
    except OSError as error:
        raise OSError(error.errno, f"cannot write in {path.parent}: {error.strerror}") from None
    return partial


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """The arrays of an `.npz` file. Nothing in it is unpickled."""
    if not path.is_file():
        raise FileNotFoundError(f"there is no weights file at {path}")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return dict(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OSError, RuntimeError) as error:
        raise ValueError(f"{path} is cut off, damaged or not a weights file: {error}") from None


def environment() -> dict[str, Any]:
    """The machine and the versions in use. That of a package which is not installed is None."""
    linux = Path("/proc/cpuinfo")
    named = linux.exists() and re.search(r"model name\s*: (.+)", linux.read_text())
    return {
        "processor": named[1] if named else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        **{name: _version(name) for name in ("numpy", "scipy", "torch")},
    }


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
