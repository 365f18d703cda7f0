from functools import partial

import numpy as np
import pandas as pd
import pytest

import regbook as rb


def quarters(frame):
    return [frame.iloc[rows] for rows in np.array_split(np.arange(len(frame)), 4)]


@pytest.fixture
def mixed_up(table):
    return table.dropna().sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("model", "formula", "options"),
    [
        (rb.lm, "y ~ x + g", {"weights": "w"}),
        (rb.glm, "y > 3 ~ x + h", {"family": "binomial"}),
        (rb.quantile_regression, "y ~ x", {"tau": 0.7}),
        (rb.two_stage, "y ~ x + h | k + h", {}),
        (rb.nls, "y ~ a * x^b", {"start": {"a": 1, "b": 1}}),
    ],
)
def test_is_the_mean_of_separate_fits(model, formula, options, mixed_up):
    fit = rb.chunk_average(formula, mixed_up, model=model, chunks=4, shuffle=False, **options)
    fits = [model(formula, part, **options) for part in quarters(mixed_up)]
    pd.testing.assert_series_equal(fit.params, sum(f.params for f in fits) / 4)
    pd.testing.assert_frame_equal(fit.cov_params(), sum(f.cov_params() for f in fits) / 16)
    pd.testing.assert_series_equal(fit.fittedvalues, sum(f.predict(mixed_up) for f in fits) / 4)
    assert formula in repr(fit)


def test_one_chunk_is_the_plain_fit(table):
    weights = table.w.to_numpy()
    fit, plain = (
        rb.chunk_average("y ~ x * h", table, chunks=1, weights=weights),
        rb.lm("y ~ x * h", table, weights=weights),
    )
    pd.testing.assert_frame_equal(fit.conf_int(), plain.conf_int())
    pd.testing.assert_series_equal(fit.resid, plain.resid)
    pd.testing.assert_series_equal(fit.predict(table), plain.predict(table))
    assert (fit.nobs, fit.dropped) == (plain.nobs, plain.dropped)


def test_sorted_rows_are_shuffled_repeatably(table):
    fit, full = rb.chunk_average("y ~ z + g", table, chunks=4), rb.lm("y ~ z + g", table)
    assert (abs(fit.params - full.params) < full.bse).all()
    np.testing.assert_allclose(fit.bse, full.bse, rtol=0.05)
    assert fit.params.equals(rb.chunk_average("y ~ z + g", table, chunks=4).params)
    assert not fit.params.equals(rb.chunk_average("y ~ z + g", table, chunks=4, seed=1).params)
    with pytest.raises(ValueError, match=r"No chunk can estimate .* shuffle=True"):
        rb.chunk_average("y ~ z + g", table, chunks=4, shuffle=False)


def test_scale_is_that_of_the_whole_column(table):
    standard = table.assign(s=(table.x - table.x.mean()) / table.x.std())
    fits = [rb.chunk_average(f, standard, chunks=3, shuffle=False) for f in ("y~scale(x)", "y~s")]
    np.testing.assert_allclose(fits[0].params, fits[1].params)


@pytest.mark.parametrize(("level", "spoilt"), [("w", ["h[T.w]"]), ("u", ["Intercept", "h[T.v]"])])
def test_a_chunk_without_a_level_has_no_say_where_it_is_needed(level, spoilt, mixed_up):
    first, *others = quarters(mixed_up)
    first = first.assign(h=first.h.replace(level, "v"))
    fit = rb.chunk_average("y ~ x + h", pd.concat([first, *others]), chunks=4, shuffle=False)
    fits = [rb.lm("y ~ x + h", part) for part in (first, *others)]
    for name in spoilt:
        assert fit.params[name] == pytest.approx(np.mean([f.params[name] for f in fits[1:]]))
        assert fit.bse[name] == pytest.approx(np.linalg.norm([f.bse[name] for f in fits[1:]]) / 3)
        assert f"{name} (3)" in repr(fit)
    assert fit.params["x"] == pytest.approx(np.mean([f.params["x"] for f in fits]))
    for h, able in ((level, fits[1:]), ("v", fits)):
        new = {"x": 2, "h": h}
        assert fit.predict(new)[0] == pytest.approx(np.mean([f.predict(new)[0] for f in able]))


