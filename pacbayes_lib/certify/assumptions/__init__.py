"""The checks of a certificate's assumptions.

A check can only refuse, so it never makes a false certificate more likely. It refuses on evidence:
a pattern that independent rows do not make, or a harsher test that contradicts the bound.
"""
