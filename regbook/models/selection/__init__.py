"""Fewer predictors: stepwise search and principal components (Chapter 9)."""
