"""A part of a table, which any model codes just as the whole was coded."""

import pandas as pd

from regbook.formula.coding import Coding


class Chunk(pd.DataFrame):
    """Some rows of a table that `design` has passed, with the whole table's `coding`.

    They are not checked again, and they keep the whole table's levels, even those that they lack,
    and what `scale` and its like learnt from it.
    """

    _metadata = ["coding", "only_predicts"]  # noqa: RUF012
    coding: Coding
    only_predicts: bool


def chunk_of(rows: pd.DataFrame, coding: Coding, *, only_predicts: bool = False) -> Chunk:
    """Mark some rows as a chunk. `only_predicts` is as in `Design`."""
    chunk = Chunk(rows)
    chunk.coding, chunk.only_predicts = coding, only_predicts
    return chunk
