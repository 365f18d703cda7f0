"""Ridge regression, the LASSO and the elastic net (Chapter 8)."""
