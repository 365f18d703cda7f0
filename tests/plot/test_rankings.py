import pandas as pd
import pytest
from matplotlib.figure import Figure

import regbook as rb


@pytest.mark.parametrize(
    ("count", "title"), [(15, ""), (16, "The 15 most important of 16 columns")]
)
def test_importance_says_when_it_leaves_columns_out(count, title):
    table = pd.DataFrame({"importance": range(count, 0, -1), "std. error": 0.1})
    ax = rb.plot.importance(table, ax=Figure().subplots())
    assert ax.get_title("left") + ax.get_title() == title
    assert list(ax.lines[-1].get_xdata()) == list(range(count, count - 15, -1))
