"""How many digits of a value to show: the book's, but none that could vary between machines."""

import math
from decimal import Decimal

from regbook.book.key import Row

SAME_AS_BOOK = ("exact", "seeded")
NEAR_BOOK = ("random", "implementation")
SPARE_DIGITS = 2  # shown beyond those that the tolerance vouches for
FEWEST_RANDOM = 3  # significant digits, though the book may have read just one off a figure
SIGNIFICANT = 12  # kept of each value


def shown(value: float | None, row: Row, kind: str) -> str:
    """Return `value` as text to stand beside the row's printed digits."""
    if value is None:
        return "NA"
    if row.expected is None:
        return f"{value:.7g}"
    if kind in SAME_AS_BOOK and row.admits(value) and _rounds_to(value, row.printed):
        return row.printed
    decimals = _decimals(row, kind, row.expected)
    if kind == "random" and not float(value).is_integer():
        decimals = max(decimals, FEWEST_RANDOM - 1 - math.floor(math.log10(abs(value))))
    if not row.admits(value) and round(value, decimals) == round(row.expected, decimals):
        return f"{value:.{SIGNIFICANT}g}"  # the usual digits would hide the difference
    if row.printed and kind in SAME_AS_BOOK + NEAR_BOOK:
        return _written(value, decimals, scientific="e" in row.printed)
    return _written(value, decimals, scientific=0 < abs(value) < 1e-4)


def _printed_decimals(printed: str) -> int:
    return -int(Decimal(printed).as_tuple().exponent)


def _rounds_to(value: float, printed: str) -> bool:
    """Say whether the digits are the value's, letting an exact half go either way."""
    if not printed:
        return False
    return abs(value - float(printed)) <= 0.500001 * 10.0 ** -_printed_decimals(printed)


def _decimals(row: Row, kind: str, expected: float) -> int:
    """Return the number of decimals that suits the row."""
    vouched = max(0, round(-math.log10(2 * row.tolerance or 10.0**-SIGNIFICANT)))
    if not row.printed:
        return 0 if expected.is_integer() else vouched + (kind in NEAR_BOOK)
    printed = max(0, _printed_decimals(row.printed))
    if kind in SAME_AS_BOOK:
        return min(printed, vouched)
    capped = min(printed, vouched + SPARE_DIGITS)
    return capped if kind in NEAR_BOOK else max(capped, vouched)


def _written(value: float, decimals: int, scientific: bool) -> str:
    rounded = round(value, decimals)
    if abs(rounded) >= 10.0**SIGNIFICANT:
        return f"{value:.6e}"
    if not scientific:
        return f"{value:z.{decimals}f}"
    if rounded == 0:
        return "0"
    return f"{rounded:.{max(0, decimals + math.floor(math.log10(abs(rounded))))}e}"
