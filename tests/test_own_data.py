"""Every model, plot and explorer treats a reader's table alike."""

import inspect
import io
import re
import traceback
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import cbook
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.linear_model import LinearRegression

import regbook as rb
from regbook.explore._controls import positions
from regbook.formula.tokens import quote

PIMA = rb.load("pima").query("BMI > 0 and Gluc > 0").head(90).reset_index(drop=True)
TABLE = pd.DataFrame(
    {
        "y": PIMA.BMI,
        "x": PIMA.Gluc * PIMA.Genet**0.01,  # No two rows are equally near a third.
        "z": PIMA.Genet + PIMA.Age / 97,
        "b": np.where(PIMA.Diab, "yes", "no"),
        "c": pd.cut(PIMA.NPreg, [-1, 1, 5, 20], labels=["few", "mid", "top"]).astype(str),
    }
)
Y, B, C, ONE = "{y} ~ {x} + {z}", "{b} ~ {x} + {z}", "{c} ~ {x} + {z}", "{y} ~ {x}"
MIXED = "{y} ~ {x} + {z} + {c}"
CURVE = {"formula": "{y} ~ p + q * {x}", "start": {"p": 20, "q": 0.1}}


def call(function, formula, **options):
    """Make a call that fills the formula with the table's own names."""

    def run(data, **more):
        names = dict(zip(TABLE, map(quote, data), strict=False))
        return function(formula.format(**names), data, **options, **more)

    return run


def on(function, make, **options):
    """Make a call that passes on what another returns."""
    return lambda data, **more: function(make(data), **options, **more)


def numbers(data):
    return data.iloc[:, :3]


lm, logit = call(rb.lm, MIXED), call(rb.glm, B)
lasso, tree = call(rb.lasso_path, MIXED), call(rb.tree, C, min_split=10)
MODELS = {
    "all_vs_all": call(rb.all_vs_all, C),
    "big_lm": call(rb.big_lm, MIXED),
    "boost": call(rb.boost, Y),
    "choose_cp": call(rb.choose_cp, MIXED, folds=3),
    "choose_k": call(rb.choose_k, Y, max_k=9),
    "chunk_average": call(rb.chunk_average, Y, chunks=2),
    "compare": call(lambda *given: rb.compare({"a": rb.lm, "b": rb.knn}, *given, folds=3), Y),
    "cross_validate": call(lambda *given: rb.cross_validate(rb.lm, *given, folds=3), Y),
    "ctree": call(rb.ctree, B),
    "elastic_net": call(rb.elastic_net, MIXED, lambdas=[1, 0.1]),
    "fit": call(lambda *given: rb.fit(LinearRegression(), *given), MIXED),
    "glm": logit,
    "holdout": call(lambda *given: rb.holdout(rb.lm, *given), Y),
    "knn": call(rb.knn, Y, k=5),
    "lasso_path": lasso,
    "lda": call(rb.lda, C),
    "lm": lm,
    "mixed": call(rb.mixed, "{y} ~ {x} + (1 | {c})"),
    "multinomial": call(rb.multinomial, C),
    "network": call(rb.network, B, hidden=1, threshold=0.1),
    "nls": call(rb.nls, **CURVE),
    "one_vs_all": call(rb.one_vs_all, C),
    "pca": on(rb.pca, numbers),
    "quantile_regression": call(rb.quantile_regression, Y, tau=0.43),
    "ridge_trace": call(rb.ridge_trace, MIXED),
    "step_aic": on(rb.step_aic, lm),
    "tree": tree,
    "two_stage": call(rb.two_stage, "{y} ~ {x} | {b}"),
}
PLOTS = {
    "against_knn": on(rb.plot.against_knn, lm),
    "against_predictors": on(rb.plot.against_predictors, MODELS["knn"]),
    "class_regions": on(rb.plot.class_regions, MODELS["lda"]),
    "coefficient_path": on(rb.plot.coefficient_path, lasso),
    "comparison": on(rb.plot.comparison, MODELS["compare"]),
    "effect": lambda data, **more: rb.plot.effect(
        lm(data), data.columns[1], data.columns[4], **more
    ),
    "importance": on(rb.plot.importance, lm),
    "qq": on(rb.plot.qq, lm),
    "divergences": on(rb.plot.divergences, call(rb.lm, Y)),
    "influence": on(rb.plot.influence, lm),
    "intervals": on(rb.plot.intervals, lambda data: lm(data).conf_int()),
    "mallows_cp": on(rb.plot.mallows_cp, lasso),
    "near_boundary": on(rb.plot.near_boundary, logit),
    "network": on(rb.plot.network, MODELS["network"]),
    "parallel_coordinates": lambda data, **more: rb.plot.parallel_coordinates(
        data.iloc[:, [0, 1, 2, 4]], 2, k=5, by=data.columns[4], **more
    ),
    "partial_residuals": on(rb.plot.partial_residuals, call(rb.lm, Y)),
    "partition": on(rb.plot.partition, tree),
    "penalty_errors": on(rb.plot.penalty_errors, lambda data: lasso(data).cross_validate()),
    "quantile_lines": call(rb.plot.quantile_lines, ONE),
    "residuals": on(rb.plot.residuals, lm),
    "roc": on(rb.plot.roc, logit),
    "scree": on(rb.plot.scree, MODELS["pca"]),
    "tree": on(rb.plot.tree, call(rb.tree, "{b} ~ {x} + {c}", min_split=10)),
}
EXPLORERS = {
    "against_knn": on(rb.explore.against_knn, lm),
    "chunks": call(rb.explore.chunks, Y),
    "class_regions": call(rb.explore.class_regions, C, max_k=9),
    "components": call(rb.explore.components, MIXED),
    "constraint": call(rb.explore.constraint, Y),
    "forest": call(rb.explore.forest, C, max_trees=5),
    "gauss_newton": call(rb.explore.gauss_newton, **CURVE),
    "influence": on(rb.explore.influence, lm),
    "joint_coverage": on(rb.explore.joint_coverage, lm),
    "knn": call(rb.explore.knn, C),
    "lasso": call(rb.explore.lasso, MIXED),
    "local_linear": call(rb.explore.local_linear, ONE),
    "noise": call(rb.explore.noise, Y),
    "parallel_coordinates": on(rb.explore.parallel_coordinates, numbers),
    "polynomial": call(rb.explore.polynomial, ONE),
    "quantile": call(rb.explore.quantile, ONE),
    "ridge": call(rb.explore.ridge, MIXED),
    "stepwise": on(rb.explore.stepwise, MODELS["step_aic"]),
    "svm": call(rb.explore.svm, B),
    "threshold": on(rb.explore.threshold, logit),
    "tree": call(rb.explore.tree, C),
}
EVERYTHING = (
    MODELS
    | {f"plot.{name}": run for name, run in PLOTS.items()}
    | {f"explore.{name}": run for name, run in EXPLORERS.items()}
)
everything = pytest.mark.parametrize("name", EVERYTHING)


