"""How well a model fits and predicts (Chapters 1, 5 and 6)."""
