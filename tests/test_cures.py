"""The cure that an error offers works when followed."""

import errno
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import regbook as rb
from regbook.book import workspace
from regbook.paths import NOTEBOOKS

CARS = rb.load("mtcars").drop(columns="model")
RIGHT = rb.lm("mpg ~ wt", CARS).params
TEXT = CARS.to_csv(index=False, lineterminator="\n")
SUMMED = pd.concat([CARS, CARS.sum().to_frame().T], ignore_index=True)


def cure(pattern, call, *given, **options):
    """Make a call that fails, and return the part of its message that `pattern` finds."""
    with pytest.raises((ValueError, OSError)) as failure:
        call(*given, **options)
    found = re.search(pattern, str(failure.value))
    assert found, failure.value
    return found[found.lastindex or 0]


@pytest.mark.parametrize(
    ("data", "pattern"),
    [
        (SUMMED, r"with (data = .*?)\. If"),
        (SUMMED.set_axis([0] * 33), r"with (data = .*?)\. If"),
        (CARS.assign(wt=CARS.wt.astype(str) + " tons"), r"as with (.*) if all"),
        (CARS.assign(wt="US$" + CARS.wt.astype(str)), r"as with (.*) if all"),
    ],
)
def test_a_statement_mends_the_table(data, pattern):
    names = {"data": data.copy(), "pd": pd}
    exec(cure(pattern, rb.lm, "mpg ~ wt", data), names)
    assert_allclose(rb.lm("mpg ~ wt", names["data"]).params, RIGHT)


@pytest.mark.parametrize("model", [rb.lm, rb.big_lm])
def test_a_row_can_be_declared_no_total(model):
    data = SUMMED.copy()
    exec(cure(r"set (data.attrs.*)\.$", model, "mpg ~ wt", data), {"data": data})
    assert model("mpg ~ wt", data).nobs == 33


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(",", ";"),
        TEXT.replace(",", "\t"),
        TEXT.replace("\n", ",\n").replace(",\n", "\n", 1),
        TEXT + "?," * 10 + "?\n",
    ],
)
def test_a_call_of_read_csv_mends_the_file(text):
    call = cure(r"pd\.read_csv\(path, .*?\)", rb.lm, "mpg ~ wt", pd.read_csv(io.StringIO(text)))
    data = eval(call, {"pd": pd, "path": io.StringIO(text)})
    assert_allclose(rb.lm("mpg ~ wt", data).params, RIGHT)


def test_spellings_are_merged_or_declared():
    data = CARS.assign(**{"gene type": np.resize(["AA", "Aa", "aa"], 32)})
    term = cure(r"write (factor.*)\. If", rb.lm, "mpg ~ `gene type`", data)
    means = data.groupby("gene type").mpg.transform("mean")
    assert_allclose(rb.lm(f"mpg ~ {term}", data).predict(data), means)
    data = CARS.assign(box=np.resize(["manual", "auto", "auto "], 32))
    exec(cure(r"alike: (.*)\.$", rb.lm, "mpg ~ box", data), {"data": data})
    assert len(rb.lm("mpg ~ box", data).params) == 2


def test_a_formula_is_offered_for_a_name_with_spaces():
    data = CARS.rename(columns={"gear": "top gear"})
    for call in (rb.glm, lambda *given: rb.roc(rb.lda(*given))):
        left = cure(r'"(.*) ~ \.\.\."', call, "`top gear` ~ wt", data)
        assert rb.roc(rb.lda(f"{left} ~ wt", data)).auc > 0.5
    left = cure(r'"(.*) ~ \.\.\."', rb.knn("`top gear` ~ wt", data).predict_proba)
    assert rb.knn(f"{left} ~ wt", data).predict_proba().shape == (32, 3)


@pytest.mark.parametrize("choice", [0, 1])
def test_an_ambiguous_baseline_is_named_in_quotation_marks(choice):
    refs = cure(r"Write (.*)\.$", rb.lm, "mpg ~ relevel(factor(gear), ref = 3)", CARS).split(" or ")
    fit = rb.lm(f"mpg ~ relevel(factor(gear), {refs[choice]})", CARS)
    assert fit.params["Intercept"] == pytest.approx(CARS.mpg[CARS.gear == [3, 5][choice]].mean())


def test_an_id_is_left_out_or_kept():
    data = CARS[["mpg", "wt"]].assign(**{"car id": np.arange(32) % 7})
    for pattern, width in (r'"(\. - .*?)"', 2), (r'"(\. \+ .*?)"', 3):
        assert len(rb.lm("mpg ~ " + cure(pattern, rb.lm, "mpg ~ .", data), data).params) == width