@pytest.fixture(autouse=True)
def figures_without_pyplot(monkeypatch):
    def subplots(*shape, figsize=None, layout=None, **options):
        figure = Figure(figsize, layout=layout)
        return figure, figure.subplots(*shape, **options)

    monkeypatch.setattr("matplotlib.pyplot.subplots", subplots)


def shown(name, data):
    """Return the plain text, the HTML and the drawn text of a call, at both ends of any slider."""
    result = EVERYTHING[name](data)
    if name in MODELS:
        return SimpleNamespace(text=repr(result), html=result._repr_html_(), drawn=[])
    text = html = ""
    if name.startswith("plot."):
        figure = np.ravel(result)[0].get_figure(root=True)
        figure.draw_without_rendering()
    else:
        figure = result._canvas.figure
        for setting, control in result.controls.items():
            for end in (0, -1):
                result.set(**{setting: positions(control)[end]})
                text, html = text + repr(result), html + result.widget.children[-1].value
    drawn = [artist.get_text() for artist in figure.findobj(Text)]
    return SimpleNamespace(text=text + "\n".join(drawn), html=html, drawn=drawn)


def test_every_function_that_takes_a_formula_is_listed():
    for prefix, module in (("", rb), ("plot.", rb.plot), ("explore.", rb.explore)):
        for name in module.__all__:
            function = getattr(module, name)
            if inspect.isfunction(function) and "formula" in inspect.signature(function).parameters:
                assert prefix + name in EVERYTHING


@everything
@pytest.mark.parametrize(
    ("cell", "cure"), [(".", "na_values"), ("1,5", "decimal="), ("inf", "infinite")]
)
def test_a_damaged_column_is_named(name, cell, cure):
    damaged = TABLE.astype({"x": object})
    damaged.loc[3, "x"] = cell
    with pytest.raises(ValueError, match=f"'x'.*{cure}"):
        EVERYTHING[name](pd.read_csv(io.StringIO(damaged.to_csv(index=False))))


@everything
def test_names_and_levels_stay_text(name):
    spell = r"<script>$\{}$`exit()".format
    data = TABLE.rename(columns=spell)
    data.iloc[:, 3:] = data.iloc[:, 3:].map(spell)
    seen = shown(name, data.set_axis([spell(n) for n in data.index]))
    assert "<script" not in seen.html
    assert [text for text in seen.drawn if "script" in text and cbook.is_math_text(text)] == []


@pytest.mark.parametrize("name", [name for name in EVERYTHING if not name.startswith("plot.")])
def test_arrow_dtypes_and_empty_rows_change_only_the_count(name):
    padded = TABLE.reindex([-1, *TABLE.index, -2]).convert_dtypes(dtype_backend="pyarrow")
    text = shown(name, padded.set_axis([7] * len(padded))).text
    assert "(2 more left out for missing values)" in text
    if name in MODELS:
        assert re.sub(r" \(2 more left out.*?\)", "", text) == shown(name, TABLE).text


