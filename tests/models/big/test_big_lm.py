import io
from fractions import Fraction

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tqdm import tqdm

import regbook as rb
from regbook.models.big import dask_tasks, sources

pytestmark = pytest.mark.usefixtures("small_parts")

FORMULAS = [
    "y ~ 1",
    "y ~ .",
    "y ~ . - h",
    "y ~ g + h - 1",
    "y ~ x * g + z:h",
    "y ~ g:h + x:z",
    "y ~ g * factor(k)",
    "y ~ x + I(2 * x) + z",
    "y > 3 ~ I(x > 3) + I(g == 'b') + offset(z)",
    "y ~ relevel(g, 'b') + relevel(factor(k), 7):z",
    "scale(y) ~ scale(log(x)) + scale(z, center=FALSE) + scale(k, scale=FALSE)",
    "y ~ poly(x, 6) + poly(z, 2, raw=TRUE):h",
    "y ~ I((x - mean(x)) / sd(x)) + I(z / max(z) - min(x))",
    "y ~ I(z - median(z)) + I(x > median(x)) + scale((z - mean(z))^2)",
]


@pytest.mark.parametrize("formula", FORMULAS)
def test_equals_lm(formula, table, assert_same_fit):
    big, plain = rb.big_lm(formula, table), rb.lm(formula, table)
    assert_same_fit(big, plain)
    pd.testing.assert_series_equal(big.predict(table[::7]), plain.predict(table[::7]))


def test_weights_residuals_and_summary_equal_lm(table, assert_same_fit):
    big, plain = (fit("y ~ . + x:h", table, weights="w") for fit in (rb.big_lm, rb.lm))
    assert_same_fit(big, plain)
    pd.testing.assert_series_equal(big.fittedvalues, plain.fittedvalues)
    pd.testing.assert_series_equal(big.resid, plain.resid)
    assert repr(big) == repr(plain)


def _write(kind, table, folder):
    halves = table[:250], table[250:]
    if kind == "dask":
        return dd.from_pandas(table, npartitions=3)
    if kind == "dask, unknown categories":
        return dd.from_pandas(table, npartitions=3).astype({"g": "category", "k": "category"})
    if kind == "t.parquet":
        table.to_parquet(folder / kind, row_group_size=130)
    elif kind.startswith("t.csv"):
        table.to_csv(folder / kind, index=False, na_rep="NA")
    elif kind == "*.csv":
        for number, half in enumerate(halves):
            half.to_csv(folder / f"{number}.csv", index=False)
    else:
        for number, half in enumerate(halves):
            half.to_parquet(folder / f"{number}.parquet")
    return folder / kind


@pytest.mark.parametrize(
    "kind", ["dask", "dask, unknown categories", "t.parquet", "t.csv", "t.csv.bz2", "*.csv", "."]
)
def test_every_source_gives_the_same(kind, table, tmp_path, assert_same_fit):
    formula = "y ~ scale(x) + g + h + factor(k)"
    big = rb.big_lm(formula, _write(kind, table, tmp_path))
    if "categories" in kind:
        table = table.astype({"g": "category"})
    plain = rb.lm(formula, table)
    assert_same_fit(big, plain)
    pd.testing.assert_series_equal(big.resid, plain.resid, check_index_type=False)


def test_a_folder_partitioned_by_a_column(table, tmp_path, assert_same_fit):
    table.to_parquet(tmp_path / "t", partition_cols=["g"], index=False)
    assert_same_fit(rb.big_lm("y ~ x + g", tmp_path / "t"), rb.lm("y ~ x + g", table))


def test_factors_take_one_pass(table, monkeypatch):
    passes, each = [], sources.Source.each
    monkeypatch.setattr(sources.Source, "each", lambda *a: passes.append(a) or each(*a))
    rb.big_lm("y ~ log(x) * g + factor(k) + relevel(h, 'v')", table)
    assert len(passes) == 1


def test_categories_keep_their_order(table, assert_same_fit):
    table["g"] = pd.Categorical(table.g, ["b", "unused", "d", "a", "C"])
    assert_same_fit(rb.big_lm("y ~ g", table), rb.lm("y ~ g", table))


