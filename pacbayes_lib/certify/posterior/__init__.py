"""`certify_posterior`: from draws and a KL to a bound. Every PAC-Bayes bound ends here."""
