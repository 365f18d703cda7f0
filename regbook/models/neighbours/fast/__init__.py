"""The fast search. For the mean it agrees with knn.py; the other smoothers exist only here."""
