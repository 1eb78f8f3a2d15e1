"""The bound of Theorem 11.2 in five parts, and how much each of five changes would lower it."""

import numpy as np

import pacbayes_lib as pb
from pacbayes_lib.certify.tabular.shares import SPREADS, risk_bound
from pacbayes_lib.explorers._shared import Choice, Data, Explorer, Number, Panel

_MODELS = {"network": "network: estimated", "linear": "linear: exact"}
_PARTS = {
    "q": "empirical",
    "δ": "chernoff",
    "choices": "catoni_grid",
    "KL": "catoni",
    "draws": "generic",
}
# For each readout: its name and style in the picture, and which parameter it multiplies by what.
_LEVERS = {
    "half_q": ("q / 2", "empirical", "q", 0.5),
    "half_kl": ("KL / 2", "catoni", "kl", 0.5),
    "double_n": ("2n", "posterior", "n", 2),
    "more_draws": ("10m", "generic", "draws", 10),
    "double_delta": ("2δ", "chernoff", "delta", 2),
}


def _bound(q: float, kl: float, n: int, delta: float, draws: int, model: str) -> float:
    shares = risk_bound(n, delta, draws := draws if model == "network" else 0)
    return shares.bound(shares.q_bound(q, draws), kl)


class LeversExplorer(Explorer):
    """The bound that `certify` reports, in parts, and the effect of five changes (Theorem 11.2).

    Parameters: `q` (a certificate's `q_estimate`), `kl`, `n`, `delta`, `draws`, and `model`, which
    is ``"network"`` or ``"linear"``. A linear classifier's q is exact, so it ignores `draws`.
    """

    _picture_text = (
        "Left: the bound as a running total of five parts: q, δ, the union bound over twelve "
        "choices, KL and the Monte Carlo draws. Right: how far it would fall if q or KL were "
        "halved, if n or δ were doubled, or with ten times as many draws."
    )

    q = Number(0.02, "q", "empirical risk, as measured", (0, 0.5), step=0.001, limits=(0, 1))
    kl = Number(0.2, "KL", "divergence", (0.01, 1000), limits=(0, 1e9))
    n = Number(900, "n", "rows in the risk set", (10, 100_000), limits=(1, 1e9), whole=True)
    delta = Number(0.1, "δ", "chance of failure", (0.001, 0.4), limits=(1e-100, 0.49))
    draws = Number(10**6, "m", "Monte Carlo draws", (100, 10**7), limits=(1, 1e9), whole=True)
    model = Choice("model", "how q is found", _MODELS)

    def readouts(self) -> dict[str, float]:
        now = self._parameters()
        changed = {
            name: _bound(**now | {parameter: factor * now[parameter]})
            for name, (_, _, parameter, factor) in _LEVERS.items()
        }
        return {"bound": _bound(**now), **changed}

    def _totals(self) -> list[float]:
        """The bound after each of the parts is added. Only the last is a certificate."""
        q, exact = self.q, risk_bound(self.n, self.delta, 0)
        no_union_bound = np.min(pb.catoni_bound(q, 0, self.n, self.delta, exact.betas))
        whole = _bound(**self._parameters())
        return [q, float(no_union_bound), exact.bound(q, 0), exact.bound(q, self.kl), whole]

    def _data(self) -> Data:
        shares = risk_bound(n=1, delta=0.5, draws=1)
        return {"priors": len(SPREADS), "share": shares.monte_carlo / shares.ledger.delta}

    def _draw(self, left: Panel, right: Panel) -> None:
        totals, values = self._totals(), self.readouts()
        for (tick, style), start, end in zip(_PARTS.items(), [0, *totals], totals, strict=False):
            left.bars(tick, end - start, 0.8, style, bottom=start)
        left.finish("parts, added from left to right", "running total")
        for name, (tick, style, _, _) in _LEVERS.items():
            right.bars(tick, values["bound"] - values[name], 0.8, style)
        right.finish("one change at a time", "fall in the bound")
