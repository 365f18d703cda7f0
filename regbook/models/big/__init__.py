"""Fitting a table a part at a time, with Dask (Chapter 12)."""
