"""Models of a mean or a quantile (Chapters 2, 4, 6 and 7)."""
