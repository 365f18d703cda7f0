"""What ties the package to the book: the answer key, its checks and the notebooks."""
