"""A certificate for a network. Read this file to see which step may see which rows."""

from __future__ import annotations  # The API page imports this with a stand-in for torch.

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from pacbayes_lib import __version__
from pacbayes_lib import _accounting as accounting
from pacbayes_lib._core import check
from pacbayes_lib.certify import cautions, data
from pacbayes_lib.certify.deep import guards, inputs, training
from pacbayes_lib.certify.deep.gaussian import Gaussian, Network, generator, ordinary_mode
from pacbayes_lib.certify.deep.predictor import Predictor
from pacbayes_lib.certify.deep.result import NetworkCertificate
from pacbayes_lib.meta.devices import deterministic_convolutions, resolve

_MOST_STEPS = 10**9
_MOST_DRAWS = 10**7
_MOST_SNAPSHOTS = 1000
_SMALLEST_DELTA = 1e-80


def certify_network(
    module: nn.Module,
    X: Any,
    y: Any,
    delta: float = 0.05,
    prior_fraction: float = 0.0,
    seed: int = 0,
    device: str | torch.device = "auto",
    *,
    steps: int | None = None,
    draws: int | None = None,
    prior_steps: int | None = None,
    augment: Callable[[Tensor], Tensor] | None = None,
    snapshots: int = 0,
    progress: bool = True,
) -> NetworkCertificate:
    """Train a Gaussian distribution over a network's weights, and bound its risk (Chapter 15).

    Every choice that the function makes, and the error of its Monte Carlo estimate, is counted
    against `delta`. Yours are not: to keep the best of J runs, give each ``delta / J``. Your
    module and your data are not changed.

    Args:
        module: Any ``nn.Module`` from a batch of inputs to a score for each class. Its present
            weights are the prior's mean, so they **must not have seen these rows**: they are new,
            or trained on other data. Frozen parameters get no noise and add no KL. BatchNorm keeps
            its statistics and dropout is off. A layer that makes one row's answer depend on other
            rows is refused.
        X: An array or a tensor with a row for each example, and at least ten. Scale it by a fixed
            rule, such as dividing by 255, and not by its own mean or range. Whole numbers stay so
            if the module needs that, as an embedding does.
        y: Each row's class, as an index into the module's scores.
        delta: The probability with which the certificate may fail, from 1e-80 up to 1.
        prior_fraction: The share of the rows, chosen at random, on which the prior's mean is first
            trained in the ordinary way. The bound is computed on the others.
        seed: Fixes the result, on one kind of device with one number of threads.
        device: ``"auto"``, which is CUDA where there is one, ``"cpu"``, ``"cuda"`` or ``"cuda:N"``.
        steps: Steps of 128 rows that train the posterior, at most 10⁹. The default grows with the
            rows from 2,000 to 10,000, and is a tenth of that with a learned prior.
        draws: Networks drawn to bound q, each scored on 32 rows; from 2 to 10⁷. The default grows
            with the rows from 4,000 to 20,000.
        prior_steps: Steps of 128 rows that train the prior's mean, at most 10⁹. The default grows
            with the rows from 500 to 4,000.
        augment: A function that alters a batch at random, such as by flipping images. It is used
            only in training the prior's mean.
        snapshots: How many posteriors to keep in the result's `path`, at most 1,000.
        progress: Whether to show progress bars.

    >>> import torch
    >>> from sklearn.datasets import load_digits
    >>> from pacbayes_lib.certify import certify_network
    >>> X, y = load_digits(return_X_y=True)
    >>> module = torch.nn.Linear(64, 10)
    >>> certify_network(module, X / 8 - 1, y, steps=500, progress=False).bound < 0.6
    True
    """
    delta, seed = check.delta(delta, _SMALLEST_DELTA), check.seed(seed)
    steps = None if steps is None else check.single_count("steps", steps, _MOST_STEPS)
    draws = None if draws is None else check.single_count("draws", draws, _MOST_DRAWS)
    if prior_steps is not None:
        prior_steps = check.single_count("prior_steps", prior_steps, _MOST_STEPS)
    snapshots = check.single_count("snapshots", snapshots, _MOST_SNAPSHOTS) if snapshots else 0
    if draws == 1:
        raise ValueError("draws must be at least 2, for there to be a variance, got draws = 1")
    if augment is not None and not callable(augment):
        raise ValueError(f"augment must be a function of a batch, got augment = {augment!r:.80}")
    place = resolve(device)

    def counted(total: int, stage: str) -> Collection[int]:
        return tqdm(range(total), desc=stage, disable=not progress)

    with ordinary_mode(place), deterministic_convolutions():
        splitting, prior_rng, rest = np.random.default_rng(seed).spawn(3)
        probing, learning, trying, drawing, recording = (generator(rest, place) for _ in range(5))
        module = guards.private_copy(module, place)
        x = inputs.as_tensor(X)
        data.require_enough(len(x))
        x = inputs.examples(x, module, guards.takes_indices(module, x))
        classes = guards.try_out(module, x, probing)
        labels = inputs.class_indices(y, x, classes)
        class_shares, about_rows = _class_shares(labels), _about_rows(X, x)

        # The prior's mean and the module's buffers see the prior set alone.
        n_prior = accounting.prior_size(len(x), prior_fraction)
        if n_prior:
            split = accounting.random_split(len(x), n_prior, splitting)
            prior_rows, risk_rows = map(torch.from_numpy, split)
            prior_steps = prior_steps or _within(n_prior // 10, 500, 4000)
            prior_set, counter = (x[prior_rows], labels[prior_rows]), counted(prior_steps, "prior")
            training.fit_prior(module, *prior_set, counter, prior_steps, augment, prior_rng)
            x, labels = x[risk_rows], labels[risk_rows]
        elif prior_steps or augment:
            raise ValueError(
                "prior_steps and augment are for a learned prior, and prior_fraction gives it no "
                "rows. Raise prior_fraction, or leave them out."
            )

        # The posterior sees the risk set. It trains a copy, from which only its own numbers return.
        steps = steps or _within(len(x) // 6, 2000, 10_000) // (10 if n_prior else 1)
        scratch = Network(guards.copy_of(module))
        trainer = training.PosteriorTrainer(scratch, x, labels, steps, learning)
        path = trainer.run(counted(steps, "posterior"), snapshots)
        guards.require_separate_rows(scratch, trainer.posterior, x, probing)

        network = Network(module)
        holdout_bound = None
        if n_prior:
            wrong = (network.predict(x) != labels).cpu().numpy()
            holdout_bound = accounting.held_out_bound(wrong, None, delta).bound
        shares = accounting.NetworkShares(len(x), delta, len(network.tensors))
        risk_set = _RiskSet(network, x, labels, shares, inputs.made_up_rows(x))

        # The choice has draws of its own, so that the final draws are independent of it.
        draws = draws or _within(len(x) // 2, 4000, 20_000)
        few = range(_within(draws // 10, 2, 4000))
        candidates: list[tuple[int, Gaussian | None]] = [(0, None), (steps, trainer.posterior)]
        bounds = [risk_set.evidence(*one, few, trying)["bound"] for one in candidates]
        chosen = candidates[bounds.index(min(bounds))]
        final = risk_set.evidence(*chosen, counted(draws, "draws"), drawing)
        earlier = [risk_set.evidence(*one, few, recording) for one in path.items()]

    def certificate(evidence: dict[str, Any], *path: NetworkCertificate) -> NetworkCertificate:
        return NetworkCertificate(
            **evidence,
            holdout_bound=holdout_bound,
            n_prior=n_prior,
            classes=classes,
            cautions=(*cautions.about_classes(evidence["bound"], class_shares, False), *about_rows),
            path=path,
            method="certify_network",
            settings={
                "prior_fraction": float(prior_fraction),
                "steps": steps,
                "prior_steps": prior_steps,
                "augment": augment and getattr(augment, "__name__", type(augment).__name__),
                "device": place.type,
            },
            seed=seed,
            version=__version__,
        )

    return certificate(final, *map(certificate, earlier))


@dataclass(frozen=True)
class _RiskSet:
    network: Network
    x: Tensor
    y: Tensor
    shares: accounting.NetworkShares
    made_up_rows: Tensor

    def evidence(
        self, step: int, trained: Gaussian | None, draws: Collection[int], rng: torch.Generator
    ) -> dict[str, Any]:
        """A certificate's numbers for a trained posterior, or with None for the fixed prior."""
        network, shares = self.network, self.shares
        posterior = trained or network.around_centre()
        rates = network.error_rates(posterior, self.x, self.y, draws, rng)
        q = shares.q_bound(rates)
        kl = network.nearest_prior(trained)[0] if trained else None
        return {
            "bound": shares.bound(q, kl),
            "q": q,
            "q_estimate": float(rates.mean()),
            "draws": len(rates),
            "kl": kl or 0.0,
            "grid_term": shares.grid_term if trained else 0.0,
            "n": shares.n,
            "delta": shares.delta,
            "step": step,
            "noise": network.relative_noise(posterior),
            "weights": len(network.centre),
            "_predictor": Predictor(network, posterior, self.made_up_rows),
        }


def _within(value: int, least: int, most: int) -> int:
    return min(max(value, least), most)


def _class_shares(labels: Tensor) -> dict[int, float]:
    counts = labels.bincount().tolist()
    return {label: count / len(labels) for label, count in enumerate(counts) if count}


def _about_rows(X: Any, x: Tensor) -> list[str]:
    """Only a table can have a column of row numbers."""
    cells = x.cpu().numpy()
    table = X if hasattr(X, "columns") else cells
    numbered = cautions.row_number_columns(table) if x.ndim == 2 else ()
    return cautions.about_rows(len(x), cautions.count_repeats(cells), numbered)
