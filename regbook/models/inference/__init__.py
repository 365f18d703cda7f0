"""Standard errors, intervals and tests that start from a fit (Chapters 2, 3 and 7)."""
