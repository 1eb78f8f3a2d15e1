import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from pacbayes_lib import meta
from pacbayes_lib.stored import DATA, load_run

TASKS = meta.sample_tasks(8)


@pytest.mark.parametrize("kind", [("catoni", 0.4, "mlp"), ("convex",), ("chernoff",)])
def test_a_saved_learner_opens_unchanged(trained, kind, tmp_path):
    learner = trained(*kind)
    learner.save(tmp_path / "new" / "learner")
    again = meta.load(str(tmp_path / "new" / "learner"), device="cpu")
    assert np.array_equal(again.evaluate(TASKS).bound, learner.evaluate(TASKS).bound)
    assert (repr(again), again.training) == (repr(learner), learner.training)
    assert again.training.keys() >= {"tasks", "batch_size", "seed", "seconds", "hardware"}


def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(trained, tmp_path, monkeypatch):
    path = tmp_path / "learner.npz"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        trained().save(path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_saving_spares_a_checkpoint_and_a_read_only_file_and_follows_a_link(trained, tmp_path):
    run, plain, link = (tmp_path / name for name in ("run", "plain", "link"))
    meta.train(tasks=32, checkpoint=run, progress=False)
    with pytest.raises(FileExistsError, match="also holds optimiser"):
        meta.load(run).save(run)
    trained().save(plain)
    link.symlink_to(plain)
    trained("chernoff").save(link)
    plain.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        trained().save(plain)
    assert link.is_symlink() and meta.load(plain).objective == "chernoff"


@pytest.mark.parametrize(
    ("version", "message"), [(2, "format version 2"), (1, "also holds optimiser")]
)
def test_saving_spares_a_checkpoint_that_it_cannot_read(trained, version, message, tmp_path):
    path, header = tmp_path / "run.npz", json.dumps({"format_version": version})
    np.savez(path, header=header, **{"optimiser/step": 1})
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match=message):
        trained().save(path)
    assert path.read_bytes() == before


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    home, setting = tmp_path / "home", {"objective": "binomial", "tasks": 32}
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    meta.train(**setting, checkpoint="~/run.npz", progress=False).save("~/m.npz")
    with ThreadPoolExecutor(1) as threads:
        meta.sweep([setting], "~/sweep", threads, test_tasks=2, progress=False)
    assert sorted(path.name for path in home.iterdir()) == ["m.npz", "run.npz", "sweep"]
    (home / "run.json").write_bytes((DATA / "pool.json").read_bytes())
    assert load_run("~/run.json") == load_run("pool")
    assert meta.load("~/m.npz").objective == "binomial"
    assert not (tmp_path / "~").exists()


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.999])
def test_a_cut_off_file_is_named(trained, kept, tmp_path):
    path = tmp_path / "learner.npz"
    trained().save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=r"learner.npz is cut off"):
        meta.load(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"header": json.dumps({"format_version": 2})}, "format version 2: upgrade pacbayes_lib"),
        ({"header": None}, "not a weights file: it has no 'header'"),
        ({"header": np.array([{}])}, "Object arrays cannot be loaded"),
        ({"weights/objective.log_beta": None}, "objective.log_beta"),
        ({"weights/objective.log_beta": [np.nan]}, "log_beta is not finite"),
    ],
)
def test_a_newer_or_foreign_file_is_named(trained, change, message, tmp_path):
    path = tmp_path / "learner.npz"
    trained().save(path)
    with np.load(path) as file:
        arrays = dict(file) | change
    np.savez(path, **{name: x for name, x in arrays.items() if x is not None})
    with pytest.raises(ValueError, match=message):
        meta.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no weights file"):
        meta.load(tmp_path / "nothing.npz")


@pytest.mark.parametrize("key", [("convex", 30, 0.4), ("catoni", 40, 0.4), ("kl", 30, 0.4)])
def test_asking_for_a_learner_that_is_not_shipped_lists_those_that_are(key):
    with pytest.raises(ValueError, match=r"'binomial', n=60, prior_fraction=0.4") as error:
        meta.load_pretrained(*key)
    assert str(error.value).count("\n") == 5


def test_chernoff_scores_the_binomial_learner():
    a, b = (meta.load_pretrained(name).evaluate(TASKS) for name in ("binomial", "chernoff"))
    assert np.array_equal(a.q, b.q) and a.bound.mean() < b.bound.mean()


def test_the_shipped_data_stay_under_five_megabytes():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 5e6
