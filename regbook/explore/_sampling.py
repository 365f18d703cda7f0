"""Keeping an explorer quick to start, by working on a sample of many rows."""

import numpy as np

from regbook.formula import Design
from regbook.models.base.fit import dropped_note


def at_most(rows: Design, most: int) -> tuple[Design, str]:
    """Keep a random `most` of the rows if there are more, with a note on what was left out."""
    if len(rows) <= most:
        return rows, dropped_note(rows)
    kept = rows.take(np.sort(np.random.default_rng(0).permutation(len(rows))[:most]))
    note = f"A random {most:,} of {len(rows):,} rows are used; max_rows sets how many."
    return kept, f"{note} {dropped_note(rows)}".strip()
