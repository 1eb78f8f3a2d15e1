"""Two equally likely atoms of (q, KL), and the expected bounds over them."""

import numpy as np

import pacbayes_lib as pb
from pacbayes_lib.explorers._shared import Explorer, Panel, controls

_DELTA = 0.1


class AtomsExplorer(Explorer):
    """The expected Catoni, PAC-Bayes-kl and conjectured bounds on two atoms, at δ = 0.1.

    Parameters: the atoms (`q1`, `kl1`) and (`q2`, `kl2`), `beta` and `n`.
    """

    _picture_text = (
        "Left: two atoms in the plane of q and KL, and the curve of atoms for which β is the best. "
        "Right: the expected Catoni bound against β, beside PAC-Bayes-kl and the conjectured bound."
    )

    q1 = controls.q(0.02, "q₁")
    kl1 = controls.kl(1.0, "KL₁", most=50)
    q2 = controls.q(0.3, "q₂")
    kl2 = controls.kl(5.0, "KL₂", most=50)
    beta = controls.beta(2.0)
    n = controls.n(30, (5, 1000))

    def _case(self) -> tuple[list[float], list[float], int, float]:
        return [self.q1, self.q2], [self.kl1, self.kl2], self.n, _DELTA

    def readouts(self) -> dict[str, float]:
        return {
            "catoni": float(pb.catoni_bound(*self._case(), self.beta).mean()),
            "pac_bayes_kl": float(pb.pac_bayes_kl_bound(*self._case()).mean()),
            "conjectured": float(pb.conjectured_kl_bound(*self._case()).mean()),
        }

    def _draw(self, left: Panel, right: Panel) -> None:
        beta, values = self.beta, self.readouts()

        q = np.linspace(0, 1, 300)
        kl_on_curve = self.n * (np.log1p(q * np.expm1(beta)) - q * beta) + np.log(_DELTA)
        left.line(q, kl_on_curve, "catoni", label="atoms for which β is the best")
        left.dot([self.q1, self.q2], [self.kl1, self.kl2], "truth", label="atoms", clip_on=False)
        left.finish("q", "KL", xlim=(0, 1), ylim=(0, 50), legend="upper right")

        betas = np.geomspace(*controls.BETA_AXIS, 300)
        right.line(betas, pb.catoni_bound(*self._case(), betas[:, None]).mean(axis=1), "catoni")
        for name in ("pac_bayes_kl", "conjectured"):
            right.horizontal(values[name], name)
        right.dot(beta, values["catoni"], "catoni")
        right.finish("β", "expected bound", xscale="log", legend="upper center")
