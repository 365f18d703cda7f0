"""The checks of the exercises: reference answers, and trials of the functions asked for."""
