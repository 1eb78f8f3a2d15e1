"""Priors from an expert's answers, for a Bayesian network in one dimension (Chapter 12)."""

from pacbayes_lib.constraints.certificate import Certificate, certify
from pacbayes_lib.constraints.draws import Diagnostics, Draws, MixingWarning, r_hat, sample_networks
from pacbayes_lib.constraints.hamiltonian import Chains, Sampler, hmc
from pacbayes_lib.constraints.network import Network
from pacbayes_lib.constraints.problems import Problem, loss, sample_problems

__all__ = [
    "Certificate",
    "Chains",
    "Diagnostics",
    "Draws",
    "MixingWarning",
    "Network",
    "Problem",
    "Sampler",
    "certify",
    "hmc",
    "loss",
    "r_hat",
    "sample_networks",
    "sample_problems",
]
