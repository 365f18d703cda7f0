"""Rows of totals and numbers with units are known by a rule, which spares good tables."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regbook as rb
from regbook.formula import design
from regbook.models.big import sources

CARS = rb.load("mtcars")[["model", "mpg", "wt", "hp"]]
TOTAL = CARS.sum(numeric_only=True).to_frame().T
NOTE, BLANK = pd.DataFrame({"model": ["Source: Motor Trend"]}), pd.DataFrame(index=[0])
HALVES = [CARS[:14], CARS[14:]]
WITH_A_TOTAL = {
    "last, unlabelled": [CARS, TOTAL],
    "in another language": [CARS, TOTAL.assign(model="Insgesamt")],
    "before a footnote": [CARS, TOTAL, BLANK, NOTE],
    "first": [TOTAL, CARS],
    "in the middle": [CARS[:9], TOTAL, CARS[9:]],
    "before the means": [CARS, TOTAL, TOTAL / 32],
    "rounded": [CARS, TOTAL.round(1)],
    "with a mean in one column": [CARS, TOTAL.assign(wt=CARS.wt.mean())],
    "of five rows": [CARS[:5], CARS[:5].sum(numeric_only=True).to_frame().T],
    "after subtotals": [
        *(part for half in HALVES for part in (half, half.sum(numeric_only=True).to_frame().T)),
        TOTAL,
    ],
}


@pytest.mark.parametrize("model", [rb.lm, rb.knn, rb.tree, rb.big_lm])
@pytest.mark.parametrize("layout", WITH_A_TOTAL)
def test_a_total_is_refused_wherever_it_stands(layout, model):
    with pytest.raises(ValueError, match="holds the total"):
        model("mpg ~ wt + hp", pd.concat(WITH_A_TOTAL[layout], ignore_index=True))


def test_a_total_under_its_own_index_label():
    data = rb.load("pima")
    data.loc["Total"] = data.sum()
    with pytest.raises(ValueError, match="Row 'Total' holds the total of 'BMI'"):
        rb.lm("BMI ~ Age", data)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_total_deep_in_a_file(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_ROWS", 100)
    monkeypatch.setattr(sources, "PART_CELLS", 800)
    women = rb.load("pima")
    data = pd.concat([women[:500], women.sum().to_frame().T, women[500:]], ignore_index=True)
    path = tmp_path / f"women{suffix}"
    data.to_csv(path, index=False) if suffix == ".csv" else data.to_parquet(path)
    with pytest.raises(ValueError, match="Row 500 holds the total"):
        rb.big_lm("BMI ~ Age", path)


@given(st.integers(0, 10**6), st.sampled_from([4, 8, 30, 300]))
def test_skewed_columns_are_not_totals(seed, rows):
    generator = np.random.default_rng(seed)
    for _ in range(8):
        data = {"y": generator.lognormal(0, 3, rows), "x": generator.geometric(0.4, rows) - 1}
        assert rb.lm("y ~ x", data).nobs == rows


@pytest.mark.parametrize(
    "x", [2.0 ** np.arange(25), [1, 1, 2, 4, 8, 16], [1, 2, 3], [1, 1, 1, 1, 4]]
)
def test_doses_that_happen_to_add_up_are_not_totals(x):
    assert rb.lm("y ~ x", {"y": np.multiply(x, 3), "x": x}).nobs == len(x)


def with_text(pattern, numbers):
    return CARS.assign(x=[pattern.format(n) for n in np.resize(numbers, 32)])


@pytest.mark.parametrize(
    "pattern",
    [
        *["{} years", "{} months", "{} mmol/L", "{} m2", "{}m²", "{} °C", "{} beats per minute"],
        *["US${}", "R$ {}", "₹{}", "EUR {}00", "Rs {}00", "pH {}.5", "~{} kg", "{}.5 mg/dL"],
    ],
)
def test_numbers_with_units_are_refused(pattern):
    with pytest.raises(ValueError, match="'x' holds numbers as text"):
        rb.lm("mpg ~ x", with_text(pattern, np.arange(1, 31)))


@pytest.mark.parametrize(
    "levels",
    [
        *([pattern.format(n) for n in range(1, 31)] for pattern in ("Site {}", "P{:02}", "lot-{}")),
        [f"Room {n}" for n in (101, 105, 110, 203, 207, 301, 305, 409, 512, 640, 701)],
        [f"{n}th grade" for n in range(4, 16)],
        [f"{year} Q{quarter}" for year in range(2020, 2024) for quarter in range(1, 5)],
        [f"{5 * n}-{5 * n + 4} years" for n in range(12)],
        [f"{n:02} {name}" for n, name in enumerate(CARS.model.str.split().str[0].unique())],
    ],
)
def test_labels_with_numbers_in_them_are_levels(levels):
    assert len(rb.lm("mpg ~ x", with_text("{}", levels)).params) == len(levels)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d.sort_values("wt"),
        lambda d: d[d.hp > 100],
        lambda d: d.tail(20),
        lambda d: rb.split(d)[0],
        lambda d: rb.split(d)[1],
    ],
)
def test_an_unused_empty_column_stays_harmless(change):
    fits = [rb.lm("mpg ~ wt", change(data)) for data in (CARS, CARS.assign(remarks=np.nan))]
    pd.testing.assert_series_equal(fits[0].params, fits[1].params)


@pytest.mark.parametrize(("name", "first"), [("no", 1), ("id", 1001), ("Year", 1974)])
def test_shifted_columns_are_still_refused_after_a_column_of_whole_numbers(name, first):
    data = CARS.drop(columns="model").set_axis(range(first, first + 32)).rename_axis(name)
    header, rows = data.to_csv(lineterminator=",\n").split(",\n", 1)
    with pytest.raises(ValueError, match="index_col=False"):
        rb.lm("mpg ~ wt", pd.read_csv(io.StringIO(f"{header}\n{rows}")))


@pytest.mark.parametrize("words", [30, 300, 3000])
def test_sparse_counts_have_no_total(words):
    generator = np.random.default_rng(words)
    for _ in range(30_000 // words // 10):
        rates = generator.gamma(0.02, 2, (100, words)) * generator.lognormal(0, 0.5, (100, 1))
        counts = pd.DataFrame(generator.poisson(rates)).add_prefix("w")
        assert len(design("~ .", counts, response=None)) == 100


@pytest.mark.parametrize("model", [rb.lm, rb.big_lm, partial(rb.holdout, rb.lm)])
@pytest.mark.parametrize("choose", [lambda d: d.query("hp > 100"), lambda d: d.iloc[::2]])
def test_a_row_that_calls_itself_a_total_need_not_add_up(model, choose):
    data = pd.concat([CARS, TOTAL.assign(model="Total")], ignore_index=True)
    with pytest.raises(ValueError, match="Row 32 holds the total"):
        model("mpg ~ wt", choose(data))


@pytest.mark.parametrize("label", ["Total", "United Kingdom"])
def test_a_total_of_four_rows_one_of_which_is_most_of_it(label):
    data = pd.DataFrame({"people": [56.5, 5.4, 3.1, 1.9], "area": [130.3, 77.9, 20.7, 13.8]})
    data.loc[label] = data.sum()
    with pytest.raises(ValueError, match="holds the total"):
        rb.lm("people ~ area", data)


def test_total_may_be_an_ordinary_level():
    data = CARS.assign(repair=np.where(CARS.index % 2, "total", "partial"))
    assert data.repair[data.mpg.idxmax()] == "total" and rb.lm("mpg ~ repair", data).nobs == 32
