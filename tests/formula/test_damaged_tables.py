"""Whatever `pd.read_csv` returns gives the clean answer, or an error with its cause and cure."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import regbook as rb

FORMULA = "mpg ~ wt + gearbox"
MODELS = {
    "lm": lambda formula, data: rb.lm(formula, data),
    "glm": lambda formula, data: rb.glm(formula, data, family="gaussian"),
    "knn": lambda formula, data: rb.knn(formula, data, k=3),
}


@pytest.fixture(params=MODELS)
def model(request):
    return MODELS[request.param]


@pytest.fixture
def cars():
    data = rb.load("mtcars")
    return data[["mpg", "wt", "hp"]].assign(gearbox=np.where(data.am, "Manual", "Automatic"))


def saved(data, edit=str, **options):
    return pd.read_csv(io.StringIO(edit(data.to_csv(index=False, lineterminator="\n", **options))))


def with_cell(data, column, value):
    data = data.astype({column: object})
    data.loc[3, column] = value
    return saved(data)


def trailing_commas(text):
    header, rows = text.split("\n", 1)
    return header + "\n" + rows.replace("\n", ",\n")


REFUSED = {
    "semicolons": (lambda d: saved(d, sep=";"), "sep=';'"),
    "tabs": (lambda d: saved(d, sep="\t"), r"sep='\\t'"),
    "a title": (lambda d: saved(d, lambda text: "Cars,,,\n" + text), "skiprows"),
    "a bare title": (lambda d: saved(d, lambda text: "Cars\n" + text), "skiprows"),
    "decimal commas": (lambda d: saved(d, decimal=","), "'mpg'.*decimal="),
    "thousands": (
        lambda d: saved(d.assign(wt=(d.wt * 1e3).map("{:,.0f}".format))),
        "'wt'.*thousands=",
    ),
    "a dot": (lambda d: with_cell(d, "wt", "."), r"'wt'.*na_values=\['\.'\]"),
    "a question mark": (lambda d: with_cell(d, "gearbox", "?"), r"'gearbox'.*na_values=\['\?'\]"),
    "a word": (lambda d: with_cell(d, "wt", "unknown"), "'wt'.*'unknown'"),
    "currency": (lambda d: saved(d.assign(wt="$" + d.wt.astype(str))), "'wt'.*signs and units"),
    "units": (lambda d: saved(d.assign(wt=d.wt.astype(str) + " kg")), "'wt'.*signs and units"),
    "all text": (lambda d: d.astype(str), "'mpg'.*pd.to_numeric"),
    "two spellings": (lambda d: with_cell(d, "gearbox", "manual "), "'Manual' and 'manual '"),
    "a full stop": (lambda d: with_cell(d, "gearbox", "Manual."), "'Manual' and 'Manual.'"),
    "an unseen space": (lambda d: with_cell(d, "gearbox", "Manual\u200b"), "spell them alike"),
    "another case": (lambda d: d.rename(columns=str.upper), "write MPG"),
    "stray spaces": (lambda d: d.rename(columns={"wt": " wt"}), "write ` wt`"),
    "a repeated name": (lambda d: d.rename(columns={"hp": "wt"}), "several columns named 'wt'"),
    "a name repeated in the file": (lambda d: saved(d.rename(columns={"hp": "wt"})), "'wt.1'"),
    "infinity": (lambda d: with_cell(d, "wt", np.inf), "'wt' is infinite.*row 3"),
    "one level": (lambda d: d.assign(gearbox="Manual"), "'gearbox' is 'Manual' in every"),
    "an empty column": (lambda d: d.assign(wt=np.nan), "'wt' is missing in 32 of 32"),
    "no rows": (lambda d: d.iloc[:0], "no rows"),
    "rows that end in a comma": (lambda d: saved(d, trailing_commas), "index_col=False"),
    "a total": (
        lambda d: saved(d, lambda text: f"{text}{d.mpg.sum()},,,Total\n"),
        "total of 'mpg'",
    ),
    "dates as text": (
        lambda d: d.assign(wt=[f"{n % 28 + 1}/02/2024" for n in d.index]),
        "to_datetime",
    ),
}

ACCEPTED = {
    "empty rows": lambda d: saved(d, lambda text: text + ",,,\n,,,\n"),
    "empty columns": lambda d: saved(d, lambda text: text.replace("\n", ",,\n")),
    "nullable dtypes": lambda d: d.convert_dtypes(),
    "Arrow dtypes": lambda d: d.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda d: d.astype(object),
    "categories": lambda d: d.astype({"gearbox": "category"}),
    "booleans": lambda d: d.assign(gearbox=d.gearbox == "Manual"),
    "repeated labels": lambda d: d.set_axis([0, 1] * 16),
    "a dict": lambda d: d.to_dict("list"),
}


@pytest.mark.parametrize("damage", REFUSED)
def test_damage_is_refused_with_its_cure(damage, model, cars):
    spoil, message = REFUSED[damage]
    with pytest.raises(ValueError, match=message):
        model(FORMULA, spoil(cars))


@pytest.mark.parametrize("form", ACCEPTED)
def test_another_form_gives_the_same_fit(form, model, cars):
    assert_allclose(
        model("mpg ~ .", ACCEPTED[form](cars)).fittedvalues, model("mpg ~ .", cars).fittedvalues
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", np.arange(32) * 2),
        ("car_id", np.arange(32) % 5),
        ("case", np.arange(32, 0, -1)),
        ("name", [f"car {chr(65 + n // 6)}{chr(65 + n % 6)}" for n in range(32)]),
        ("built", pd.date_range("1973-01-01", periods=32)),
    ],
)
def test_dot_does_not_sweep_in_ids_or_dates(name, values, model, cars):
    with pytest.raises(ValueError, match=f"Column '{name}'.*Drop it"):
        model("mpg ~ .", cars.assign(**{name: values}))
    assert model(f"mpg ~ . - `{name}`", cars.assign(**{name: values})).nobs == 32


@pytest.mark.parametrize("convert", [pd.Series, lambda d: d.date, lambda d: d.tz_localize("UTC")])
def test_a_date_counts_days(convert, cars):
    days = np.arange(32) ** 2
    dated = cars.assign(built=convert(pd.to_datetime(days, unit="D")), days=days)
    assert_allclose(rb.lm("mpg ~ built", dated).params, rb.lm("mpg ~ days", dated).params)


def test_dropped_rows_are_counted_on_screen(model, cars):
    fit = model(FORMULA, with_cell(with_cell(cars, "wt", None), "gearbox", " "))
    assert "31 rows (1 more left out" in repr(fit)
    assert "31 rows (1 more left out" in fit._repr_html_()


def test_predict_gives_one_row_for_each_row(model, cars):
    fit = model(FORMULA, cars)
    new = pd.DataFrame({"gearbox": ["Manual", None, "Manual"], "wt": [2, 3, None]}, list("aab"))
    predicted = fit.predict(new)
    assert predicted.index.tolist() == list("aab")
    assert predicted.isna().tolist() == [False, True, True]
    assert fit.predict({"wt": None, "gearbox": None}).isna().tolist() == [True]
    assert fit.predict(cars.iloc[:0]).empty


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"wt": 3, "gearbox": "CVT"}, "'gearbox' has the level 'CVT'"),
        ({"wt": 3, "gearbox": 5}, "'gearbox' has the level 5"),
        ({"wt": "heavy", "gearbox": "Manual"}, "'wt' held numbers"),
        ({"wt": 3}, "no column 'gearbox'"),
    ],
)
def test_predict_refuses_what_the_fit_never_saw(new, message, model, cars):
    with pytest.raises(ValueError, match=message):
        model(FORMULA, cars).predict(new)


def test_factor_overrules_the_suspicion_of_numbers(cars):
    data = cars.assign(doors=["2", "4", "5+", "4"] * 8)
    with pytest.raises(ValueError, match=r"factor\(doors\)"):
        rb.lm("mpg ~ doors", data)
    assert len(rb.lm("mpg ~ factor(doors)", data).params) == 3


def test_the_logarithm_of_zero_is_not_dropped_in_silence(cars):
    with pytest.raises(ValueError, match=r"'log\(hp - 52\)' is infinite or undefined.*row 18"):
        rb.lm("mpg ~ log(hp - 52)", cars)


def test_changing_the_data_later_does_not_change_the_fit(model, cars):
    before, fit = model(FORMULA, cars.copy()).resid, model(FORMULA, cars)
    cars.loc[0, ["wt", "mpg"]] = 99.0
    assert_allclose(fit.resid, before)


@pytest.mark.parametrize(
    "levels",
    [
        ["NA", "EU"],
        ["Na", "K"],
        ["#ff0000", "#fff"],
        ["*", "**", "***"],
        ["--", "-", "+", "++"],
        ["<30", ">=30"],
        ["<30", "30-60", ">60"],
        ["A+", "A", "A-"],
        ["1st", "2nd"],
    ],
)
def test_ordinary_levels_are_not_taken_for_damage(levels, cars):
    data = cars.assign(kind=np.resize(levels, 32))
    means = data.groupby("kind").mpg.transform("mean")
    assert_allclose(rb.lm("mpg ~ kind", data).fittedvalues, means)


@pytest.mark.parametrize(
    "values",
    [["NA", "NA", "1.5"], [" NA", "a"], ["#DIV/0!", "a"], ["#N/A", "a"], ["*", "a"], ["<5", "7"]],
)
def test_their_lookalikes_are_still_refused(values, cars):
    with pytest.raises(ValueError, match=r"na_values|Remove signs"):
        rb.lm("mpg ~ kind", cars.assign(kind=np.resize(values, 32)))


def test_long_codes_are_not_merged_by_rounding(cars):
    data = cars.assign(maker=10**18 + np.resize([0, 1, 1000], 32))
    with pytest.raises(ValueError, match=r"factor\(maker\).*category"):
        rb.lm("mpg ~ factor(maker)", data)
    assert len(rb.lm("mpg ~ factor(maker)", data.astype({"maker": "category"})).params) == 3


def test_predict_takes_one_column_or_one_row(model, cars):
    fit = model("mpg ~ wt", cars)
    assert_allclose(fit.predict(cars.wt), fit.predict(cars))
    assert_allclose(fit.predict(cars.iloc[4].rename("a car")), fit.predict(cars)[4])


@pytest.mark.parametrize("levels", [["AA", "Aa", "aa"], ["4", "6", "rotary"]])
def test_the_first_cure_offered_loses_nothing(levels, cars):
    data = cars.assign(kind=np.resize(levels, 32))
    with pytest.raises(ValueError, match=r"^[^=]*write factor\(kind\)"):
        rb.lm("mpg ~ kind", data)
    assert len(rb.lm("mpg ~ factor(kind)", data).params) == 3


@pytest.mark.parametrize(
    "choose",
    [
        lambda d: d.iloc[1:],
        lambda d: pd.concat([d, d[d.hp > 100].assign(mpg=20.0)]),
        lambda d: d.sample(frac=1, replace=True, random_state=0),
    ],
)
def test_an_empty_last_column_is_no_sign_of_a_shift_among_pandas_own_labels(choose, cars):
    expected = rb.lm(FORMULA, choose(cars)).params
    assert rb.lm(FORMULA, choose(cars.assign(notes=np.nan))).params.equals(expected)


@pytest.mark.parametrize("first", ["id", "Subject", "hp"])
def test_a_shift_is_seen_when_the_first_column_holds_whole_numbers(first, cars):
    data = cars.assign(id=range(1, 33), Subject=range(1, 33))[[first, "mpg", "wt", "gearbox"]]
    with pytest.raises(ValueError, match="index_col=False"):
        rb.lm("mpg ~ 1", saved(data, trailing_commas))


@pytest.mark.parametrize("convert", [pa.Table.from_pandas, pl.from_pandas])
def test_an_arrow_or_polars_table_is_taken(convert, model, cars):
    other = convert(cars.astype({"gearbox": "category"}))
    assert_allclose(model(FORMULA, other).predict(other), model(FORMULA, cars).predict(cars))
