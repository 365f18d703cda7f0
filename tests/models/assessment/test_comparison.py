"""Estimators, splitters and comparisons, against scikit-learn used directly."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from sklearn import model_selection as ms
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import regbook as rb

PEOPLE = rb.load("lalonde").assign(
    job=lambda d: pd.Categorical(np.where(d.re78 > 0, "paid", "unpaid"), ["unpaid", "paid"])
)
X = pd.get_dummies(PEOPLE[["age", "re75", "race"]], drop_first=True, dtype=float)
WAGE, JOB = "re78 ~ age + re75 + race", "job ~ age + re75 + race"
HOLED = PEOPLE.assign(educ=PEOPLE.educ.where(PEOPLE.index % 9 > 0))
SVM = make_pipeline(StandardScaler(), SVC(class_weight={"unpaid": 3}))


def test_an_estimator_takes_a_table_as_lm_does():
    estimator, formula = make_pipeline(StandardScaler(), LinearRegression()), WAGE + " + educ"
    fit, line = (
        rb.fit(estimator, formula, HOLED, weights="age"),
        rb.lm(formula, HOLED, weights="age"),
    )
    for same in fit, fit.refit(HOLED), pickle.loads(pickle.dumps(fit)):
        assert_allclose(same.predict(HOLED), line.predict(HOLED))
    assert fit.dropped == 69 and hasattr(fit.library[-1], "coef_") != hasattr(
        estimator[-1], "coef_"
    )
    assert fit.predict(HOLED[:1]).isna().all()


def test_a_forest_repeats_and_keeps_the_classes_in_their_order():
    fit = rb.fit(RandomForestClassifier(10), JOB, PEOPLE)
    theirs = RandomForestClassifier(10, random_state=0).fit(X, PEOPLE.job.astype(str))
    assert list(fit.predict_proba()) == ["unpaid", "paid"] == list(theirs.classes_[::-1])
    assert_allclose(fit.predict_proba(), theirs.predict_proba(X)[:, ::-1])
    assert fit.classify().tolist() == fit.predict(PEOPLE).tolist() == theirs.predict(X).tolist()


def test_a_margin_ranks_where_there_are_no_probabilities():
    fit = rb.fit(SVM, JOB, PEOPLE)
    margins = fit.library.decision_function(fit.design.predictors)
    assert rb.roc(fit).auc == pytest.approx(roc_auc_score(PEOPLE.job == "unpaid", margins))
    assert rb.roc(fit, PEOPLE).confusion().equals(rb.confusion(PEOPLE.job, fit.classify()))
    assert rb.explore.threshold(fit).values["accuracy"] == pytest.approx(
        np.mean(fit.classify() == PEOPLE.job)
    )
    with pytest.raises(ValueError, match="CalibratedClassifierCV"):
        fit.predict_proba()


def test_an_estimator_stands_wherever_a_model_does():
    for call in rb.cross_validate, rb.holdout:
        assert_allclose(*(call(m, WAGE, PEOPLE).predicted for m in (LinearRegression(), rb.lm)))
    averages = (
        rb.chunk_average(WAGE, PEOPLE, model=m, chunks=2) for m in (LinearRegression(), rb.lm)
    )
    assert_allclose(*(fit.fittedvalues for fit in averages))
    explorer = rb.explore.class_regions("job ~ age + re75", PEOPLE, method=SVM, max_k=3)
    right = rb.fit(SVM, "job ~ age + re75", PEOPLE).classify() == PEOPLE.job
    assert explorer.values["training accuracy"] == pytest.approx(right.mean())


@pytest.mark.parametrize(
    "splitter",
    [
        ms.StratifiedKFold(4, shuffle=True, random_state=1),
        ms.GroupKFold(4),
        ms.TimeSeriesSplit(3),
        ms.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
    ],
)
def test_a_splitter_s_folds_are_used(splitter):
    data = PEOPLE.sample(frac=1, random_state=0)
    x, y = X.loc[data.index], data.job == "paid"
    groups = data.educ if isinstance(splitter, ms.GroupKFold) else None
    logit, parts = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf, tol=1e-10)), []
    for train, held in splitter.split(x, y, groups):
        chances = logit.fit(x.iloc[train], y.iloc[train]).predict_proba(x.iloc[held])[:, 1]
        parts.append(pd.Series(chances, data.index[held]))
    theirs = pd.concat(parts).sort_index(kind="stable")
    for model in rb.glm, logit:
        ours = rb.cross_validate(model, JOB, data, folds=splitter, groups=groups)
        assert_allclose(ours.scores.sort_index(kind="stable"), theirs, atol=1e-6)
        assert ours.auc == pytest.approx(
            np.mean([roc_auc_score(y[p.index], p) for p in parts]), abs=1e-4
        )


@pytest.mark.parametrize(
    "options",
    [{"folds": ms.StratifiedKFold(5, shuffle=True)}, {"folds": 4, "groups": "age"}],
)
def test_folds_are_the_same_whichever_rows_are_complete(options):
    full, part = (rb.cross_validate(rb.glm, f, HOLED, **options) for f in (JOB, JOB + " + educ"))
    assert part.fold.equals(full.fold[part.fold.index]) and len(part.fold) < len(full.fold)


def test_groups_stay_whole_and_out_of_a_dot():
    data = PEOPLE[["re78", "re75"]].assign(person_id=PEOPLE.index // 3)
    dotted = rb.cross_validate(rb.lm, "re78 ~ .", data, groups="person_id")
    assert dotted.fold.groupby(data.person_id).nunique().max() == 1
    assert dotted.mse == rb.cross_validate(rb.lm, "re78 ~ re75", data, groups=data.person_id).mse


def test_a_comparison_has_one_set_of_rows_and_folds():
    models = {"plain": rb.lm, "more": (LinearRegression(), WAGE + " + educ"), "same": rb.big_lm}
    result = rb.compare(models, WAGE, HOLED, folds=5)
    alone = rb.cross_validate(rb.lm, WAGE + " + educ - educ", HOLED, folds=5)
    assert_allclose(result.table.loc["plain", ["RMSE", "MAE"]], [alone.rmse, alone.mae])
    assert "545 rows (69 more" in repr(result)
    assert result.table.RMSE.is_monotonic_increasing and result.table.behind.iloc[0] == 0
    assert_allclose(result.table.loc["plain"], result.table.loc["same"])


def test_standard_errors_are_those_of_the_folds_means():
    models = {"line": rb.lm, "k-NN": partial(rb.knn, k=3)}
    table = rb.compare(models, "re78 ~ re75", PEOPLE[:600], folds=ms.KFold(6)).table
    by_fold = ms.cross_val_score(
        LinearRegression(),
        X[["re75"]][:600],
        PEOPLE.re78[:600],
        cv=6,
        scoring="neg_mean_absolute_error",
    )
    assert_allclose(
        table.loc["line", ["MAE", "MAE s.e."]], [-by_fold.mean(), pd.Series(by_fold).sem()]
    )


def test_classifiers_of_every_kind_are_scored_alike():
    models = {"logit": rb.glm, "LDA": rb.lda, "SVM": SVM, "line": (rb.lm, "job == 'paid' ~ age")}
    with pytest.raises(ValueError, match="one response"):
        rb.compare(models, JOB, PEOPLE)
    models = {"logit": rb.glm, "same": rb.multinomial, "line": rb.lm, "SVM": SVC()}
    table = rb.compare(models, "treat ~ age + race", PEOPLE, folds=3).table
    assert list(table)[::2] == ["AUC", "accuracy", "behind"] and table.notna().all(axis=None)
    assert_allclose(table.loc["logit"], table.loc["same"], atol=1e-9)


def test_tuning_sees_only_the_training_rows():
    seen = []

    def tuned(formula, data):
        seen.append(len(data))
        return rb.choose_k(formula, data).fit

    lasso = lambda *given: rb.lasso_path(*given).cross_validate().fit_within_one_se  # noqa: E731
    grid = ms.GridSearchCV(KNeighborsRegressor(), {"n_neighbors": [5, 50]})
    result = rb.compare({"k": tuned, "λ": lasso, "grid": grid}, WAGE, PEOPLE, folds=2)
    assert seen == [307, 307] and result.table.notna().all(axis=None)


def test_every_choice_offers_the_same():
    path = rb.ridge_trace(WAGE, PEOPLE)
    by_k, by_cp = rb.choose_k(WAGE, PEOPLE), rb.choose_cp("Diab ~ .", rb.load("pima"))
    for choice in by_k, by_cp, path.cross_validate():
        assert choice.within_one_se >= choice.best and (choice.se > 0).all()
        assert choice.fit_within_one_se.resid.var() >= choice.fit.resid.var()
    losses = rb.knn(WAGE, PEOPLE, k=by_k.best, leave_one_out=True).resid ** 2
    assert by_k.se[by_k.best] == pytest.approx(losses.sem())
    assert_allclose(by_k.fit.fittedvalues, rb.knn(WAGE, PEOPLE, k=by_k.best).fittedvalues)
    held = rb.cross_validate(rb.lm, "Diab ~ 1", rb.load("pima"))
    assert by_cp.se.iloc[0] == pytest.approx(((held.observed - held.predicted) ** 2).sem())


def test_importance_is_twice_a_term_s_variance():
    cars = pd.concat([rb.load("mtcars")] * 100, ignore_index=True)
    fit = rb.lm("mpg ~ poly(wt, 2) + factor(cyl)", cars)
    parts = {
        name: fit.design.x[columns] @ fit.params[columns]
        for name, columns in zip(["wt", "cyl"], fit.design.term_columns.values(), strict=True)
    }
    for table in rb.importance(fit, cars), rb.importance(fit):
        assert_allclose(table.importance[list(parts)], [2 * p.var() for p in parts.values()], 0.05)


def test_noise_is_not_important_to_a_fit_that_has_learnt_it():
    data = rb.load("mtcars").assign(noise=np.random.default_rng(0).normal(size=32))
    fit = rb.fit(DecisionTreeRegressor(), "mpg ~ noise", data)
    honest, flattered = rb.importance(fit).iloc[0], rb.importance(fit, data).iloc[0]
    assert honest.importance < 2 * honest["std. error"] and flattered.importance > data.mpg.var()


@pytest.mark.parametrize(
    "make",
    [
        lambda: rb.fit(SVM, JOB, PEOPLE),
        lambda: rb.glm(JOB + " + educ", HOLED),
        lambda: rb.glm("cbind(age, educ) ~ race + re75", PEOPLE),
        lambda: rb.tree("race ~ treat + age", PEOPLE),
        lambda: rb.mixed("re78 ~ re75 + (1 | race)", PEOPLE),
        lambda: rb.nls("re78 ~ a + b * re75", PEOPLE, start={"a": 1, "b": 1}),
        lambda: rb.robust(rb.lm(WAGE, PEOPLE), cluster="educ"),
        lambda: rb.lasso_path(WAGE, PEOPLE).at(1),
    ],
)
def test_any_fit_has_importances_and_effects(make):
    fit = make()
    table = rb.importance(fit, folds=3, repeats=2)
    assert table.notna().all(axis=None) and table.importance.iloc[0] > 0
    if getattr(fit, "has_probabilities", True):
        ax = rb.plot.effect(
            fit, fit.design.formula.predictors[0].columns[0], ax=Figure().subplots()
        )
        assert np.isfinite(ax.lines[0].get_ydata()).all()


def test_an_effect_is_the_prediction_with_its_band():
    fit = rb.glm("treat ~ age * married + race + re75", PEOPLE)
    ax = rb.plot.effect(fit, "age", by="married", at={"re75": 9}, ax=Figure().subplots())
    new = {"age": ax.lines[1].get_xdata(), "married": 1, "race": "white", "re75": 9}
    expected = fit.predict(new, interval="confidence")
    assert_allclose(ax.lines[1].get_ydata(), expected.estimate)
    assert ax.collections[1].get_paths()[0].vertices[:, 1].max() == expected.upper.max()
    assert "race = white, re75 = 9" in ax.get_title("left") + ax.get_title()


def test_a_q_q_plot_shows_the_studentised_residuals():
    fit = rb.lm(WAGE, PEOPLE)
    theirs = fit.library.get_influence().resid_studentized_external
    assert_allclose(rb.plot.qq(fit, ax=Figure().subplots()).lines[0].get_ydata(), np.sort(theirs))


def test_confusion_takes_what_classify_gives():
    fit = rb.glm(JOB + " + educ", HOLED)
    for guesses in fit.classify(), fit.classify(HOLED):
        table = rb.confusion(HOLED.job, guesses)
        assert table.attrs["dropped"] == 69 and "69 missing" in repr(table)
        assert_allclose(table, rb.roc(fit).confusion())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rb.fit(SVC, JOB, PEOPLE), "with its brackets"),
        (lambda: rb.fit(StandardScaler(), JOB, PEOPLE), "classifier or regressor"),
        (lambda: rb.fit(SVC(), WAGE, PEOPLE), "looks like a measurement"),
        (lambda: rb.fit(KNeighborsRegressor(), WAGE, PEOPLE, weights="age"), "takes no weights"),
        (lambda: rb.cross_validate(SVC, JOB, PEOPLE), "with its brackets"),
        (lambda: rb.cross_validate(rb.lm, WAGE, PEOPLE, folds=ms.KFold), "its brackets"),
        (lambda: rb.cross_validate(rb.lm, WAGE, PEOPLE, groups="race"), "With 3 groups"),
        (lambda: rb.cross_validate(rb.lm, WAGE, PEOPLE, folds=ms.KFold(), groups="age"), "GroupK"),
        (lambda: rb.cross_validate(rb.lm, WAGE, PEOPLE).auc, "two classes"),
        (lambda: rb.compare([rb.lm], WAGE, PEOPLE), "by name"),
        (
            lambda: rb.compare({"a": rb.lm, "b": rb.tree, "c": SVC()}, "educ ~ age", PEOPLE),
            "classes",
        ),
        (lambda: rb.plot.qq(rb.glm(JOB, PEOPLE)), "two classes"),
        (lambda: rb.plot.effect(rb.lm(WAGE, PEOPLE), "educ"), "must be one of 'age'"),
    ],
)
def test_a_wrong_call_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
