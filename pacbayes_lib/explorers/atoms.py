"""Two equally likely atoms of (q, KL), and the expected bounds over them."""

import numpy as np
from matplotlib.figure import Figure

import pacbayes_lib as pb
from pacbayes_lib.explorers._shared.controls import Number, q_control
from pacbayes_lib.explorers._shared.explorer import Explorer
from pacbayes_lib.plots.style import colour, line

_DELTA = 0.1
_BETA_AXIS = (0.05, 50)


class AtomsExplorer(Explorer):
    """The expected Catoni, PAC-Bayes-kl and conjectured bounds on two atoms, at δ = 0.1.

    Parameters: the atoms (`q1`, `kl1`) and (`q2`, `kl2`), `beta` and `n`.
    """

    _kind = "atoms"
    _picture_text = (
        "Left: two atoms in the plane of q and KL, and the curve of atoms for which β is the best. "
        "Right: the expected Catoni bound against β, beside PAC-Bayes-kl and the conjectured bound."
    )

    q1 = q_control(0.02, "q₁")
    kl1 = Number(1.0, "KL₁", "divergence", (0, 50), step=0.1)
    q2 = q_control(0.3, "q₂")
    kl2 = Number(5.0, "KL₂", "divergence", (0, 50), step=0.1)
    beta = Number(2.0, "β", "Catoni's parameter", _BETA_AXIS)
    n = Number(30, "N", "sample size", (5, 1000), whole=True)

    def _case(self) -> tuple[list[float], list[float], int, float]:
        return [self.q1, self.q2], [self.kl1, self.kl2], self.n, _DELTA

    def readouts(self) -> dict[str, float]:
        return {
            "catoni": float(pb.catoni_bound(*self._case(), self.beta).mean()),
            "pac_bayes_kl": float(pb.pac_bayes_kl_bound(*self._case()).mean()),
            "conjectured": float(pb.conjectured_kl_bound(*self._case()).mean()),
        }

    def _draw(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        beta, values = self.beta, self.readouts()

        q = np.linspace(0, 1, 300)
        kl_on_curve = self.n * (np.log1p(q * np.expm1(beta)) - q * beta) + np.log(_DELTA)
        left.plot(q, kl_on_curve, **line("catoni", label="atoms for which β is the best"))
        left.plot(*self._case()[:2], "o", color=colour("truth"), label="atoms", clip_on=False)
        left.set(xlabel="q", ylabel="KL", xlim=(0, 1), ylim=(0, 50))

        betas = np.geomspace(*_BETA_AXIS, 300)
        curve = pb.catoni_bound(*self._case(), betas[:, None]).mean(axis=1)
        right.semilogx(betas, curve, **line("catoni"))
        for name in ("pac_bayes_kl", "conjectured"):
            right.axhline(values[name], **line(name))
        right.plot(beta, values["catoni"], "o", color=colour("catoni"))
        right.set(xlabel="β", ylabel="expected bound")
        left.legend(loc="upper right", fontsize=8)
        right.legend(loc="upper center", fontsize=8, frameon=True)
