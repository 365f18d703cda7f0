"""k-nearest neighbours, and the search behind it (Chapters 1 and 6)."""