def test_empty_stretches(table, tmp_path, assert_same_fit):
    table.loc[:299, "h"] = None
    table.to_csv(tmp_path / "t.csv", index=False)
    plain = rb.lm("y ~ x + h", table)
    assert_same_fit(rb.big_lm("y ~ x + h", tmp_path / "t.csv"), plain)
    parts = dd.from_pandas(table, npartitions=4)
    assert_same_fit(rb.big_lm("y ~ x + h", parts[parts.k < 10]), rb.lm("y ~ x + h", table[200:]))


def test_codes_that_are_digits_for_a_stretch_stay_text(table, tmp_path, assert_same_fit):
    table["g"] = table.g.replace({"b": "01", "a": "1"})
    table.to_csv(tmp_path / "t.csv", index=False)
    assert_same_fit(rb.big_lm("y ~ factor(g)", tmp_path / "t.csv"), rb.lm("y ~ factor(g)", table))


def test_badly_scaled_columns_against_exact_arithmetic():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"t": rng.integers(1990, 2020, 500), "g": rng.choice(["a", "b"], 500)})
    frame["y"] = 10**9 + frame.t**2 + rng.integers(-50, 50, 500)
    rows = [[1, t, t * t, int(g == "b"), y] for t, g, y in frame.itertuples(index=False)]
    exact = np.array([[Fraction(v) for v in row] for row in rows])
    system = exact[:, :-1].T @ exact
    for j in range(4):
        system[j] /= system[j, j]
        system -= np.outer(system[:, j] * (np.arange(4) != j), system[j])
    fit = rb.big_lm("y ~ t + I(t^2) + g", frame)
    np.testing.assert_allclose(fit.params, system[:, -1].astype(float), rtol=1e-7)


@settings(max_examples=15, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 999), power=st.integers(-60, 60))
def test_order_and_units_change_nothing(table, seed, power):
    changed = table.sample(frac=1, random_state=seed).assign(x=lambda t: t.x * 10.0**power)
    big, plain = rb.big_lm("y ~ x * h + g", changed), rb.lm("y ~ x * h + g", table)
    np.testing.assert_allclose(big.tvalues, plain.tvalues, rtol=1e-8)


def test_a_constant_response_has_no_r_squared(table):
    assert np.isnan(rb.big_lm("y ~ x + g", table.assign(y=0.1)).rsquared)


@pytest.mark.parametrize(
    ("column", "entry", "message"),
    [
        ("x", "?", "mark for a missing value"),
        ("x", "12 kg", "numbers as text"),
        ("x", np.inf, "infinite or undefined .* row 500"),
        ("g", "A ", "has both 'a' and 'A '"),
        ("g", "?", "mark for a missing value"),
        ("w", -1, "Weights must be positive"),
    ],
)
def test_damage_far_into_a_file_is_refused(column, entry, message, table, tmp_path):
    table = table.astype(object)
    table.loc[500, ["h", "x", "y", "w"]] = "u", 1, 1, 1
    table.loc[500, column] = entry
    table.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(ValueError, match=message):
        rb.big_lm("y ~ x + g", tmp_path / "t.csv", weights="w")


def test_a_declared_factor_that_turns_from_numbers_to_text(table, tmp_path, assert_same_fit):
    table["k"] = table.k.astype(str).replace("7", "7b")
    table.to_csv(path := tmp_path / "t.csv", index=False)
    with pytest.raises(ValueError, match="numbers in some rows and text in others"):
        rb.big_lm("y ~ factor(k)", path)
    cured = rb.big_lm("y ~ factor(k)", path, read_csv={"dtype": {"k": "str"}})
    assert_same_fit(cured, rb.lm("y ~ factor(k)", table))


def test_damaged_files(table, tmp_path):
    text = table.to_csv(index=False)
    total = pd.DataFrame([{"g": "Total", "x": table.x.sum(), "y": table.y.sum()}])
    damaged = {
        "another separator": table.to_csv(index=False, sep=";"),
        "Expected 7 fields": text + "1,2,a,u,2,1,1,9,9\n",
        "holds the total": pd.concat([table, total]).to_csv(index=False),
        "has no rows": text.splitlines()[0],
        "Cannot read": "",
    }
    for message, content in damaged.items():
        (tmp_path / "t.csv").write_text(content, encoding="utf-8")
        with pytest.raises(ValueError, match=message):
            rb.big_lm("y ~ x", tmp_path / "t.csv")
    table.to_csv(cut := tmp_path / "t.csv.gz")
    cut.write_bytes(cut.read_bytes()[:-200])
    (tmp_path / "t.parquet").write_bytes(b"not Parquet")
    for path in (cut, tmp_path / "t.parquet"):
        with pytest.raises(ValueError, match="Cannot read"):
            rb.big_lm("y ~ x", path)
    with pytest.raises(FileNotFoundError, match="No file matches"):
        rb.big_lm("y ~ x", tmp_path / "absent*.csv")


