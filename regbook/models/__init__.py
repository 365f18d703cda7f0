"""Statistical methods, with a folder for each topic of the book. They compute and never draw."""
