"""The Gibbs risk and the divergence of a linear classifier with Gaussian weights."""

import numpy as np
import torch
from torch import Tensor

from pacbayes_lib._core import ArrayLike, check
from pacbayes_lib.differentiable.tensors import as_array, as_tensors


def gaussian_gibbs_risk(
    features: Tensor | ArrayLike,
    y: Tensor | ArrayLike,
    mean: Tensor | ArrayLike,
    covariance: Tensor | ArrayLike,
) -> Tensor:
    r"""The 0-1 risk of :math:`\mathrm{sign}\langle w, \phi \rangle`, averaged over a Gaussian w.

    .. math::
        q = \frac1n \sum_i \Phi\Big(-\frac{y_i \langle \mu, \phi_i \rangle}
        {\sqrt{\phi_i^\top \Sigma \phi_i}}\Big)

    This is Proposition 8.1. The shapes are (n, d), (n,), (d,) and (d, d), after any leading axes
    that broadcast. Labels are -1 or +1, and the covariance is positive definite. A point whose
    features are all zero counts as an error.
    """
    given = as_tensors(features=features, y=y, mean=mean, covariance=covariance)
    _require_shapes(given, features="nd", y="n", mean="d", covariance="dd")
    features, y, mean, covariance = given.values()
    if y.device.type == "cpu":
        check.require("y", as_array(y), (y.abs() == 1).numpy(), "be -1 or +1")
    variance = (features @ _cholesky("covariance", covariance)).square().sum(-1)
    margin = y * (features @ mean[..., None])[..., 0]
    no_variance = variance == 0
    errors = normal_cdf(-margin * torch.where(no_variance, 1, variance).rsqrt())
    return torch.where(no_variance, 1, errors).mean(-1)


def gaussian_kl(
    mean: Tensor | ArrayLike,
    covariance: Tensor | ArrayLike,
    prior_mean: Tensor | ArrayLike,
    prior_covariance: Tensor | ArrayLike,
) -> Tensor:
    r"""The divergence from :math:`Q = N(\mu, \Sigma)` to :math:`P = N(\mu_0, \Sigma_0)`.

    .. math::
        \mathrm{KL} = \frac12 \Big(\mathrm{tr}(\Sigma_0^{-1} \Sigma) - d
        + (\mu - \mu_0)^\top \Sigma_0^{-1} (\mu - \mu_0)
        + \ln\frac{\det \Sigma_0}{\det \Sigma}\Big)

    This is Proposition 8.2. Means have shape (d,) and covariances (d, d), after any leading axes
    that broadcast. Both covariances are positive definite. The result is never negative.
    """
    given = as_tensors(
        mean=mean, covariance=covariance, prior_mean=prior_mean, prior_covariance=prior_covariance
    )
    _require_shapes(given, mean="d", covariance="dd", prior_mean="d", prior_covariance="dd")
    mean, covariance, prior_mean, prior_covariance = given.values()
    root = _cholesky("covariance", covariance)
    prior_root = _cholesky("prior_covariance", prior_covariance)
    whitened_root, shift = (
        torch.linalg.solve_triangular(prior_root, x, upper=False)
        for x in (root, (mean - prior_mean)[..., None])
    )
    squares = whitened_root.square().sum((-2, -1)) - mean.shape[-1] + shift.square().sum((-2, -1))
    return (squares / 2 - whitened_root.diagonal(dim1=-2, dim2=-1).log().sum(-1)).clamp(min=0)


def normal_cdf(z: Tensor) -> Tensor:
    """Φ, accurate in the lower tail, where `torch.special.ndtr` rounds down to zero."""
    return torch.special.erfc(z * -(0.5**0.5)) / 2


def _cholesky(name: str, covariance: Tensor) -> Tensor:
    root, failed = torch.linalg.cholesky_ex(covariance)
    if covariance.device.type == "cpu":
        asymmetric = (covariance - covariance.mT).abs().max() > 1e-5 * covariance.abs().max()
        if asymmetric or failed.any():
            raise ValueError(f"{name} must be symmetric and positive definite")
    return torch.where(failed[..., None, None] == 0, root, torch.nan)


def _require_shapes(given: dict[str, Tensor], **axes: str) -> None:
    """`axes` has a letter for each of an argument's last axes. Equal letters have equal sizes."""
    sizes: dict[str, int] = {}
    shapes = ", ".join(f"{name} has shape {tuple(x.shape)}" for name, x in given.items())
    for name, letters in axes.items():
        x = given[name]
        if x.ndim < len(letters) or any(
            not size or sizes.setdefault(letter, size) != size
            for letter, size in zip(letters, x.shape[-len(letters) :], strict=True)
        ):
            raise ValueError(f"{name} must have shape (..., {', '.join(letters)}): {shapes}")
        if x.device.type == "cpu":
            check.require(name, as_array(x), x.isfinite().numpy(), "be finite")
    try:
        np.broadcast_shapes(*(given[name].shape[: -len(axes[name])] for name in axes))
    except ValueError:
        raise ValueError(f"the leading axes do not broadcast together: {shapes}") from None
