"""The parts of a bound as torch functions that gradients pass through.

Train with these, and report a bound recomputed by the NumPy functions. The inversions find their
root without gradients, and differentiate it by the implicit function theorem (Proposition 7.2), so
they have first derivatives only.

Values are checked on the CPU only: on another device a check would wait for the host at every
step, so there a NaN gives a NaN.
"""

from pacbayes_lib.differentiable.gaussian import gaussian_gibbs_risk, gaussian_kl
from pacbayes_lib.differentiable.inverse import comparator_inverse, kl_inverse, maurer_bound

__all__ = ["comparator_inverse", "gaussian_gibbs_risk", "gaussian_kl", "kl_inverse", "maurer_bound"]
