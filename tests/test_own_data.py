"""Every model, plot and explorer treats a reader's table alike."""

import inspect
import io
import re
from functools import partial
from itertools import product
from math import comb
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import cbook
from matplotlib.figure import Figure
from matplotlib.text import Text
from scipy.special import expit
from sklearn.linear_model import Lasso, LinearRegression, QuantileRegressor, Ridge
from sklearn.metrics import mean_pinball_loss
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import regbook as rb
from regbook.explore.engine.controls import positions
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
        return function(formula.format(**names), data, **options | more)

    return run


def on(function, make, **options):
    """Make a call that passes on what another returns."""
    return lambda data, **more: function(make(data), **options | more)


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
    "compare": call(partial(rb.compare, {"a": rb.lm, "b": rb.knn}), Y, folds=3),
    "cross_validate": call(partial(rb.cross_validate, rb.lm), Y, folds=3),
    "ctree": call(rb.ctree, B),
    "elastic_net": call(rb.elastic_net, MIXED, lambdas=[1, 0.1]),
    "fit": call(partial(rb.fit, LinearRegression()), MIXED),
    "glm": logit,
    "holdout": call(partial(rb.holdout, rb.lm), Y),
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
        assert (
            re.sub(
                r" \(2 more left out.*?\)\. Missing: .*?(?=na_values|\n|$)(na_values=\[\"\"\])?",
                "",
                text,
            )
            == shown(name, TABLE).text
        )


AWKWARD = {
    "a constant predictor": TABLE.assign(x=5.0),
    "a constant response": TABLE.assign(y=0.1),
    "one class": TABLE.assign(b="no"),
    "a copied predictor": TABLE.assign(z=TABLE.x),
    "a class of one row": TABLE.assign(b=["yes"] + ["no"] * 89, c=["odd", *TABLE.c[1:]]),
    "three rows": TABLE.iloc[[0, 1, 12]],
    "a perfect fit": TABLE.assign(y=2 * TABLE.x, b=np.where(TABLE.x > 120, "yes", "no")),
}
LOGITS = "glm plot.near_boundary plot.roc explore.threshold"
# For each table, the calls that have no answer, under the cause that their error must name.
REFUSED = {
    "a constant predictor": {
        "'x' is 5 in every row": "choose_k knn plot.against_predictors explore.components",
        "'q' has no effect": "nls explore.gauss_newton",
        "reproduce every predictor": "two_stage",
        "'x' is the same in every row": "plot.class_regions explore.class_regions explore.quantile",
        "columns that vary": "plot.partition explore.svm",
        "neither constant": "explore.constraint",
        "over which 'x' varies": "explore.local_linear",
        "4 distinct values": "explore.polynomial",
    },
    "a constant response": {
        "response that varies": "explore.constraint explore.components",
        "'y' is the same in every row": "explore.against_knn",
        "No predictor is correlated": "explore.lasso",
        "does not vary": "mixed",
        "Cp needs the residual variance": "plot.mallows_cp",
    },
    "one class": {
        "'no' in every complete row": f"{LOGITS} ctree network two_stage plot.network plot.tree"
        " explore.svm",
    },
    "a copied predictor": {
        "'z' was constant or followed": "plot.class_regions plot.near_boundary plot.effect"
        " explore.class_regions",
        "neither constant": "explore.constraint",
    },
    "a class of one row": {
        "Where c is 'odd'": "plot.parallel_coordinates",
        "'odd' has one row": "explore.class_regions",
        "need 5 each": "explore.svm",
    },
    "three rows": {
        "4 coefficients, and the data only 3": "big_lm lm step_aic plot.against_knn plot.effect"
        " plot.importance plot.qq plot.influence plot.intervals plot.residuals explore.against_knn"
        " explore.influence explore.joint_coverage explore.stepwise",
        "3 coefficients, and the data only [12]": "chunk_average compare cross_validate holdout"
        " plot.comparison explore.chunks",
        "Choose a smaller": "choose_k knn plot.against_predictors plot.parallel_coordinates",
        "Separation": LOGITS,
        "needs at least 4 rows": "lda plot.class_regions",
        "has only one row|has one row": "plot.divergences explore.class_regions",
        "Cp needs the residual variance": "plot.mallows_cp",
        "from 2 to 3": "plot.penalty_errors explore.tree",
        "under two usable components": "explore.components",
        "10 rows|5 rows|4 distinct|5 each": "explore.forest explore.local_linear explore.polynomial"
        " explore.svm",
    },
    "a perfect fit": {
        "Separation": LOGITS,
        "does not vary": "mixed",
        "Cp needs the residual variance": "plot.mallows_cp",
    },
}


def cause_of_refusal(name, case):
    return next((cause for cause, names in REFUSED[case].items() if name in names.split()), None)


