"""The bounds of the pretrained learners, and the speed of training and certifying."""

import time
from collections.abc import Iterator
from functools import partial

import torch

import pacbayes_lib as pb
from pacbayes_lib import meta
from pacbayes_lib.meta.learner import PRETRAINED
from pacbayes_lib.meta.models import Design, build
from pacbayes_lib.meta.trainer import Schedule, Trainer
from tools.bench import Row, alone, seconds

_TARGETS = dict(zip(PRETRAINED, (0.225, 0.230, 0.212, 0.127, 0.120), strict=True))
_SEED = 77  # Of tasks that no choice was made on.


def _mean_bound(learner: meta.Learner, count: int) -> tuple[float, str]:
    tasks = meta.sample_tasks(count, learner.n, _SEED)
    bounds = learner.certify(tasks.x, tasks.y).bound
    error = bounds.std(ddof=1) / count**0.5
    return bounds.mean(), f"{pb.round_up(bounds.mean()):.4f} ± {error:.4f}"


def _from_scratch(device: str, preset: str, tasks: int | None = None) -> tuple[float, str, float]:
    start = time.perf_counter()
    learner = meta.train(preset=preset, tasks=tasks, device=device, progress=False)
    taken = time.perf_counter() - start
    mean, shown = _mean_bound(learner, 16_384)
    return mean, f"{shown} in {taken:.0f} s", taken


def _certifying(device: str) -> float:
    learner, tasks = meta.load_pretrained(device=device), meta.sample_tasks(4096, 30, _SEED)
    return seconds(lambda: learner.certify(tasks.x, tasks.y), repeats=3)


def _gpu_step(batch_size: int, graphed: bool) -> float:
    model = build(Design("catoni", 30, 0.4, 0.1, "cnn"), seed=0)
    trainer = Trainer(model, Schedule(10**6, 1000, batch_size, 0), torch.device("cuda"))
    if not graphed:
        trainer.update = trainer.plain_update
    return seconds(lambda: [trainer.step(i) for i in range(50)][-1].item(), repeats=3) / 50


def on_gpu() -> Iterator[Row]:
    name = torch.cuda.get_device_name()
    for size in (32, 256):
        plain, ours = (1e3 * _gpu_step(size, graphed) for graphed in (False, True))
        yield Row(
            f"a step of {size} tasks, {name}", f"{ours:.1f} ms ({plain:.1f} ms with no graph)"
        )
    for preset in ("reduced", "paper"):
        yield Row(f"preset `{preset}`, {name}", _from_scratch("cuda", preset)[1])
    yield Row(f"certifying 4,096 tasks, {name}", f"{_certifying('cuda'):.2f} s")


def measure() -> Iterator[Row]:
    for key, target in _TARGETS.items():
        mean, shown = _mean_bound(meta.load_pretrained(*key), 32_768)
        what = "pretrained {}, N = {}, fraction {}".format(*key)
        yield Row(what, shown, f"{target:.3f}", mean <= target)
    (mean, shown, taken), peak = alone(partial(_from_scratch, "cpu", "reduced", tasks=32_000))
    met = mean <= 0.245 and taken <= 30 and peak < 2
    yield Row("training on 32,000 tasks", f"{shown}, {peak:.2f} GB", "0.245, 30 s, 2 GB", met)
    yield Row("preset `reduced`", _from_scratch("cpu", "reduced")[1], "about a minute")
    yield Row("certifying 4,096 tasks", f"{_certifying('cpu'):.1f} s", "seconds")
    if torch.cuda.is_available():
        yield from on_gpu()
