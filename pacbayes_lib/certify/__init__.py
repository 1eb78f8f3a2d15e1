"""Certificates for your own data.

`certify_holdout` is for a model that you already have. `certify` trains a classifier of two classes
on its PAC-Bayes bound (Chapter 11), and `certify_network` does so for your own ``nn.Module``
(Chapter 15). `certify_losses` is for results alone, and `certify_posterior` for a posterior that
you trained yourself. Only `certify` and `certify_network` need torch.

If the data or the model show that a certificate's assumption is false, you get an
`AssumptionError` in its place. The argument `assume` overrides a check, and the certificate records
that. It takes one of these names, or a list of them:

=================  ==========================================================================
``"pretrained"``   what was fitted beforehand has seen none of these rows
``"repeats"``      rows that repeat or resemble others are independent draws all the same
``"dates"``        the rows are independent draws whatever their dates or their order
``"row_numbers"``  a column that looks like a row number is a real feature
``"batches"``      the answer for a row does not depend on the other rows of its batch
=================  ==========================================================================
"""

from typing import TYPE_CHECKING

from pacbayes_lib._core import AssumptionError, lazy

if TYPE_CHECKING:
    from pacbayes_lib.certify.holdout.procedure import HoldoutCertificate, certify_holdout
    from pacbayes_lib.certify.losses.procedure import LossesCertificate, certify_losses
    from pacbayes_lib.certify.network.procedure import NetworkCertificate, certify_network
    from pacbayes_lib.certify.posterior.procedure import PosteriorCertificate, certify_posterior
    from pacbayes_lib.certify.tabular.procedure import Certificate, certify

__all__ = [
    "AssumptionError",
    "Certificate",
    "HoldoutCertificate",
    "LossesCertificate",
    "NetworkCertificate",
    "PosteriorCertificate",
    "certify",
    "certify_holdout",
    "certify_losses",
    "certify_network",
    "certify_posterior",
]
_FOLDERS = "losses", "posterior", "holdout", "tabular", "network"  # The last two load torch.
__getattr__, __dir__ = lazy.attributes(__name__, *(f"{name}.procedure" for name in _FOLDERS))
