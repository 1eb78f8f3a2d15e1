"""Chapter 15's own copy of the network, its code for whole numbers, and its loading cell."""

import gzip
import hashlib
import itertools
import os
import subprocess
import sys
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch

from tools import BOOK, ROOT
from tools.notebooks.runner import read
from tools.runs import fashion

CHAPTER = BOOK / "15_deep_networks.ipynb"
CELLS = [cell.source for cell in read(CHAPTER).cells if cell.cell_type == "code"]
IMAGES = np.random.default_rng(0).integers(256, size=(5, 28, 28), dtype=np.uint8)
ARRAYS = IMAGES[:3], np.uint8([9, 0, 3]), IMAGES[3:], np.uint8([1, 2])
LAST = "t10k-labels-idx1-ubyte.gz"
FAILED = "could not be downloaded.*{}.*set `folder`.*dataset-fashion-mnist.*smoke"


def cell_that_defines(function):
    names = {"np": np, "torch": torch}
    exec(next(source for source in CELLS if f"def {function}(" in source), names)
    return names


@pytest.mark.parametrize("cosine", [True, False])
def test_the_chapters_network_is_the_one_of_the_stored_run(cosine):
    scores = []
    for names in (cell_that_defines("small_cnn"), vars(fashion)):
        torch.manual_seed(0)
        scores.append(names["small_cnn"](cosine)(torch.tensor(names["scaled"](IMAGES[:, None]))))
    assert torch.equal(*scores)


def test_the_code_is_prefix_free_and_decodes_to_what_was_encoded():
    names, numbers = cell_that_defines("encode"), list(range(-70, 71))
    assert list(names["decode"](names["encode"](numbers))) == numbers
    words = [names["encode"]([number]) for number in numbers]
    assert not any(a.startswith(b) for a, b in itertools.permutations(words, 2))


@pytest.fixture
def server(tmp_path):
    """Serves the folder `served` on this machine, and lists the files that it was asked for."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=tmp_path / "served")

        def log_request(self, *arguments):
            self.server.asked.append(self.path.removeprefix("/"))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def cell(server, tmp_path, monkeypatch):
    """The loading cell on a machine with no data. It downloads small files from `server`."""
    monkeypatch.delenv("FASHION_MNIST", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    names = cell_that_defines("load_fashion")
    for path in write_files(names, tmp_path / "served").iterdir():
        names["FILES"][path.name] = f"md5:{hashlib.md5(path.read_bytes()).hexdigest()}"
    address = f"http://127.0.0.1:{server.server_port}/"
    names.update(DEBIAN=tmp_path / "debian", CACHE=tmp_path / "cache", ADDRESS=address)
    return names


def are_the_served(arrays):
    return all(np.array_equal(a, b) for a, b in zip(arrays, ARRAYS, strict=True))


def write_files(cell, folder, arrays=ARRAYS):
    folder.mkdir()
    for name, array in zip(cell["FILES"], arrays, strict=True):
        header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
        (folder / name).write_bytes(gzip.compress(header + array.tobytes()))
    return folder


def test_the_parameter_comes_before_the_variable_and_that_before_debian(
    cell, server, tmp_path, monkeypatch
):
    for offset, name in enumerate(["debian", "variable", "parameter"]):
        write_files(cell, tmp_path / name, [array + offset for array in ARRAYS])
    found = [cell["load_fashion"]("")]
    monkeypatch.setenv("FASHION_MNIST", str(tmp_path / "variable"))
    found += [cell["load_fashion"](""), cell["load_fashion"](str(tmp_path / "parameter"))]
    for offset, arrays in enumerate(found):
        assert all(np.array_equal(a, b + offset) for a, b in zip(arrays, ARRAYS, strict=True))
    assert server.asked == []


def test_a_named_folder_that_lacks_a_file_is_an_error_though_debian_has_it(cell, server, tmp_path):
    write_files(cell, tmp_path / "debian")
    (write_files(cell, tmp_path / "mine") / "t10k-labels-idx1-ubyte.gz").unlink()
    with pytest.raises(FileNotFoundError, match=r"mine has no t10k-labels.*set `folder`"):
        cell["load_fashion"](tmp_path / "mine")
    assert server.asked == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-20],
        lambda content: b"<html>Not found</html>",
        lambda content: b"",
        lambda content: gzip.compress(gzip.decompress(content)[:-1]),
    ],
)
def test_a_damaged_file_is_named(damage, cell, tmp_path):
    path = write_files(cell, tmp_path / "mine") / "train-images-idx3-ubyte.gz"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"train-images-idx3-ubyte\.gz cannot be read.*Download"):
        cell["load_fashion"](path.parent)


def test_the_files_are_downloaded_once_and_in_silence(cell, server, caplog, monkeypatch):
    monkeypatch.setattr(cell["pooch"].get_logger(), "handlers", [caplog.handler])
    for _ in range(2):
        assert are_the_served(cell["load_fashion"](""))
        assert server.asked == list(cell["FILES"])
    assert caplog.messages == []


def test_a_damaged_file_in_the_cache_is_downloaded_again(cell, server):
    cell["load_fashion"]("")
    (cell["CACHE"] / LAST).write_bytes(b"")
    assert are_the_served(cell["load_fashion"](""))
    assert server.asked == [*cell["FILES"], LAST]


def test_a_file_with_a_wrong_checksum_is_refused_and_not_kept(cell, tmp_path):
    other = write_files(cell, tmp_path / "other", [array + 1 for array in ARRAYS])
    (other / LAST).replace(tmp_path / "served" / LAST)
    with pytest.raises(OSError, match=FAILED.format(f"{LAST}.*does not match")):
        cell["load_fashion"]("")
    assert {path.name for path in cell["CACHE"].iterdir()} == cell["FILES"].keys() - {LAST}


def test_a_file_that_the_server_lacks_is_named(cell, tmp_path):
    (tmp_path / "served" / LAST).unlink()
    with pytest.raises(OSError, match=FAILED.format(f"404.*{LAST}")):
        cell["load_fashion"]("")


def test_a_server_that_is_down_is_named(cell, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(OSError, match=FAILED.format(f"127.0.0.1.*{server.server_port}")):
        cell["load_fashion"]("")


@pytest.mark.notebooks
@pytest.mark.parametrize(("ci", "outcome"), [("", "skipped"), ("true", "error")])
def test_without_the_data_nbval_skips_the_chapter_unless_ci_is_set(ci, outcome, tmp_path):
    environment = os.environ | {"FASHION_MNIST": str(tmp_path), "CI": ci}
    options = ["--nbval", "--nbval-current-env", "-x", "-p", "no:cacheprovider"]
    command = [sys.executable, "-m", "pytest", *options, CHAPTER]
    run = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert outcome in run.stdout.splitlines()[-1] and run.returncode == bool(ci)
    assert "Install Debian's package dataset-fashion-mnist" in run.stdout
