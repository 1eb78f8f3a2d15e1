"""Snapshots of a stochastic network's posterior, as it is trained on its bound."""

import functools

import numpy as np

from pacbayes_lib.explorers._shared import Choice, Data, Explorer, Number, Panel
from pacbayes_lib.plots.style import colour
from pacbayes_lib.stored import load_run

_CLASSES = [
    "T-shirt", "trouser", "pullover", "dress", "coat",
    "sandal", "shirt", "sneaker", "bag", "ankle boot",
]  # fmt: skip
_PICTURES = (
    "shirt",
    "T-shirt",
    "trouser",
    "sneaker",
    "pullover and coat",
    "sneaker and ankle boot",
)
_READOUTS = ("bound", "q", "kl", "noise", "test_risk", "step")
_CURVES = {
    "bound": ("pac_bayes_kl", "bound"),
    "q": ("empirical", "upper bound on q"),
    "kl": ("group_1", "KL/n"),
    "noise": ("posterior", "noise"),
}
_GREYS = 16


@functools.cache
def _run() -> Data:
    """The long run. A picture is its rows, each with one hexadecimal digit for a pixel."""
    results = load_run("network")["results"]
    run, pictures = results["networks"]["long"], results["pictures"]
    return {
        "n": run["n"],
        "classes": _CLASSES,
        "path": [
            {name: stop[name] for name in _READOUTS}
            | {"votes": dict(zip(pictures, stop["votes"], strict=True))}
            for stop in run["path"]
        ],
        "pictures": {
            name: ["".join(f"{pixel * _GREYS // 256:x}" for pixel in row) for row in rows]
            for name, rows in pictures.items()
        },
    }


class NetworkExplorer(Explorer):
    """A network's posterior during training, from Chapter 15's stored run on Fashion-MNIST.

    Parameters: `snapshot` (a whole number from 0 to 24) and `picture`, which is the mean image of
    "shirt", "T-shirt", "trouser", "sneaker", "pullover and coat" or "sneaker and ankle boot".
    """

    _picture_text = (
        "Left: during training the bound and q fall, KL rises and then falls, and the noise falls "
        "and then rises. Right: a mean image, and the classes that drawn networks give to it."
    )
    _panel_widths = (3, 1, 1.4)

    snapshot = Number(0, "snapshot", "how far training has gone", (0, 24), step=1, whole=True)
    picture = Choice("picture", "the mean image of", {name: name for name in _PICTURES})

    def readouts(self) -> dict[str, float]:
        return {name: _run()["path"][self.snapshot][name] for name in _READOUTS}

    def _data(self) -> Data:
        return _run()

    def _draw(self, left: Panel, middle: Panel, right: Panel) -> None:
        run = _run()
        path = [stop | {"kl": stop["kl"] / run["n"]} for stop in run["path"]]
        left.sweep(lambda snapshot: path[snapshot], range(len(path)), _CURVES, self.snapshot)
        left.finish("snapshot", yscale="log", ylim=(0.01, 3))

        pixels = [[int(digit, _GREYS) for digit in row] for row in run["pictures"][self.picture]]
        middle.imshow(pixels, cmap="gray_r", vmin=0, vmax=_GREYS - 1)
        middle.set_axis_off()
        votes = np.array(path[self.snapshot]["votes"][self.picture])
        right.barh(_CLASSES, votes / votes.sum(), color=colour("posterior"))
        right.finish("share of the draws", xlim=(0, 1), ylim=(9.6, -0.6))
