"""One panel of a still picture. Its marks are those that `plot.js` gives a live panel."""

from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.axes import Axes

from pacbayes_lib.plots.style import colour, line

#: The style and the label of each curve, by the name of its value.
Curves = Mapping[str, tuple[str, str]]


class Panel(Axes):
    """Axes whose marks take the name of one of the book's styles, and matplotlib's options."""

    def line(self, x: Any, y: Any, style: str, **options: Any) -> None:
        self.plot(x, y, **line(style, **options))

    def horizontal(self, y: float, style: str, **options: Any) -> None:
        self.axhline(y, **line(style, **options))

    def vertical(self, x: float, style: str, **options: Any) -> None:
        self.axvline(x, **line(style, **options))

    def bars(self, x: Any, heights: Any, width: float, style: str, **options: Any) -> None:
        self.bar(x, heights, width, color=colour(style), **options)

    def band(self, x: Any, low: Any, high: Any, style: str, **options: Any) -> None:
        self.fill_between(x, low, high, color=colour(style), **options)

    def dot(self, x: Any, y: Any, style: str, **options: Any) -> None:
        self.plot(x, y, "o", color=colour(style), **options)

    def ring(self, x: float, y: float, style: str, **options: Any) -> None:
        self.dot(x, y, style, markersize=10, markerfacecolor="none", **options)

    def sweep(self, values: Callable[[Any], Any], xs: Any, curves: Curves, now: float) -> None:
        """A curve for each named entry of `values(x)`, with a dot where x is `now`."""
        rows, current = [values(x) for x in xs], values(now)
        for name, (style, label) in curves.items():
            self.line(xs, [row[name] for row in rows], style, label=label)
            self.dot(now, current[name], style)

    def finish(self, xlabel: str, ylabel: str = "", legend: Any = None, **settings: Any) -> None:
        """Label the axes, and put a legend "above" them or at a place such as "upper left"."""
        self.set(xlabel=xlabel, ylabel=ylabel, **settings)
        if legend == "above":
            self.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8)
        elif legend:
            self.legend(loc=legend, fontsize=8, frameon=True, edgecolor="none")
