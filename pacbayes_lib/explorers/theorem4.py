"""Catoni's bound at its best β equals p*, the lower limit of the generic theorem's bounds."""

import numpy as np

import pacbayes_lib as pb
from pacbayes_lib.explorers._shared import Explorer, Panel, controls


class Theorem4Explorer(Explorer):
    """Catoni's bound against β, and the conjectured bound p* that it equals at β* (Theorem 6.3).

    Parameters: `q`, `kl`, `n`, `beta` and `delta`.
    """

    _picture_text = (
        "Left: Catoni's bound against β has a minimum, which equals the conjectured bound. "
        "Right: Catoni's comparator lies under kl and touches it at one point, which has a ring."
    )

    q = controls.q(0.02)
    kl = controls.kl(1.0)
    n = controls.n(30, (1, 10_000), limits=(1, 1e9))
    beta = controls.beta(1.0, limits=(1e-9, 1e9))
    delta = controls.delta()

    def readouts(self) -> dict[str, float]:
        case = self.q, self.kl, self.n, self.delta
        return {
            "catoni": pb.catoni_bound(*case, self.beta),
            "conjectured": pb.conjectured_kl_bound(*case),
            "pac_bayes_kl": pb.pac_bayes_kl_bound(*case),
            "mcallester": pb.mcallester_bound(*case),
            "optimal_beta": pb.optimal_beta(*case),
        }

    def _draw(self, left: Panel, right: Panel) -> None:
        q, beta, values = self.q, self.beta, self.readouts()

        betas = np.geomspace(min(0.05, beta), max(50, beta), 300)
        left.line(betas, pb.catoni_bound(q, self.kl, self.n, self.delta, betas), "catoni")
        for name in ("mcallester", "pac_bayes_kl", "conjectured"):
            left.horizontal(values[name], name)
        left.dot(beta, values["catoni"], "catoni")
        left.ring(values["optimal_beta"], values["conjectured"], "conjectured")
        ylim = 0, 2.2 * values["mcallester"]
        left.finish("β", "bound on the true risk", xscale="log", ylim=ylim, legend="above")

        alpha = (self.kl - np.log(self.delta)) / self.n
        p = np.linspace(0, min(1, 2 * values["conjectured"] - q), 300)[1:-1]
        right.line(p, pb.kl_bernoulli(q, p), "conjectured", label="kl(q, p)")
        right.line(p, -np.log1p(p * np.expm1(-beta)) - beta * q, "catoni", label=r"$C_\beta(q, p)$")
        right.horizontal(alpha, "guide", label="α")
        touch = q / (q + (1 - q) * np.exp(-beta)) if q else 0
        right.ring(touch, pb.kl_bernoulli(q, touch), "conjectured", label="where they touch")
        right.finish("p", "comparator", ylim=(-0.5 * alpha, 2.2 * alpha), legend="upper left")