@pytest.mark.parametrize(
    ("fitted", "given"),
    [
        (CARS.wt, pd.Timestamp("2020-01-01")),
        (CARS.wt, pd.Timedelta(days=2)),
        (pd.to_datetime(CARS.hp, unit="D"), 2020),
        (pd.to_timedelta(CARS.hp, unit="D"), pd.Timestamp("2020-01-01")),
    ],
)
def test_a_date_is_not_taken_for_a_number(fitted, given):
    fit = rb.lm("mpg ~ x", CARS.assign(x=fitted))
    value = eval(cure(r"such as (.*)\.$", fit.predict, {"x": given}), {"pd": pd})
    assert fit.predict({"x": value}).notna().all()
    assert fit.predict({"x": None}).isna().all()


def test_a_column_of_dates_can_still_be_drawn_over():
    data = CARS.assign(day=pd.to_datetime(CARS.hp, unit="D"))
    assert rb.explore.knn("mpg ~ day", data).values == rb.explore.knn("mpg ~ hp", data).values


def test_partial_residuals_under_an_interaction():
    fit = rb.lm("mpg ~ log(hp) * factor(am) + wt", CARS)
    for call in (rb.partial_residuals, rb.plot.partial_residuals):
        offered = cure(r"as in (.*), or use", call, fit)
    ax = eval(offered.replace(")", ", ax=ax)"), {"rb": rb, "fit": fit, "ax": Figure().subplots()})
    expected = fit.resid + fit.params["wt"] * (CARS.wt - CARS.wt.mean())
    assert_allclose(ax.lines[0].get_ydata(), expected)
    assert cure("no partial residuals", rb.partial_residuals, rb.lm("mpg ~ I(hp / wt)", CARS))


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("poly(wt, hp, degree = 2)", r"write it as poly\(x, degree, raw\)"),
        ("sqrt(wt, 2)", r"write it as sqrt\(x\)"),
        ("log(wt, bass = 2)", r"write it as log\(x, base\)"),
        ("mean(wt, na.rm = TRUE)", r"Cannot read|write it as mean\(x\)"),
    ],
)
@pytest.mark.parametrize("model", [rb.lm, rb.big_lm])
def test_a_wrong_call_is_shown_the_right_one(model, term, message):
    assert cure(message, model, f"mpg ~ {term}", CARS)


@pytest.mark.parametrize("seed", [-1, 1.5, "one"])
@pytest.mark.parametrize(
    "call",
    [
        lambda seed: rb.split(CARS, seed=seed),
        lambda seed: rb.cross_validate(rb.lm, "mpg ~ wt", CARS, seed=seed),
        lambda seed: rb.choose_cp("mpg ~ wt", CARS, seed=seed),
        lambda seed: rb.network("mpg ~ wt", CARS, seed=seed),
        lambda seed: rb.explore.forest("mpg ~ wt", CARS, seed=seed),
        lambda seed: rb.simulate.r_squared(25, 3, seed=seed),
        lambda seed: rb.simulate.james_stein(np.ones(5), seed=seed),
    ],
)
def test_a_bad_seed_is_named(call, seed):
    assert cure("seed must be a whole number", call, seed)


def test_a_read_only_folder_is_given_another(tmp_path, monkeypatch):
    def write(path, content, write=workspace.write_whole):
        if path.is_relative_to(tmp_path / "locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        write(path, content)

    monkeypatch.setattr(workspace, "write_whole", write)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    folder = cure(r'regbook lab "(.*)"', workspace.refresh, tmp_path / "locked", NOTEBOOKS)
    assert "Copied" in workspace.refresh(Path(folder), NOTEBOOKS)[0]


def test_a_separated_chunk_is_never_averaged():
    generator = np.random.default_rng(0)
    data = pd.DataFrame({"x": generator.normal(size=4000), "rare": generator.random(4000) < 0.015})
    data["y"] = generator.logistic(data.x - 1) > 0
    formula, options = "y ~ x + rare", {"model": rb.glm}
    message = cure(".*", rb.chunk_average, formula, data, **options)
    assert "Use fewer chunks" in message and "allow_separation" not in message
    cured, full = rb.chunk_average(formula, data, chunks=2, **options), rb.glm(formula, data)
    assert (abs(cured.params - full.params) < full.bse).all()
    allowed = rb.chunk_average(formula, data, allow_separation=True, **options)
    assert allowed.params.isna().tolist() == allowed.pvalues.isna().tolist() == [False, False, True]
    assert "a chunk is separated: rare[T.True]" in repr(allowed) and "Redundant" not in repr(
        allowed
    )
    assert allowed.predict(data).notna().all()
