"""Bayesian polynomial regression: the evidence, a bound on the log loss, and the true risk."""

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from numpy.polynomial.legendre import leggauss

from pacbayes_lib.explorers._shared import Data, Explorer, Number, Panel, controls

_SIGMA, _DELTA = 0.4, 0.1
_DEGREES, _LARGEST_N = 10, 1000
_BETA_AXIS = (0.02, 20)
_GRID = 2.0 ** np.arange(-4, 3)
# Rounded, so that a stored page is the same on every machine.
_NODES, _WEIGHTS = np.round(leggauss(24), 12)
_X = np.random.default_rng(0).uniform(-1, 1, _LARGEST_N).round(3)
_Y = (np.sin(3 * _X) + np.random.default_rng(1).normal(0, _SIGMA, _LARGEST_N)).round(3)
# The readouts that are drawn as curves, with their styles and labels.
_CURVES = {
    "grid": ("oracle_grid", "bound, chosen after looking"),
    "fixed": ("oracle", "bound, fixed in advance"),
    "evidence": ("group_2", "−ln Z / βN"),
    "p": ("truth", "true risk"),
}


class EvidenceExplorer(Explorer):
    """The tempered posterior of a polynomial, fitted to noisy values of sin 3x (Chapter 17).

    The loss is the log loss, and δ = 0.1. One bound needs β and the degree fixed in advance. The
    other divides δ among 7 values of β and 10 degrees, so both may be chosen after looking.
    Neither is a certificate: both use the true second moment of the loss (Lemma 17.4).

    Parameters: `beta`, `degree` and `n`.
    """

    _picture_text = (
        "The true risk, the evidence term and two bounds, against the degree on the left and "
        "against β on the right. Both bounds lie above the true risk, and they rise for a degree "
        "or a β that is too small or too large."
    )

    beta = Number(1.0, "β", "inverse temperature", _BETA_AXIS)
    degree = Number(3, "d", "degree", (0, _DEGREES - 1), step=1, whole=True)
    n = controls.n(30, (10, _LARGEST_N))

    def readouts(self) -> dict[str, float]:
        return self._fit(self.degree, self.beta)

    def _fit(self, degree: int, beta: float) -> dict[str, float]:
        """Proposition 17.5, and then Theorem 17.3 with the ψ of Lemma 17.4."""
        n, noise, least_loss = self.n, _SIGMA**2, np.log(2 * np.pi * _SIGMA**2) / 2
        features, y = chebvander(_X[:n], degree), _Y[:n]
        gram = features.T @ features
        cov = np.linalg.inv(np.eye(degree + 1) + beta * gram / noise)
        mean = beta * cov @ features.T @ y / noise
        squares = np.sum((y - features @ mean) ** 2) + np.sum(cov * gram)
        q = least_loss + squares / (2 * noise * n)
        kl = (np.trace(cov) + mean @ mean - degree - 1 - np.linalg.slogdet(cov)[1]) / 2

        # At each input, the residual of a drawn polynomial on a fresh label is Gaussian.
        at_nodes = chebvander(_NODES, degree)
        bias = (np.sin(3 * _NODES) - at_nodes @ mean) ** 2 / noise
        variance = 1 + np.sum(at_nodes @ cov * at_nodes, axis=1) / noise
        p = least_loss + _WEIGHTS @ (bias + variance) / 4
        second = _WEIGHTS @ (bias**2 + 6 * bias * variance + 3 * variance**2) / 8

        def bound(b: float, delta: float) -> float:
            return float(q + (kl - np.log(delta)) / (b * n) + b * second / 2)

        return {
            "grid": min(bound(b, _DELTA / (_GRID.size * _DEGREES)) for b in _GRID),
            "fixed": bound(beta, _DELTA),
            "evidence": float(q + kl / (beta * n)),
            "p": float(p),
            "q": float(q),
            "kl": float(kl),
        }

    def _data(self) -> Data:
        arrays = {"x": _X, "y": _Y, "nodes": _NODES, "weights": _WEIGHTS, "grid": _GRID}
        return {name: array.tolist() for name, array in arrays.items()} | {
            "sigma": _SIGMA,
            "delta": _DELTA,
            "degrees": _DEGREES,
            "beta_axis": _BETA_AXIS,
            "curves": [[name, *curve] for name, curve in _CURVES.items()],
        }

    def _draw(self, left: Panel, right: Panel) -> None:
        betas = np.geomspace(*_BETA_AXIS, 40)
        left.sweep(lambda d: self._fit(d, self.beta), range(_DEGREES), _CURVES, self.degree)
        right.sweep(lambda beta: self._fit(self.degree, beta), betas, _CURVES, self.beta)
        left.finish("degree", "log loss", ylim=(0, 4))
        right.finish("β", xscale="log", ylim=(0, 4))
        title = "The bounds need the true distribution, so they are not certificates."
        left.figure.suptitle(title, fontsize="medium")
