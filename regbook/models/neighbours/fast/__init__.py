"""The search for large tables. It exists only for speed, and agrees with knn.py."""
