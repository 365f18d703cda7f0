import gc
import weakref

import numpy as np

from regbook.formula.expressions import Expression


def test_columns_are_freed_without_a_garbage_collection():
    columns = {"x": np.ones(3)}
    column = weakref.ref(columns["x"])
    gc.disable()
    try:
        Expression.parse("log(x + 1)").evaluate(columns, {})
        del columns
        assert column() is None
    finally:
        gc.enable()
