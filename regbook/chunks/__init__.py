"""Working on a table a part at a time, with Dask."""
