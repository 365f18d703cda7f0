"""A call of each public function, on data from the book, for the survey of how its cost grows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib import cbook, image
from sklearn.linear_model import Ridge

import regbook as rb

# These take no table, or one of fixed size.
UNSIZED = {
    "check",
    "check_answer",
    "datasets",
    "hand_in",
    "joint_multiplier",
    "load",
    "plot.use_style",
    "require",
}
UNSIZED |= {f"explore.{n}" for n in ("panels", "whole", "real", "logarithmic", "stepped", "choice")}


@dataclass(frozen=True)
class Call:
    """`arguments` makes what the function takes from the rows of `data`, and is not timed."""

    data: str | None = None
    arguments: Callable = lambda _: ()
    options: dict | None = None


def formula(text, data, **options):
    """A call that takes a formula and a table."""
    return Call(data, lambda rows: (text, rows), options)


def table(data, columns, **options):
    """A call that takes some columns of a table."""
    return Call(data, lambda rows: (rows[columns],), options)


def after(name, then=lambda result: result, **options):
    """A call that takes the result of another."""
    return Call(CALLS[name].data, lambda rows: (then(prepared(name, rows)()),), options)


def prepared(name, rows):
    """The named call, on these rows, ready to be made."""
    folder, _, function = name.rpartition(".")
    call, module = CALLS[name], getattr(rb, folder) if folder else rb
    return partial(getattr(module, function), *call.arguments(rows), **call.options or {})


def _forward_search(pima):
    scope = "~ " + " + ".join(pima.columns.drop("Diab"))
    return (rb.step_aic(rb.glm("Diab ~ 1", pima), direction="forward", scope=scope),)


def _photograph(_):
    return (image.imread(cbook.get_sample_data("grace_hopper.jpg")).mean(axis=2)[::2, ::2],)


WEIGHT, YEN, DIABETES = "Weight ~ Height + Age", "Yen ~ .", "factor(Diab) ~ Gluc + BMI"
MONEY = ["Canada", "Mark", "Franc", "Pound", "Yen"]
CURVE = {"b1": 10, "b2": 40}
CALLS = {
    "all_vs_all": formula("V7 ~ .", "vertebrae"),
    "big_lm": formula(WEIGHT + " + PosCategory", "baseball"),
    "boost": formula(WEIGHT, "baseball"),
    "choose_cp": formula("V7 ~ .", "vertebrae"),
    "choose_k": formula(WEIGHT, "baseball"),
    "chunk_average": formula(WEIGHT, "baseball"),
    "compare": Call("baseball", lambda rows: ({"lm": rb.lm, "knn": rb.knn}, WEIGHT, rows)),
    "fit": Call("baseball", lambda rows: (Ridge(), WEIGHT + " + PosCategory", rows)),
    "confusion": Call("pima", lambda rows: (rows.Diab, (rows.Gluc > 140).astype(int))),
    "cross_validate": Call("baseball", lambda rows: (rb.lm, WEIGHT, rows)),
    "ctree": formula("V7 ~ .", "vertebrae"),
    "elastic_net": formula(YEN, "currency", l1_ratio=0.5),
    "glm": formula("Diab ~ .", "pima"),
    "holdout": Call("baseball", lambda rows: (rb.knn, WEIGHT, rows)),
    "knn": formula(WEIGHT, "baseball"),
    "lasso_path": formula(YEN, "currency"),
    "lda": formula("V7 ~ V4 + V6", "vertebrae", leave_one_out=True),
    "lm": formula(YEN, "currency"),
    "mixed": formula(WEIGHT + " + (1 | Team)", "baseball"),
    "multinomial": formula("V7 ~ .", "vertebrae"),
    "network": formula("V7 ~ .", "vertebrae"),
    "nls": formula("v ~ b1 * S / (S + b2 * (1 + I / b3))", "enzyme", start=CURVE | {"b3": 1}),
    "one_vs_all": formula("V7 ~ .", "vertebrae"),
    "own_rows": table("currency", MONEY, student="ab123"),
    "pca": table("currency", MONEY),
    "quantile_regression": formula(YEN, "currency"),
    "ridge_trace": formula(YEN, "currency"),
    "split": table("currency", MONEY),
    "tree": formula("V7 ~ V4 + V5", "vertebrae"),
    "two_stage": formula("lwage ~ educ + exper | nearc4 + exper", "schooling"),
    "typical_rows": table("currency", MONEY, m=10),
    "simulate.coverage": Call(options={"q": [0, 2], "reps": 10_000}),
    "simulate.james_stein": Call(options={"means": np.ones(10)}),
    "simulate.nonlinear_z": Call(),
    "simulate.r_squared": Call(options={"n": 25, "p": 8}),
}
CALLS |= {
    "average_prediction": Call("pima", lambda rows: (prepared("glm", rows)(), rows)),
    "anova": after("glm"),
    "coefficients": after("glm", ratios=True),
    "divergences": after("lm"),
    "importance": after("lm"),
    "robust": after("lm", lags=5),
    "influence": after("lm"),
    "linear_combination": after("lm", weights={"Mark": 1, "Franc": -1}),
    "partial_residuals": after("lm"),
    "robust_cov": after("glm"),
    "roc": after("glm"),
    "simultaneous_intervals": after("lm"),
    "step_aic": after("glm"),
    "vif": after("lm"),
}
CALLS |= {
    "plot.against_knn": after("lm"),
    "plot.against_predictors": after("knn"),
    "plot.class_regions": after("lda"),
    "plot.coefficient_path": after("lasso_path"),
    "plot.comparison": after("compare"),
    "plot.effect": after("lm", predictor="Mark"),
    "plot.importance": after("importance"),
    "plot.qq": after("lm"),
    "plot.divergences": after("lm"),
    "plot.influence": after("lm"),
    "plot.intervals": after("lm", lambda fit: fit.conf_int()),
    "plot.mallows_cp": after("lasso_path"),
    "plot.near_boundary": Call("pima", lambda rows: (rb.glm("Diab ~ Gluc + BMI", rows),)),
    "plot.network": after("network"),
    "plot.parallel_coordinates": table("currency", MONEY, m=10),
    "plot.partial_residuals": after("lm"),
    "plot.partition": after("tree"),
    "plot.penalty_errors": after("lasso_path", lambda path: path.cross_validate()),
    "plot.quantile_lines": formula("Weight ~ Height", "baseball"),
    "plot.residuals": after("lm"),
    "plot.roc": after("glm"),
    "plot.scree": after("pca"),
    "plot.tree": after("tree"),
    "explore.against_knn": after("lm"),
    "explore.bivariate_normal": Call(),
    "explore.chunks": formula(WEIGHT, "baseball"),
    "explore.class_regions": formula("V7 ~ V4 + V6", "vertebrae"),
    "explore.components": formula(YEN, "currency"),
    "explore.constraint": formula("brozek ~ abdomen + weight", "bodyfat"),
    "explore.coverage": Call(),
    "explore.forest": formula(DIABETES, "pima"),
    "explore.gauss_newton": formula("v ~ b1 * S / (S + b2)", "enzyme", start=CURVE),
    "explore.influence": after("lm"),
    "explore.joint_coverage": after("lm"),
    "explore.knn": formula("siri ~ abdomen", "bodyfat"),
    "explore.lasso": formula(YEN, "currency"),
    "explore.local_linear": formula("siri ~ abdomen", "bodyfat"),
    "explore.nmf": Call(arguments=_photograph),
    "explore.noise": formula(YEN, "currency"),
    "explore.omitted_predictor": Call(),
    "explore.parallel_coordinates": table("currency", MONEY),
    "explore.polynomial": formula("CTR ~ College_Grad", "click_through"),
    "explore.quantile": formula("Weight ~ Height", "baseball"),
    "explore.r_squared": Call(),
    "explore.ridge": formula(YEN, "currency"),
    "explore.stepwise": Call("pima", _forward_search),
    "explore.svm": formula(DIABETES, "pima"),
    "explore.threshold": after("glm"),
    "explore.tree": formula("V7 ~ V4 + V5", "vertebrae"),
}

# Requests, of a million rows, that must be refused rather than attempted.
HUGE = 500_000
REFUSALS = {
    "knn": lambda rows: rb.knn(YEN, rows, HUGE),
    "choose_k": lambda rows: rb.choose_k(YEN, rows, HUGE),
    "typical_rows": lambda rows: rb.typical_rows(rows, 10, HUGE),
    "explore.knn": lambda rows: rb.explore.knn("Yen ~ Mark", rows, max_k=HUGE),
    "explore.against_knn": lambda rows: rb.explore.against_knn(rb.lm(YEN, rows), max_k=HUGE),
    "explore.parallel_coordinates": lambda rows: rb.explore.parallel_coordinates(rows, max_k=HUGE),
}