@pytest.mark.parametrize("model", [rb.lm, rb.tree, rb.knn])
def test_a_level_that_only_one_chunk_has(model, mixed_up):
    mixed_up["rare"] = ["yes"] * 5 + ["no"] * (len(mixed_up) - 5)
    fit = rb.chunk_average("y ~ x + rare", mixed_up, model=model, chunks=4, shuffle=False)
    alone = model("y ~ x + rare", quarters(mixed_up)[0])
    pd.testing.assert_series_equal(fit.predict(mixed_up[:5]), alone.predict(mixed_up[:5]))
    assert fit.predict(mixed_up).notna().all()


def test_a_column_redundant_in_the_whole_is_nan(mixed_up):
    fit = rb.chunk_average("y ~ x + I(2 * x) + z", mixed_up, chunks=4)
    plain = rb.chunk_average("y ~ x + z", mixed_up, chunks=4)
    pd.testing.assert_series_equal(fit.params.dropna(), plain.params)
    pd.testing.assert_series_equal(fit.fittedvalues, plain.fittedvalues)


def test_knn_averages_predictions(mixed_up, table):
    fit = rb.chunk_average("y ~ x + z", mixed_up, model=rb.knn, k=5, chunks=4, shuffle=False)
    expected = sum(rb.knn("y ~ x + z", part, k=5).predict(table) for part in quarters(mixed_up))
    pd.testing.assert_series_equal(fit.predict(table), expected / 4)


@pytest.mark.parametrize("model", [rb.tree, rb.lda, rb.knn])
def test_classifiers_vote_even_if_a_chunk_lacks_a_class(model, mixed_up):
    first, *others = quarters(mixed_up)
    parts = [first.assign(h=first.h.replace("u", "v")), *others]
    fit = rb.chunk_average("h ~ y + z", pd.concat(parts), model=model, chunks=4, shuffle=False)
    fits, new = [model("h ~ y + z", part) for part in parts], mixed_up[:60]
    votes = pd.concat([f.predict(new).astype(str) for f in fits], axis=1)
    assert fit.predict(new).tolist() == votes.mode(axis=1)[0].tolist()
    shares = [f.predict_proba(new).reindex(columns=list("uvw"), fill_value=0) for f in fits]
    np.testing.assert_allclose(fit.predict_proba(new), sum(shares) / 4)


def test_classes_given_as_numbers(mixed_up):
    fit = rb.chunk_average("k ~ x", mixed_up, model=rb.lda, chunks=3)
    assert fit.predict({"x": [0.5, 9]}).tolist() == [10, 7]


def test_a_model_of_ones_own(mixed_up):
    def lasso(formula, rows):
        return rb.lasso_path(formula, rows).at(2)

    fit = rb.chunk_average("y ~ x + g", mixed_up, model=lasso, chunks=4, shuffle=False)
    expected = sum(lasso("y ~ x + g", part).predict(mixed_up) for part in quarters(mixed_up))
    pd.testing.assert_series_equal(fit.predict(mixed_up), expected / 4)


def test_a_curve_uses_the_mean_of_the_whole_column(mixed_up):
    rising = mixed_up.sort_values("x")
    options = {"model": rb.nls, "start": {"a": 1, "b": 1}, "chunks": 4, "shuffle": False}
    fit = rb.chunk_average("y ~ a + b * (x - mean(x))", rising, **options)
    lines = [np.polyfit(part.x - rising.x.mean(), part.y, 1) for part in quarters(rising)]
    np.testing.assert_allclose(fit.params[["b", "a"]], np.mean(lines, axis=0), rtol=1e-6)


