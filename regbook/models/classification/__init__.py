"""Classifiers for any number of classes (Chapters 5 and 11)."""
