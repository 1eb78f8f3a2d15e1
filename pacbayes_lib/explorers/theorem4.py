"""Catoni's bound at its best β equals p*, the lower limit of the generic theorem's bounds."""

import numpy as np
from matplotlib.figure import Figure

import pacbayes_lib as pb
from pacbayes_lib.explorers._shared.controls import (
    Number,
    beta_control,
    delta_control,
    kl_control,
    q_control,
)
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.plots.style import colour, line


class Theorem4Explorer(Explorer):
    """Catoni's bound against β, and the conjectured bound p* that it equals at β* (Theorem 6.3).

    Parameters: `q`, `kl`, `n`, `beta` and `delta`.
    """

    _kind = "theorem4"
    _picture_text = (
        "Left: Catoni's bound against β has a minimum, which equals the conjectured bound. "
        "Right: Catoni's comparator lies under kl and touches it at one point, which has a ring."
    )

    q = q_control(0.02)
    kl = kl_control(1.0)
    n = Number(30, "N", "sample size", (1, 10_000), limits=(1, 1e9), whole=True)
    beta = beta_control(1.0)
    delta = delta_control()

    def readouts(self) -> dict[str, float]:
        case = self.q, self.kl, self.n, self.delta
        return {
            "catoni": pb.catoni_bound(*case, self.beta),
            "conjectured": pb.conjectured_kl_bound(*case),
            "pac_bayes_kl": pb.pac_bayes_kl_bound(*case),
            "mcallester": pb.mcallester_bound(*case),
            "optimal_beta": pb.optimal_beta(*case),
        }

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        q, beta, values = self.q, self.beta, self.readouts()

        betas = np.geomspace(min(0.05, beta), max(50, beta), 300)
        left.semilogx(
            betas, pb.catoni_bound(q, self.kl, self.n, self.delta, betas), **line("catoni")
        )
        for name in ("mcallester", "pac_bayes_kl", "conjectured"):
            left.axhline(values[name], **line(name))
        left.plot(beta, values["catoni"], "o", color=colour("catoni"))
        ring = {"markersize": 10, "markerfacecolor": "none", "color": colour("conjectured")}
        left.plot(values["optimal_beta"], values["conjectured"], "o", **ring)
        left.set(xlabel="β", ylabel="bound on the true risk", ylim=(0, 2.2 * values["mcallester"]))

        alpha = (self.kl - np.log(self.delta)) / self.n
        p = np.linspace(0, min(1, 2 * values["conjectured"] - q), 300)[1:-1]
        catoni = -np.log1p(p * np.expm1(-beta)) - beta * q
        right.plot(p, pb.kl_bernoulli(q, p), **line("conjectured", label="kl(q, p)"))
        right.plot(p, catoni, **line("catoni", label=r"$C_\beta(q, p)$"))
        right.axhline(alpha, **line("guide", label="α"))
        touch = q / (q + (1 - q) * np.exp(-beta)) if q else 0
        right.plot(touch, pb.kl_bernoulli(q, touch), "o", label="where they touch", **ring)
        right.set(xlabel="p", ylabel="comparator", ylim=(-0.5 * alpha, 2.2 * alpha))
        left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, fontsize=8)
        right.legend(loc="upper left", fontsize=8)
