"""Drawings that several chapters need. They compute nothing."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from pacbayes_lib.finite import Coverage
from pacbayes_lib.plots.style import INK, colour, line
from pacbayes_lib.tasks import Tasks


def panels(*labels: tuple[str, str], height: float = 3.6, **options: Any) -> Any:
    """A new figure with one panel for each pair of axis labels, side by side.

    Returns the axes, or the only one. `options` go to ``plt.subplots``.
    """
    width = 6.8 if len(labels) == 1 else 7.6
    _, axes = plt.subplots(1, len(labels), figsize=(width, height), **options)
    for ax, (x, y) in zip(np.atleast_1d(axes), labels, strict=True):
        ax.set(xlabel=x, ylabel=y)
    return axes


def draw_sample(ax: Axes, x: ArrayLike, y: ArrayLike) -> None:
    """Mark labelled inputs along the edges of a panel: +1 at the top, −1 at the bottom."""
    x, y = np.asarray(x), np.asarray(y)
    for sign, height, marker, label in ((1, 0.97, "+", "label +1"), (-1, 0.03, "o", "label −1")):
        inputs = x[y == sign]
        ax.plot(
            inputs,
            np.full(inputs.size, height),
            marker,
            color=INK,
            markersize=5,
            markerfacecolor="none",
            label=label,
            transform=ax.get_xaxis_transform(),
        )


def draw_predictions(
    ax: Axes, task: Tasks, split: int, posterior: ArrayLike, prior: ArrayLike | None = None
) -> None:
    """One task, and the chances of predicting +1 at evenly spaced inputs across [-2, 2].

    The first `split` points are the prior set. With no `prior`, they are a training set.
    """
    fine = np.linspace(-2, 2, 1001)
    ax.plot(fine, task.labels(fine)[0] > 0, **line("truth", label="true label", alpha=0.6))
    for name, curve in (("prior", prior), ("posterior", posterior)):
        if curve is not None:
            style = line(name, label="classifier" if prior is None else name, linewidth=2)
            ax.plot(np.linspace(-2, 2, np.size(curve)), curve, **style)
    first, second = ("training set", "test set") if prior is None else ("prior set", "risk set")
    x, heights = task.x[0], 0.5 + 0.58 * task.y[0]
    ax.plot(x[:split], heights[:split], "o", color=INK, mfc="none", ms=5, label=first)
    ax.plot(x[split:], heights[split:], "o", color=colour("posterior"), ms=4, label=second)
    ax.set_yticks([0, 0.5, 1])


def draw_failure_rates(ax: Axes, runs: Mapping[str, tuple[str, Coverage]], delta: float) -> None:
    """One bar for each simulation, with two standard errors, against the δ that is allowed.

    `runs` maps a bar's label to the name of its style and its simulation.
    """
    for row, (name, coverage) in enumerate(runs.values()):
        dashed = line(name)["linestyle"] == "dashed"
        rate, error = coverage.failure_rate, 2 * coverage.standard_error
        ax.barh(
            row,
            rate,
            0.6,
            xerr=error,
            facecolor=(colour(name), 0.25 if dashed else 1.0),
            edgecolor=colour(name),
            linestyle="dashed" if dashed else "solid",
        )
        place = max(rate + error, delta), row  # clear of the line at δ
        ax.annotate(f"{rate:.1%}", place, (4, 0), textcoords="offset points", va="center")
    ax.axvline(delta, **line("truth", label=f"allowed: δ = {delta:g}"))
    ax.set_yticks(range(len(runs)), list(runs))
    ax.set(xlabel="fraction of samples on which the bound fails", ylim=(len(runs) - 0.4, -0.6))
    ax.margins(x=0.15)
    ax.legend()
