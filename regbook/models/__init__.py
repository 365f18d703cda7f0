"""Statistical methods, one a file. They compute and never draw."""
