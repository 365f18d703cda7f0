"""Trials of the formulas that the Math problems ask for. Each reference comes by another route."""
