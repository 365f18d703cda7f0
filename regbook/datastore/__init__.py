"""The data sets: their catalogue, download and cache."""