def test_instruments_use_the_whole_column_and_its_levels(mixed_up):
    rows = mixed_up.assign(above=mixed_up.x > mixed_up.x.mean())
    fits = [
        rb.chunk_average(f"y ~ x | {z} + h", rows, model=rb.two_stage, chunks=4)
        for z in ("I(x > mean(x))", "above")
    ]
    pd.testing.assert_series_equal(fits[0].params, fits[1].params)


def test_a_bar_in_the_response_means_or(mixed_up):
    rows = mixed_up.assign(either=(mixed_up.y > 3) | (mixed_up.z > 0))
    fits = [rb.chunk_average(f"{y} ~ x", rows, chunks=2) for y in ("(y > 3 | z > 0)", "either")]
    pd.testing.assert_series_equal(fits[0].params, fits[1].params)


@pytest.mark.parametrize("model", [rb.boost, rb.ctree, rb.tree, partial(rb.network, hidden=1)])
def test_other_models_average_their_predictions(model, mixed_up):
    fit = rb.chunk_average("y ~ x + z", mixed_up, model=model, chunks=4, shuffle=False)
    expected = sum(model("y ~ x + z", part).predict(mixed_up) for part in quarters(mixed_up))
    np.testing.assert_allclose(fit.predict(mixed_up), expected / 4)


@pytest.mark.parametrize("model", [rb.multinomial, rb.one_vs_all, rb.all_vs_all, rb.ctree])
def test_a_vote_keeps_the_order_of_the_classes(model, mixed_up):
    rows = mixed_up.assign(band=pd.qcut(mixed_up.y, 3, labels=["low", "middle", "high"]))
    fit = rb.chunk_average("band ~ z", rows, model=model, chunks=4, shuffle=False)
    votes = pd.DataFrame(model("band ~ z", part).predict(rows).cat.codes for part in quarters(rows))
    assert fit.predict(rows).dtype == rows.band.dtype
    assert fit.predict(rows).cat.codes.tolist() == votes.mode().iloc[0].tolist()


def test_networks_vote_and_have_probabilities(mixed_up):
    fit = rb.chunk_average("h ~ y", mixed_up, model=rb.network, hidden=1, chunks=1)
    assert fit.fittedvalues.tolist() == rb.network("h ~ y", mixed_up, 1).fittedvalues.tolist()
    np.testing.assert_allclose(
        fit.predict_proba(), rb.network("h ~ y", mixed_up, 1).predict_proba()
    )


@pytest.mark.parametrize(
    ("model", "formula", "message"),
    [
        (rb.mixed, "y ~ x + (1 | g)", "would share groups"),
        (rb.big_lm, "y ~ x", "needs no averaging"),
        (rb.ridge_trace, "y ~ x", "choose the penalty"),
        (rb.elastic_net, "y ~ x", "choose the penalty"),
        (rb.choose_k, "y ~ x", "must return one fit"),
    ],
)
def test_models_that_cannot_be_averaged_are_refused(model, formula, message, table):
    with pytest.raises((TypeError, ValueError), match=message):
        rb.chunk_average(formula, table, model=model, chunks=2)


def test_a_model_that_recodes_its_chunk_is_refused(table):
    with pytest.raises(ValueError, match="just as it gets them"):
        rb.chunk_average("y ~ g", table, model=lambda f, d: rb.lm(f, d[d.g != "a"]), chunks=2)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"chunks": 0}, ValueError, "chunks must be a whole number"),
        ({"chunks": 300}, ValueError, r"Chunk \d+ of 300, of \d rows.* fewer chunks"),
        ({"model": "lm"}, TypeError, "without quotes"),
        ({"model": rb.lasso_path}, TypeError, "choose the penalty"),
        ({"client": "somewhere"}, TypeError, "distributed.Client"),
    ],
)
def test_bad_options(options, error, message, table):
    with pytest.raises(error, match=message):
        rb.chunk_average("y ~ x + z", table, **options)