@pytest.mark.parametrize(
    ("name", "case"), [pair for pair in product(EVERYTHING, AWKWARD) if cause_of_refusal(*pair)]
)
def test_a_degenerate_table_with_no_answer_is_refused_for_its_cause(name, case):
    with pytest.raises(ValueError, match=cause_of_refusal(name, case)):
        shown(name, AWKWARD[case])


def answered(names):
    pairs = [pair for pair in product(names, AWKWARD) if not cause_of_refusal(*pair)]
    return pytest.mark.parametrize(("name", "case"), pairs)


@answered([name for name in EVERYTHING if name not in MODELS])
def test_a_picture_of_a_degenerate_table_shows_no_undefined_number(name, case):
    text = shown(name, AWKWARD[case]).text
    assert re.search(r"\d", text) and not re.search(r"(?i)\b(nan|inf)\b", text)


def columns(data, names="xz"):
    return pd.get_dummies(data[list(names)], drop_first=True, dtype=float).to_numpy()


def line(data, names="xz", train=None):
    train = np.arange(len(data)) if train is None else train
    x = np.column_stack([np.ones(len(data)), columns(data, names)])
    return x @ np.linalg.lstsq(x[train], data.y.iloc[train], rcond=1e-10)[0]


def scaled(estimator, data, response, names="xz"):
    return make_pipeline(StandardScaler(), estimator).fit(columns(data, names), data[response])


def least_squares(names):
    return lambda fit, data: (fit.fittedvalues, line(data, names))


def class_totals(fit, data):
    """At the maximum of a logit's likelihood, each class has as many fitted rows as real ones."""
    return fit.predict_proba().sum(), fit.counts


def leaf_means(fit, data):
    shares = pd.get_dummies(fit.design.y, dtype=float).groupby(fit.apply()).transform("mean")
    return fit.predict_proba(), shares


def held_out(found, data):
    rows = np.arange(len(data))
    fold = found.fold.reindex(data.index).to_numpy()
    lines = {n: line(data, train=rows[fold != n]) for n in found.fold.unique()}
    return found.predicted, [lines[n][row] for row, n in found.fold.items()]


def penalised(estimator, penalty):
    def check(path, data):
        fit = scaled(estimator(data), data, "y", "xzc")
        return path.at(penalty).fittedvalues, fit.predict(columns(data, "xzc"))

    return check


def check_loss(fit, data):
    best = QuantileRegressor(quantile=0.43, alpha=0).fit(columns(data), data.y)
    return fit.loss, len(data) * mean_pinball_loss(data.y, best.predict(columns(data)), alpha=0.43)


def loo_error(choice, data):
    nearest = KNeighborsRegressor(3).fit(StandardScaler().fit_transform(columns(data)), data.y)
    return choice.errors[3], np.mean(
        (data.y.to_numpy()[nearest.kneighbors()[1]].mean(1) - data.y) ** 2
    )


# From a result and its table: something that it gives, and the same by another route.
RIGHT_VALUES = {
    **dict.fromkeys(["lm", "big_lm", "fit"], least_squares("xzc")),
    **dict.fromkeys(["glm", "multinomial"], class_totals),
    **dict.fromkeys(["tree", "ctree"], leaf_means),
    **dict.fromkeys(["cross_validate", "holdout"], held_out),
    "all_vs_all": lambda fit, data: (fit.votes().sum(axis=1), comb(data.c.nunique(), 2)),
    "boost": lambda fit, data: (fit.errors[0], abs(data.y - line(data)).sum()),
    "choose_cp": lambda cp, data: (cp.errors["training error"].iloc[0], data.y.var(ddof=0)),
    "choose_k": loo_error,
    "chunk_average": lambda fit, data: (
        fit.fittedvalues,
        np.mean([line(data, train=part.design.index) for part in fit.fits], axis=0),
    ),
    "compare": lambda contest, data: held_out(contest.validations["a"], data),
    "elastic_net": penalised(lambda data: Lasso(0.1, tol=1e-12, max_iter=10**6), 0.1),
    "knn": lambda fit, data: (
        fit.fittedvalues,
        scaled(KNeighborsRegressor(5), data, "y").predict(columns(data)),
    ),
    "lasso_path": penalised(lambda data: Lasso(1 / len(data) ** 0.5, tol=1e-12, max_iter=10**6), 1),
    "lda": lambda fit, data: (fit.means, data.groupby("c")[["x", "z"]].mean()),
    "mixed": lambda fit, data: (fit.resid.sum(), 0),
    "network": lambda fit, data: (fit.predict_proba().sum(axis=1), 1),
    "nls": least_squares("x"),
    "one_vs_all": lambda fit, data: (
        expit(fit.design.x @ fit.params.fillna(0)).sum(),
        fit.counts,
    ),
    "pca": lambda pca, data: (pca.sdev**2, np.linalg.eigvalsh(numbers(data).cov())[::-1]),
    "quantile_regression": check_loss,
    "ridge_trace": penalised(lambda data: Ridge(0.5 * len(data) ** 2 / (len(data) - 1)), 0.5),
    "step_aic": lambda search, data: (
        search.fit.fittedvalues,
        line(data, search.fit.design.term_columns)
        if search.fit.design.term_columns
        else data.y.mean(),
    ),
    "two_stage": lambda fit, data: (
        fit.params["x"],
        np.divide(*data.groupby("b")[["y", "x"]].mean().diff().iloc[1]),
    ),
}


