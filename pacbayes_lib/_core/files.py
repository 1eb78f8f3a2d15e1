"""For stored files: paths, a write that cannot be cut off, versioned arrays, and the machine."""

import io
import json
import os
import platform
import re
import shutil
import uuid
import zlib
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

_DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError, TypeError, ValueError)


def as_path(name: str | os.PathLike[str]) -> Path:
    """A path given by a user, in which a leading ~ is the home folder."""
    return Path(os.path.expanduser(name))


def replace_file(path: Path, content: str | bytes) -> None:
    """Write the file whole or not at all, and keep its permissions.

    A link is followed, and a read-only file refused.
    """
    path = path.resolve()
    partial = _partial_file(path)
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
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
        partial.touch(0o600 if path.exists() else 0o666)
    except OSError as error:
        raise OSError(error.errno, f"cannot write in {path.parent}: {error.strerror}") from None
    return partial


class OtherFormat(ValueError):
    """A whole file of this library, but of another kind or from a newer version."""


@dataclass(frozen=True)
class Format:
    """A kind of `.npz` file with no pickle: arrays, and a JSON `header` that has its version."""

    name: str
    version: int
    kind: str | None = None

    def to_bytes(self, header: dict[str, Any], arrays: dict[str, Any]) -> bytes:
        own = {"format_version": self.version} | ({"kind": self.kind} if self.kind else {})
        file = io.BytesIO()
        np.savez(file, header=json.dumps(own | header), **arrays)
        return file.getvalue()

    def read(self, path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """The header and the arrays of a file of this version or an earlier one."""
        if not path.is_file():
            raise FileNotFoundError(f"there is no {self.name} at {path}")
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as npz:
                arrays = dict(npz)
            header = json.loads(str(arrays.pop("header")))
            version, kind = int(header["format_version"]), header.get("kind")
        except _DAMAGE as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} is cut off, damaged or not a {self.name}: {cause}") from None
        if kind != self.kind:
            raise OtherFormat(f"{path} is not a {self.name}, but holds a {kind or 'learner'}")
        if version > self.version:
            raise OtherFormat(
                f"{path} has format version {version}: upgrade pacbayes_lib to read it"
            )
        return header, arrays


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
