"""`certify_network`: any ``nn.Module``, trained on its PAC-Bayes bound."""

from functools import partial

from pacbayes_lib._core import moved

__getattr__ = partial(moved.find, __name__)
