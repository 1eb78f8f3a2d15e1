"""Three test-set bounds: the curves that they invert, and their exact coverage."""

from typing import Any

import numpy as np
from scipy import stats

import pacbayes_lib as pb
from pacbayes_lib import finite
from pacbayes_lib.explorers._shared import Explorer, Number, Panel, controls

_LARGEST_N = 200  # Every frame inverts each bound once for each count in view.


class HoldoutExplorer(Explorer):
    """Hoeffding's, Chernoff's and the binomial tail bound, and their coverage (Proposition 1.8).

    Parameters: `k` errors on `n` test points, and `delta`. `k` may not exceed `n`; to change both
    in either order, assign them inside ``with explorer.hold_trait_notifications():``.
    """

    _picture_text = (
        "Left: the chance of k errors or fewer falls as the true risk rises, under Chernoff's and "
        "Hoeffding's upper bounds on it. A dot marks where each curve reaches δ, which is the "
        "certificate. Right: coverage against the true risk is a sawtooth that never goes below "
        "1 − δ. Rings mark a true risk just above each certificate: the chance of failure on the "
        "left, and the coverage on the right."
    )

    k = Number(3, "k", "errors", (0, _LARGEST_N), step=1, whole=True, at_most="n")
    n = Number(30, "N", "test points", (1, _LARGEST_N), step=1, whole=True)
    # The coverage axis runs from about 1 − δ to 1, and could not be labelled for a smaller δ.
    delta = controls.delta(limits=(1e-5, 0.5))

    def readouts(self) -> dict[str, float]:
        return self._bounds(self.k)

    def _bounds(self, k: Any) -> dict[str, Any]:
        return {
            "hoeffding": pb.hoeffding_bound(k / self.n, self.n, self.delta),
            "chernoff": pb.chernoff_bound(k / self.n, self.n, self.delta),
            "binomial_tail": pb.binomial_tail_bound(k, self.n, self.delta),
        }

    def _draw(self, left: Panel, right: Panel) -> None:
        k, n, delta, values = self.k, self.n, self.delta, self.readouts()

        q = k / n
        margin = np.sqrt(-np.log(delta) / (2 * n))
        high = min(1, q + 1.45 * margin)
        p = np.linspace(max(0, high - 1.7 * margin), high, 300)
        chances = {
            "hoeffding": np.exp(-2 * n * np.maximum(p - q, 0) ** 2),
            "chernoff": np.exp(-n * pb.kl_bernoulli(q, np.maximum(p, q))),
            "binomial_tail": stats.binom.cdf(k, n, p),
        }
        for name, chance in chances.items():
            left.line(p, chance, name)
            if values[name] < 1:
                # For a true risk just above the bound, it fails on k errors or fewer.
                failure = stats.binom.cdf(k, n, values[name])
                left.dot(values[name], delta, name, markersize=5)
                left.ring(values[name], failure, name)
                right.ring(values[name], 1 - failure, name, clip_on=False)
        left.horizontal(delta, "guide", label="δ")
        left.set(xlim=p[[0, -1]], yscale="log", ylim=(delta / 100, 1.2))
        left.finish("candidate true risk p", "chance of k errors or fewer", legend="lower left")

        for name, bounds in self._bounds(np.arange(n + 1)).items():
            # Coverage jumps at each bound, so take a risk on either side of it.
            risks = np.sort(np.r_[p, bounds, np.nextafter(bounds, 1)])
            right.line(risks, finite.exact_coverage(bounds, risks), name)
        right.horizontal(1 - delta, "guide")
        right.set(xlim=p[[0, -1]], ylim=(1 - 1.25 * delta, 1 + 0.03 * delta))
        right.finish("true risk p", "coverage")
