"""Placement is checked on torch's meta device, which has no values. The rest needs CUDA."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from pacbayes_lib import differentiable, meta
from pacbayes_lib._core.devices import deterministic_convolutions
from pacbayes_lib.meta.models import Design, build
from pacbayes_lib.meta.trainer import Schedule, Trainer

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
DESIGNS = [
    ("catoni", 0.4, "cnn"),
    ("catoni", 0, "cnn"),
    ("catoni", 0.4, "mlp"),
    ("pac_bayes_kl", 0.4, "cnn"),
    ("conjectured", 0.4, "cnn"),
    ("convex", 0.4, "cnn"),
    ("binomial", 0.4, "cnn"),
    ("binomial", 0, "mlp"),
]
every_design = pytest.mark.parametrize(("objective", "fraction", "model"), DESIGNS)


def trainer(device, objective="catoni", fraction=0.4, model="cnn"):
    design = Design(objective, 30, fraction, 0.1, model)
    return Trainer(build(design, 0), Schedule(640, 64, 32, 0), torch.device(device))


@every_design
def test_a_step_stays_on_its_device_and_reads_no_value(objective, fraction, model):
    assert trainer("meta", objective, fraction, model).step(0).device.type == "meta"


@pytest.mark.parametrize("fault", [lambda x: x * x.sum().item(), lambda x: x * torch.ones(32)])
def test_that_check_catches_a_wait_and_a_stray_tensor(fault):
    faulty = trainer("meta")
    faulty.model.register_forward_hook(lambda module, inputs, losses: fault(losses))
    with pytest.raises(RuntimeError, match="meta"):
        faulty.step(0)


@pytest.mark.parametrize(
    ("device", "message"),
    [("cuda:99", "'cuda:99' is not available"), ("gpu", "must be auto"), ("mps", "must be auto")],
)
def test_a_missing_device_is_an_error(device, message):
    with pytest.raises(ValueError, match=message):
        meta.train(preset="smoke", device=device)


def test_deterministic_convolutions_keep_the_callers_precision_and_restore_the_rest(monkeypatch):
    cudnn = torch.backends.cudnn
    monkeypatch.setattr(cudnn, "benchmark", True)
    before, cudnn.conv.fp32_precision = cudnn.conv.fp32_precision, "ieee"
    try:
        with deterministic_convolutions():
            assert (cudnn.enabled, cudnn.deterministic, cudnn.benchmark) == (True, True, False)
            assert cudnn.conv.fp32_precision == "ieee"
    finally:
        cudnn.conv.fp32_precision = before
    assert (cudnn.deterministic, cudnn.benchmark) == (False, True)


def test_auto_takes_cuda_where_there_is_one():
    used = meta.train(tasks=32, progress=False).training["hardware"]["device"]
    assert used == (torch.cuda.get_device_name() if torch.cuda.is_available() else "cpu")


@needs_cuda
@every_design
def test_cuda_trains_as_the_cpu_does(objective, fraction, model):
    gpu, cpu = (trainer(device, objective, fraction, model) for device in ("cuda", "cpu"))
    cpu.stream.draw = lambda step: [part.cpu() for part in gpu.stream.draw(step)]
    losses = np.array([[x.step(i).item() for x in (gpu, cpu)] for i in range(10)])
    assert losses[0, 0] == pytest.approx(losses[0, 1], rel=1e-3)
    assert losses[:, 0] == pytest.approx(losses[:, 1], rel=0.03)


@needs_cuda
@every_design
def test_a_step_on_cuda_never_waits_for_the_host(objective, fraction, model):
    gpu = trainer("cuda", objective, fraction, model)
    for index in range(4):
        gpu.step(index)
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = gpu.step(4)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


@needs_cuda
@pytest.mark.parametrize("objective", ["catoni", "convex", "binomial"])
def test_cuda_resumes_exactly_and_certifies_as_the_cpu_does(objective, tmp_path, interrupt):
    settings = {"preset": "smoke", "device": "cuda", "progress": False}
    path, tasks = tmp_path / "run.npz", meta.sample_tasks(64)
    unbroken = meta.train(objective, **settings)
    interrupt(at=18)
    with pytest.raises(KeyboardInterrupt):
        meta.train(objective, checkpoint=path, **settings)
    resumed = meta.train(objective, checkpoint=path, **settings)
    assert np.array_equal(resumed.history, unbroken.history)
    gpu, cpu = (x.evaluate(tasks) for x in (resumed, meta.load(path, device="cpu")))
    assert gpu.bound == pytest.approx(cpu.bound, abs=1e-10)
    assert gpu.true_risk == pytest.approx(cpu.true_risk, abs=1e-10)


@needs_cuda
def test_a_run_that_loses_its_gpu_finishes_on_the_cpu(tmp_path, interrupt):
    settings = {"preset": "smoke", "checkpoint": tmp_path / "run.npz", "progress": False}
    interrupt(at=18)
    with pytest.raises(KeyboardInterrupt):
        meta.train(device="cuda", **settings)
    assert meta.train(device="cpu", **settings).training["steps"] == 40


@needs_cuda
def test_threads_can_share_the_gpu(tmp_path):
    settings = [{"preset": "smoke", "seed": seed} for seed in range(3)]
    with ThreadPoolExecutor(3) as threads:
        results = meta.sweep(settings, tmp_path, threads, test_tasks=16, progress=False)
    alone = meta.train(**settings[2], progress=False)
    assert np.array_equal(results[2].learner.history, alone.history)


@needs_cuda
def test_the_inversions_and_their_gradients_agree_with_the_cpu():
    def on(device):
        q = torch.linspace(0, 0.9, 50, dtype=torch.float64, device=device, requires_grad=True)
        square = differentiable.comparator_inverse(lambda q, p: 2 * (p - q) ** 2, q, 0.1)
        p = torch.stack([differentiable.kl_inverse(q, 0.1), square])
        return p.cpu(), torch.autograd.grad(p.sum(), q)[0].cpu()

    torch.testing.assert_close(on("cuda"), on("cpu"))
