"""The command that certifies Chapter 15's networks, and the run that it stored."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pacbayes_lib.stored import load_run
from tests.certify.networks import assert_follows_from_its_ingredients
from tools.runs import fashion, network


def assert_consistent(run, rows):
    jobs, records = run["config"]["jobs"], run["results"]["networks"]
    assert jobs == json.loads(json.dumps(network.JOBS)) and list(records) == list(jobs)
    assert list(run["results"]["pictures"]) == list(network.PICTURES)
    for name, record in records.items():
        n_prior = round(jobs[name].get("prior_fraction", 0) * rows)
        assert (record["n"], record["n_prior"]) == (rows - n_prior, n_prior)
        assert (
            (record["holdout_bound"] is not None)
            == ("holdout_test_risk" in record)
            == bool(n_prior)
        )
        assert bool(record["path"]) == ("snapshots" in jobs[name])
        module = network.ARCHITECTURES[jobs[name]["architecture"]]()
        sizes = [p.numel() for p in module.parameters()]
        assert record["weights"] == sum(sizes)
        for one in (record, *record["path"]):
            assert one["grid_term"] in (0, pytest.approx(len(sizes) * np.log(256)))
            assert_follows_from_its_ingredients(one, record["n"], 0.05)
        for one in record["path"]:
            assert np.sum(one["votes"], 1).tolist() == [run["config"]["votes"]] * len(
                network.PICTURES
            )


@pytest.mark.slow
@pytest.mark.usefixtures("seeded_torch")
def test_the_command_runs_on_a_few_made_up_images(tmp_path, monkeypatch, capsys):
    pixels = np.random.default_rng(0).integers(256, size=40 * 784, dtype=np.uint8).tobytes()
    for part in ("train", "t10k"):
        for name, content in (
            ("images-idx3", bytes(16) + pixels),
            ("labels-idx1", bytes(8) + bytes(range(10)) * 4),
        ):
            (tmp_path / f"{part}-{name}-ubyte.gz").write_bytes(gzip.compress(content))
    jobs = {name: job | {"steps": 2, "draws": 40} for name, job in network.JOBS.items()}
    jobs["long"]["snapshots"], jobs["learned_prior"]["prior_steps"] = 2, 2
    monkeypatch.setattr(fashion, "FOLDER", tmp_path)
    monkeypatch.setattr(network, "JOBS", jobs)
    monkeypatch.setattr(network, "VOTES", 3)
    monkeypatch.setattr(network, "local_processes", ThreadPoolExecutor)
    monkeypatch.setattr("pacbayes_lib.certify.network.result._RISK_DRAWS", 2)

    output, cache = tmp_path / "run.json", tmp_path / "cache"
    network.main(["--output", str(output), "--cache", str(cache), "--workers", "1"])
    assert_consistent(load_run(output), 40)
    assert capsys.readouterr().out.count(": bound ") == len(jobs) and not any(cache.iterdir())


def test_the_command_says_how_to_get_the_data(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fashion, "FOLDER", tmp_path)
    with pytest.raises(SystemExit):
        network.main(["--output", str(tmp_path / "run.json")])
    assert "dataset-fashion-mnist" in capsys.readouterr().err


def test_the_stored_bounds_follow_from_their_ingredients_and_exceed_the_test_risks():
    run = load_run("network")
    assert_consistent(run, 60_000)
    assert all(one["test_risk"] < one["bound"] for one in run["results"]["networks"].values())
