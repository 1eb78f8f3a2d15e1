"""What must work with torch blocked. The chapters are in notebooks/test_execution.py."""

import subprocess
import sys

from tests.without_torch import BLOCK_TORCH
from tools import ROOT

PROGRAM = """
import numpy as np
from sklearn.linear_model import LogisticRegression

from pacbayes_lib import constraints, explorers, meta
from pacbayes_lib.certify import certify_holdout, certify_losses, certify_posterior

for name in explorers.__all__:
    assert getattr(explorers, name)().readouts()
tasks = meta.sample_tasks(1, n=60)
print(certify_holdout(LogisticRegression(), tasks.x.T, tasks.y[0], per_class=True))
print(certify_losses(tasks.y[0] > 0))
print(certify_posterior(lambda rng: np.sign, tasks.x[0], tasks.y[0], kl=1, draws=10))
print(meta.Pool(100).gibbs(tasks, 10, 2).bounds)
try:
    meta.train
except ModuleNotFoundError as error:
    print("Training needs", error.name)
"""


def test_the_explorers_the_tasks_and_certify_holdout_need_no_torch():
    command = [sys.executable, "-c", BLOCK_TORCH + PROGRAM]
    printed = subprocess.check_output(command, cwd=ROOT, text=True)
    assert printed.startswith("With 95% confidence")
    assert printed.endswith("Training needs torch\n")
