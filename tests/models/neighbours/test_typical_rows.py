import numpy as np
import pandas as pd
import pytest

import regbook as rb
from regbook.plot._parallel import Density

COLUMNS = ["age", "weight", "neck", "abdomen"]


def test_the_density_agrees_with_r(r_answers):
    fat, radii = rb.load("bodyfat")[COLUMNS], np.array(r_answers("knn")["radii"])
    np.testing.assert_allclose(Density(fat, 25).radii(10), radii, rtol=2.5e-8)
    assert rb.typical_rows(fat, 5, k=10).equals(fat.index[radii.argsort()[:5]])
    assert rb.typical_rows(fat, -5, k=10).equals(fat.index[(-radii).argsort()[:5]])


def test_the_outliers_of_figure_6_8():
    pima = rb.load("pima").iloc[:, :8].set_axis(range(1, 769))
    assert sorted(rb.typical_rows(pima, -10)) == [5, 14, 229, 248, 371, 372, 446, 454, 580, 707]


def test_each_group_is_treated_alone():
    iris = rb.load("iris").sample(frac=1, random_state=0)
    iris.iloc[3, 0] = np.nan
    groups = iris.dropna().groupby("Species", observed=True)
    alone = [rb.typical_rows(group.drop(columns="Species"), 3, k=10) for _, group in groups]
    assert rb.typical_rows(iris, 3, k=10, by="Species").tolist() == np.concatenate(alone).tolist()


def test_among_repeated_rows_the_commonest_is_the_most_typical():
    data = pd.DataFrame({"x": [1, 1, 1, 5, 5, 5, 5, 6, 20], "constant": 3})
    assert rb.typical_rows(data, 2, k=2).tolist() == [3, 4]
    assert rb.typical_rows(data, 3, k=2, distinct=True).tolist() == [3, 0, 7]
    assert Density(data, 2).radii(2)[0] == 0


def test_ties_go_to_the_smaller_value_in_any_units():
    for factor in (1, 0.1, 1 / 3):
        data = pd.DataFrame({"x": np.arange(20) * factor + 7})
        assert rb.typical_rows(data, 3, k=2).tolist() == [1, 2, 3]
        assert rb.typical_rows(data, -2, k=2).tolist() == [0, 19]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"m": 3}, "by='Species'"),
        ({"m": 3, "k": 50, "by": "Species"}, "Where Species is 'setosa': k is 50"),
        ({"m": 0, "k": 5, "by": "Species"}, "whole number from 1 to 50"),
        ({"m": 51, "k": 5, "by": "Species"}, "whole number from 1 to 50"),
        ({"m": 3, "by": "species"}, "no column 'species'"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        rb.typical_rows(rb.load("iris"), **options)


def test_groups_may_be_numbers_and_come_in_order():
    data = pd.DataFrame({"x": [0, 1, 9, 0, 8, 9], "g": [2, 2, 2, 1, 1, 1]}, index=list("abcdea"))
    assert rb.typical_rows(data, -1, k=1, by="g").tolist() == ["d", "c"]


def test_a_column_of_names_is_refused():
    with pytest.raises(ValueError, match=r"^Column 'model' .* Drop it from the data"):
        rb.typical_rows(rb.load("mtcars"), 3, k=5)
