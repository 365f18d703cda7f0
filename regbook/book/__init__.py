"""What ties the package to the book: the answer key, its checks and the notebooks."""

CELL_SECONDS = 180  # the usual time limit on a cell
