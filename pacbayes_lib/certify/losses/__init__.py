"""`certify_losses`: from losses to a bound. Every test-set bound of `certify/` ends here."""
