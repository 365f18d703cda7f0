"""How closely one number agrees with another, in significant figures."""

from math import floor, isfinite, log10

FIGURES = 3  # An answer that is right to this many passes.


def rounded(value: float, figures: int = FIGURES) -> float:
    """Round to significant figures."""
    return float(f"{value:.{figures}g}")


def agrees_to_figures(got: float, expected: float, allowance: float) -> bool:
    """Say if `got` is right to three figures, or is a value within the allowance, so rounded."""
    if expected == 0 or not isfinite(got) or not isfinite(expected):
        return False
    last_place = 10.0 ** (floor(log10(abs(expected))) + 1 - FIGURES)
    if abs(got - expected) <= last_place / 2 or rounded(got) == rounded(expected):
        return True
    lowest, highest = rounded(expected - allowance), rounded(expected + allowance)
    return got == rounded(got) and lowest <= got <= highest


def is_coarse(got: float, expected: float) -> bool:
    """Say if `got` is the expected value, rounded to too few figures."""
    return any(got == rounded(expected, figures) for figures in range(1, FIGURES))
