"""The rows that an explorer works on: a sample of many, in an order of their own."""

import numpy as np

from regbook.formula import Design
from regbook.formula.gaps import dropped_note


def at_most(rows: Design, most: int, order: np.ndarray) -> tuple[Design, str]:
    """Put the rows in `order`, and keep a random `most`. Add a note on what was left out."""
    kept = rows.take(order[np.sort(np.random.default_rng(0).permutation(len(rows))[:most])])
    if len(rows) <= most:
        return kept, dropped_note(rows)
    note = f"A random {most:,} of {len(rows):,} rows are used; max_rows sets how many."
    return kept, f"{note} {dropped_note(rows)}".strip()