AWKWARD = {
    "a constant predictor": TABLE.assign(x=5.0),
    "a constant response": TABLE.assign(y=0.1, b="no", c="few"),
    "a copied predictor": TABLE.assign(z=TABLE.x),
    "a class of one row": TABLE.assign(b=["yes"] + ["no"] * 89, c=["odd", *TABLE.c[1:]]),
    "three rows": TABLE.iloc[[0, 1, 12]],
    "a perfect fit": TABLE.assign(y=2 * TABLE.x, b=np.where(TABLE.x > 120, "yes", "no")),
}


@everything
@pytest.mark.parametrize("case", AWKWARD)
def test_a_degenerate_table_gives_a_result_or_our_own_error(name, case):
    try:
        assert shown(name, AWKWARD[case]).text
    except ValueError as error:
        assert traceback.extract_tb(error.__traceback__)[-1].line.startswith("raise")
        assert (
            "regbook" in list(traceback.walk_tb(error.__traceback__))[-1][0].f_globals["__name__"]
        )
        assert str(error).endswith((".", "?"))


FITS = ["all_vs_all", "big_lm", "boost", "ctree", "glm", "knn", "lda", "lm", "mixed", "multinomial"]
FITS += ["nls", "one_vs_all", "quantile_regression", "tree", "two_stage"]


@pytest.mark.parametrize("name", FITS)
@settings(max_examples=5)
@given(order=st.permutations(range(len(TABLE))), power=st.integers(-6, 6))
def test_row_order_and_units_change_no_prediction(name, order, power):
    changed = TABLE.assign(x=TABLE.x * 10.0**power)
    found = MODELS[name](changed.loc[order]).predict(changed[changed.columns[::-1]])
    pd.testing.assert_series_equal(found, MODELS[name](TABLE).predict(TABLE), rtol=1e-6)


@pytest.mark.parametrize("name", [*FITS, "chunk_average", "network"])
def test_predict_keeps_a_row_for_each_row(name):
    new = TABLE.head(3).assign(x=[100, None, 120]).set_axis(["a", "a", "b"])
    predicted = MODELS[name](TABLE).predict(new)
    assert predicted.index.tolist() == ["a", "a", "b"]
    assert predicted.isna().tolist() == [False, True, False]


@pytest.mark.parametrize("name", ["all_vs_all", "knn", "lda", "multinomial", "one_vs_all", "tree"])
def test_predicted_classes_compare_with_an_ordered_response(name):
    data = TABLE.assign(c=pd.qcut(TABLE.y, 3))
    assert (getattr(rb, name)("c ~ x + z", data).fittedvalues == data.c).mean() > 1 / 3


TIED = TABLE.assign(x=(TABLE.x / 15).round(), z=(2 * TABLE.z).round())


@pytest.mark.parametrize(
    "name", [*(f"explore.{name}" for name in EXPLORERS), "choose_k", "choose_cp"]
)
def test_sorting_tied_rows_changes_no_number(name):
    def numbers(data):
        return sorted(re.findall(r"-?\d+\.?\d*", shown(name, data).text))

    assert numbers(TIED.sort_values("y")) == numbers(TIED)


@pytest.mark.parametrize("smoother", ["mean", "median", "variance", "linear", np.max])
@settings(max_examples=5)
@given(order=st.permutations(range(len(TABLE))), k=st.integers(2, 30), leave_one_out=st.booleans())
def test_tied_neighbours_ignore_the_order_of_rows(smoother, order, k, leave_one_out):
    options = {"k": k, "smoother": smoother, "leave_one_out": leave_one_out}
    shuffled = TIED.loc[order].reset_index(drop=True)
    one, other = (rb.knn("y ~ x + z", data, **options) for data in (TIED, shuffled))
    np.testing.assert_allclose(other.fittedvalues, one.fittedvalues[order], rtol=1e-9)
    for via_nearest in (False, True):
        found = [fit.predict(TABLE, via_nearest=via_nearest) for fit in (one, other)]
        np.testing.assert_allclose(*found, rtol=1e-9, atol=1e-9)


@given(order=st.permutations(range(len(TABLE))), m=st.sampled_from([-9, 7]), distinct=st.booleans())
def test_the_same_rows_are_named_in_any_order(order, m, distinct):
    tables = TIED, TIED.loc[order]
    one, other = (rb.typical_rows(data[["x", "z"]], m, 4, distinct=distinct) for data in tables)
    assert one.equals(other)
    one, other = (rb.knn("y ~ x + z", data, k=6).neighbours() for data in tables)
    pd.testing.assert_frame_equal(one, other.sort_index())