@answered(MODELS)
def test_a_degenerate_table_with_an_answer_gets_the_right_one(name, case):
    result = MODELS[name](AWKWARD[case])
    np.testing.assert_allclose(*RIGHT_VALUES[name](result, AWKWARD[case]), rtol=1e-5, atol=1e-5)
    assert "rows" in repr(result)


@everything
def test_an_unknown_option_is_refused(name):
    with pytest.raises((TypeError, AttributeError), match="nonsense"):
        EVERYTHING[name](TABLE, nonsense=1)


OTHER_VALUES = {
    "priors": [90, 9, 1],
    "weights": "x",
    "groups": TABLE.index // 2,
    "seed": 1,
    "smoother": "median",
    "family": "quasibinomial",
    "link": "probit",
    "train": 0.5,
    "l1_ratio": 0.5,
    "decay": 0.5,
    "min_leaf": 30,
    "min_split": 89,
    "max_depth": 0,
    "max_steps": 1,
    "rounds": 2,
    "cp": 0.2,
    "min_cp": 0.2,
    "alpha": 1e-9,
    "model": rb.quantile_regression,
    "lambdas": [2.0],
    "direction": "forward",
    "scope": "~ b",
    "keep": "c",
    "k": 9,
    "client": "nowhere",
    "read_csv": {"sep": ";"},
}
NO_EFFECT_ON_THIS_TABLE = {("glm", "allow_separation"), ("fit", "seed")}
OPTIONS = [
    (
        name,
        option,
        not given.default if isinstance(given.default, bool) else OTHER_VALUES.get(option),
    )
    for name in MODELS
    for option, given in inspect.signature(getattr(rb, name)).parameters.items()
    if given.default is not given.empty and (name, option) not in NO_EFFECT_ON_THIS_TABLE
]


@pytest.mark.parametrize(("name", "option", "value"), [o for o in OPTIONS if o[2] is not None])
def test_each_option_of_a_model_is_used_or_refused(name, option, value):
    def outcome(**given):
        try:
            result = MODELS[name](TABLE, **given)
        except (TypeError, ValueError) as error:
            assert given and "keyword argument" not in str(error)
            return str(error)
        is_classifier = getattr(result, "classes", None) is not None
        detail = result.predict_proba() if is_classifier else getattr(result, "fittedvalues", None)
        return repr(result), repr(detail)

    assert outcome(**{option: value}) != outcome()


def test_an_estimator_refuses_a_formula_without_an_intercept():
    with pytest.raises(ValueError, match="fit_intercept=False"):
        rb.fit(LinearRegression(), "y ~ x - 1", TABLE)


FITS = ["all_vs_all", "big_lm", "boost", "ctree", "glm", "knn", "lda", "lm", "mixed", "multinomial"]
FITS += ["nls", "one_vs_all", "quantile_regression", "tree", "two_stage"]


@pytest.mark.parametrize("name", FITS)
@settings(max_examples=5)
@given(order=st.permutations(range(len(TABLE))), power=st.integers(-6, 6))
def test_row_order_and_units_change_no_prediction(name, order, power):
    changed = TABLE.assign(x=TABLE.x * 10.0**power)
    found = MODELS[name](changed.loc[order]).predict(changed[changed.columns[::-1]])
    pd.testing.assert_series_equal(found, MODELS[name](TABLE).predict(TABLE), rtol=1e-6)


@pytest.mark.parametrize("name", [*FITS, "chunk_average", "network", "fit"])
@pytest.mark.parametrize("option", [{"nonsense": 1}, {"alpha": 0.2}, {"weights": 2}])
def test_no_method_of_a_fit_ignores_an_option(name, option):
    fit = MODELS[name](TABLE)
    for method in ("predict", "predict_proba", "classify", "refit"):
        with pytest.raises((TypeError, ValueError, AttributeError)):
            getattr(fit, method)(TABLE, **option)


def test_no_interval_leaves_the_shortcut_through_the_nearest_row():
    fit, new = MODELS["knn"](TABLE), TABLE.assign(x=TABLE.x + 3)
    shortcut = fit.predict(new, via_nearest=True, interval=None)
    assert shortcut.isin(fit.fittedvalues).all() and not shortcut.equals(fit.predict(new))


def test_parallel_coordinates_count_the_lines_that_they_draw():
    ax = rb.plot.parallel_coordinates(TABLE[["y", "x"]].assign(c=TABLE.c[30:]), by="c")
    assert sum(len(lines.get_segments()) for lines in ax.collections) == 60
    assert ax.get_title().startswith("All 60 rows (30 more")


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
