"""Classification and regression trees (Chapter 10)."""
