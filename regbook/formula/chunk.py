"""A part of a table, which any model codes just as the whole was coded."""

import pandas as pd

from regbook.formula.coding import Coding


class Chunk(pd.DataFrame):
    """Some rows of a table that `design` has passed, with the whole table's `coding`.

    They are not checked again, and they keep the whole table's levels, even those that they lack,
    and what `scale` and its like learnt from it.
    """

    _metadata = ["coding"]  # noqa: RUF012
    coding: Coding
