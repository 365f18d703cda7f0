"""Tables that are hard for their size, and the calls that are timed on them.

Each has a number `y`, a yes or no `high`, a class `band` and a group `g`, beside its predictors.
"""

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from tables import interactions, resampled

import regbook as rb

ROWS = 2000
RIGHT = "~ . - y - high - band - g"
NUMBER, BINARY, CLASSES = (f"{name} {RIGHT}" for name in ("y", "high", "band"))


def _finished(table):
    table = table.reset_index(drop=True).rename(columns={table.columns.drop("y")[0]: "first"})
    bands = pd.qcut(table.y.rank(method="first"), 3, ["low", "middle", "top"])
    return table.assign(high=table.y > table.y.median(), band=bands, g=table.index % 40 + 100)


def _flights(times, columns):
    flights = rb.load("flights")[["ArrDelay", *columns]].dropna()
    return flights.sample(ROWS * times, random_state=0).rename(columns={"ArrDelay": "y"})


def wide(times):
    """90 columns and products of columns, many of them dummies."""
    return _finished(
        interactions().iloc[:, ::-3].sample(ROWS * times, replace=True, random_state=0)
    )


def collinear(times):
    """Three powers each of four exchange rates, and a column that is a sum of two others."""
    rates = resampled("currency", ROWS * times)
    x = rates.drop(columns="Yen")
    powers = pd.concat([(x**power).add_suffix(str(power)) for power in (1, 2, 3)], axis=1)
    return _finished(powers.assign(both=x.Mark + x.Franc, y=rates.Yen))


def many_levels(times):
    """Over a hundred airports, some of them rare."""
    return _finished(_flights(times, ["TaxiOut", "Dest"]))


def many_ties(times):
    """Whole minutes, days and months."""
    return _finished(_flights(times, ["TaxiIn", "DayOfWeek", "Month"]))


def sorted_by_response(times):
    """Flights in order of their delay."""
    return _finished(_flights(times, ["DepDelay", "Distance", "TaxiOut"]).sort_values("y"))


SHAPES = {
    shape.__name__.replace("_", " "): shape
    for shape in (wide, collinear, many_levels, many_ties, sorted_by_response)
}


def _on_lm(function, *more, **options):
    return lambda table: function(rb.lm(NUMBER, table), *more, **options)


def _logit(table):
    return rb.glm(BINARY, table, allow_separation=True)


AWKWARD_CALLS = {
    f"awkward.{name}": call
    for name, call in {
        "lm": lambda table: rb.lm(NUMBER, table).predict(table, interval="prediction"),
        "library": lambda table: rb.lm(NUMBER, table).library.params,
        "glm": _logit,
        "multinomial": lambda table: rb.multinomial(CLASSES, table),
        "one_vs_all": lambda table: rb.one_vs_all(CLASSES, table),
        "lda": lambda table: rb.lda(CLASSES, table),
        "mixed": lambda table: rb.mixed(f"{NUMBER} + (1 | g)", table),
        "quantile_regression": lambda table: rb.quantile_regression(NUMBER, table),
        "ridge_trace": lambda table: rb.ridge_trace(NUMBER, table).cross_validate(),
        "lasso_path": lambda table: rb.lasso_path(NUMBER, table).cross_validate(),
        "elastic_net": lambda table: rb.elastic_net(NUMBER, table, l1_ratio=0.5).cross_validate(),
        "elastic_logit": lambda table: rb.elastic_net(BINARY, table, family="binomial"),
        "knn": lambda table: rb.knn(NUMBER, table),
        "choose_k": lambda table: rb.choose_k(NUMBER, table),
        "choose_cp": lambda table: rb.choose_cp(NUMBER, table),
        "ctree": lambda table: rb.ctree(NUMBER, table),
        "big_lm": lambda table: rb.big_lm(NUMBER, table),
        "fit": lambda table: rb.fit(HistGradientBoostingRegressor(max_iter=20), NUMBER, table),
        "cross_validate": lambda table: rb.cross_validate(rb.lm, NUMBER, table, groups="g"),
        "compare": lambda table: rb.compare({"lm": rb.lm, "knn": rb.knn}, NUMBER, table),
        "anova": _on_lm(rb.anova),
        "anova_of_glm": lambda table: rb.anova(_logit(table)),
        "step_aic": _on_lm(rb.step_aic),
        "importance": _on_lm(rb.importance),
        "robust": _on_lm(rb.robust, cluster="g"),
        "coefficients": _on_lm(rb.coefficients),
        "influence": _on_lm(rb.influence),
        "plot.effect": _on_lm(rb.plot.effect, "first"),
        "plot.qq": _on_lm(rb.plot.qq),
        "plot.residuals": _on_lm(rb.plot.residuals),
        "explore.lasso": lambda table: rb.explore.lasso(NUMBER, table),
        "explore.threshold": lambda table: rb.explore.threshold(_logit(table)),
    }.items()
}