def test_files_with_different_headers(table, tmp_path):
    table.to_csv(tmp_path / "1.csv", index=False)
    table.drop(columns="x").to_csv(tmp_path / "2.csv", index=False)
    with pytest.raises(ValueError, match=r"'2.csv' has no column 'x'"):
        rb.big_lm("y ~ x", tmp_path / "*.csv")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ X", "It has 'x'"),
        ("g ~ x", "holds classes"),
        ("y ~ poly(k, 3)", "less than the number of distinct values"),
        ("y ~ scale(g)", "Cannot compute 'scale"),
        ("y ~ relevel(g, 'e')", "not one of its levels"),
        ("y ~ factor(z) * h", "coefficients, and the data only"),
        ("y ~ .", "row number or an id"),
        ("y ~ x + empty", "No row is complete"),
        ("y ~ same", "in every complete row"),
    ],
)
def test_refuses_what_lm_refuses(formula, message, table):
    table = table.assign(empty=np.nan, same="s", row=range(600))[:: 5 if "*" in formula else 1]
    for fit in (rb.lm, rb.big_lm):
        with pytest.raises(ValueError, match=message):
            fit(formula, table)


def test_too_many_levels_are_refused_with_the_size(monkeypatch):
    monkeypatch.setattr(sources, "PART_CELLS", 10**6)
    frame = pd.DataFrame({"y": np.arange(20_000.0), "g": np.arange(20_000)})
    with pytest.raises(ValueError, match=r"GB of memory.*20,000 levels"):
        rb.big_lm("y ~ factor(g)", frame)


def test_prediction_refuses_what_the_fit_cannot_know(table):
    fit = rb.big_lm("y ~ x + twice + g", table.assign(twice=2 * table.x))
    with pytest.raises(ValueError, match="cannot be predicted"):
        fit.predict({"x": 1, "twice": 5, "g": "a"})
    with pytest.raises(ValueError, match="has the level 'e'"):
        fit.predict({"x": 1, "twice": 2, "g": "e"})
    with pytest.raises(AttributeError, match="keeps no design matrix"):
        _ = fit.design


def test_awkward_names_dtypes_and_labels(table, assert_same_fit):
    table = table.assign(when=pd.Timestamp("2020") + pd.to_timedelta(table.z.round(2), "D"))
    table = table.assign(flag=(table.w > 1).astype("boolean").mask(table.w.isna()))
    table = table.convert_dtypes(dtype_backend="pyarrow").astype({"k": "Int32"})
    table = table.rename(columns={"x": 7, "g": "<b> g"}).set_axis([1, 2] * 300)
    formula = "y ~ `7` * flag + `<b> g` + when + h + factor(k)"
    big, plain = rb.big_lm(formula, table), rb.lm(formula, table)
    assert_same_fit(big, plain, rtol=1e-7)
    pd.testing.assert_series_equal(big.resid, plain.resid)


def test_the_progress_bar_counts_every_part(table, monkeypatch):
    bars = []

    def bar(label, **options):
        bars.append(tqdm(file=io.StringIO(), disable=False, **options))
        return bars[-1]

    monkeypatch.setattr(dask_tasks, "progress", bar)
    rb.big_lm("y ~ x", table)
    assert [(bar.n, bar.total) for bar in bars] == [(4, 4)]


@pytest.mark.parametrize("column", ["mpg", "wt"])
def test_residuals_are_refused_once_the_file_has_other_values(column, tmp_path):
    cars, path = rb.load("mtcars"), tmp_path / "cars.csv"
    cars.to_csv(path, index=False)
    fit = rb.big_lm("mpg ~ wt", path)
    cars.loc[3, column] += 0.01
    cars.to_csv(path, index=False)
    with pytest.raises(ValueError, match="has changed"):
        _ = fit.resid
