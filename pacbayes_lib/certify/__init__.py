"""Certificates for your own data.

`certify_holdout` is for a model that you already have, and needs no torch. `certify` trains a
classifier of two classes on its PAC-Bayes bound (Chapter 11), and `certify_network` does so for
your own ``nn.Module`` (Chapter 15).
"""

from typing import TYPE_CHECKING

from pacbayes_lib._core import lazy

if TYPE_CHECKING:
    from pacbayes_lib.certify.deep.procedure import certify_network
    from pacbayes_lib.certify.deep.result import NetworkCertificate
    from pacbayes_lib.certify.holdout import certify_holdout
    from pacbayes_lib.certify.holdout_result import HoldoutCertificate
    from pacbayes_lib.certify.procedure import certify
    from pacbayes_lib.certify.result import Certificate

__all__ = [
    "Certificate",
    "HoldoutCertificate",
    "NetworkCertificate",
    "certify",
    "certify_holdout",
    "certify_network",
]
__getattr__, __dir__ = lazy.attributes(
    __name__,
    {
        "Certificate": "result",
        "HoldoutCertificate": "holdout_result",
        "NetworkCertificate": "deep.result",
        "certify": "procedure",
        "certify_holdout": "holdout",
        "certify_network": "deep.procedure",
    },
)
