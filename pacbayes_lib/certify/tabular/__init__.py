"""`certify`: a classifier of two classes, trained on its PAC-Bayes bound."""
