"""`certify_holdout`: a test-set bound for any model."""
