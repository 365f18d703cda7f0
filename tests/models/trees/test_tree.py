import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import regbook as rb

CASES = [
    *("bodyfat", "fires_numbers", "fires_classes", "fires_months", "iris"),
    *("race", "treated", "pima", "spam", "wage"),
]
SEEDS = st.integers(0, 10_000)


def sample(seed, classes=0, n=120):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({"a": rng.normal(size=n), "b": rng.integers(0, 6, n)})
    data["g"] = rng.choice(list("pqrst"), n)
    y = data.a * (data.b > 2) + data.g.isin(["q", "t"]) + rng.normal(size=n)
    return data.assign(y=pd.qcut(y, classes, labels=list("uvwx")[:classes]) if classes else y)


@pytest.mark.parametrize("name", CASES)
def test_tree_is_rparts_node_for_node(r_answers, name):
    case = r_answers("trees")[name]
    fit, r = rb.tree(case["formula"], rb.load(case["data"]), cp=case["cp"]), case["rpart"]
    nodes = fit.nodes
    assert nodes.index.tolist() == r["node"]
    assert nodes.n.tolist() == r["n"]
    assert nodes.risk.tolist() == pytest.approx(r["risk"])
    value = nodes.prediction if fit.classes is None else nodes.prediction.cat.codes + 1
    assert value.tolist() == pytest.approx(r["value"])
    np.testing.assert_allclose(fit.splits.cut, np.array(r["cut"], float))
    if name != "spam":  # Its columns are renamed on loading.
        assert fit.splits.predictor.tolist() == r["predictor"]


@pytest.mark.parametrize("name", CASES)
def test_cp_table_is_rparts(r_answers, name):
    case = r_answers("trees")[name]
    table = rb.tree(case["formula"], rb.load(case["data"]), cp=case["cp"]).cp_table
    r = case["rpart"]["table"]
    assert (table.index - 1).tolist() == r["nsplit"]
    assert table.cp.tolist() == pytest.approx(r["CP"])
    assert table["relative risk"].tolist() == pytest.approx(r["rel error"])


@pytest.mark.parametrize("name", CASES)
def test_ctree_is_partykits(r_answers, name):
    case = r_answers("trees")[name]
    fit, r = rb.ctree(case["formula"], rb.load(case["data"])), case["ctree"]
    assert sorted(fit.nodes.query("leaf").n) == r["leaf_sizes"]
    assert sorted(fit.splits.cut.dropna()) == pytest.approx(r["cuts"])
    if name != "spam":
        assert sorted(fit.splits.predictor) == sorted(r["predictors"])


@given(SEEDS, st.sampled_from([0, 2, 4]))
def test_first_split_is_the_best_of_all(seed, classes):
    data = sample(seed, classes, n=40)
    y = (pd.get_dummies(data.y) if classes else data[["y"]]).to_numpy(float)

    def impurity(side):
        return sum(len(part) * part.var(axis=0).sum() for part in (y[side], y[~side]))

    sides = [data[name] < cut for name in "ab" for cut in data[name]]
    sides += [data.g.isin(s) for k in (1, 2) for s in itertools.combinations("pqrst", k)]
    least = min(impurity(side) for side in sides if 0 < side.sum() < len(data))
    fit = rb.tree("y ~ .", data, cp=0, min_leaf=1, max_depth=1)
    assume(fit.n_leaves == 2)  # A split that corrects no guess is pruned.
    assert impurity((fit.apply() == 2).to_numpy(bool)) == pytest.approx(least)


@given(SEEDS, st.sampled_from([0, 3]))
def test_pruning_gives_the_nested_trees_of_the_table(seed, classes):
    data = sample(seed, classes)
    full = rb.tree("y ~ .", data, cp=0.005, min_split=6)
    smaller = {1}
    for leaves, (cp, risk) in full.cp_table.iterrows():
        fit = full.prune(cp)
        loss = (fit.fittedvalues != data.y.astype(str)).sum() if classes else (fit.resid**2).sum()
        assert (fit.n_leaves, loss) == (leaves, pytest.approx(risk * full.nodes.risk[1]))
        assert smaller <= set(fit.nodes.index)
        smaller = set(fit.nodes.index)


@pytest.mark.parametrize("model", [rb.tree, rb.ctree])
@given(SEEDS, st.sampled_from([1e-9, 1e9]))
def test_units_and_row_order_change_nothing(model, seed, unit):
    data = sample(seed)
    other = data.assign(a=(data.a + 1000) * unit, y=data.y * unit).sample(frac=1, random_state=0)
    expected = model("y ~ .", data).fittedvalues * unit
    np.testing.assert_allclose(model("y ~ .", other).fittedvalues.sort_index(), expected)


@given(SEEDS, st.integers(2, 4), st.integers(1, 9))
def test_tallying_few_values_gives_the_tree_that_sorting_does(seed, classes, min_leaf):
    data = sample(seed, classes).assign(a=lambda d: d.a.round(), twin=lambda d: -d.b, flat=1)
    options = {"cp": 0, "min_split": 2, "min_leaf": min_leaf}
    tallied = rb.tree("y ~ flat + a + b + twin", data, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("regbook.models.trees.tallies.MOST_CELLS", 0)
        by_sorting = rb.tree("y ~ flat + a + b + twin", data, **options)
    pd.testing.assert_frame_equal(tallied.nodes, by_sorting.nodes)


def test_a_tie_goes_to_the_earlier_predictor():
    data = sample(0).assign(twin=lambda d: -3 * d.a)
    assert set(rb.tree("y ~ twin + a", data).splits.predictor) == {"twin"}
    assert set(rb.ctree("b ~ twin + a", data.assign(b=data.a**3)).splits.predictor) == {"twin"}


def test_rounding_does_not_break_the_ties_of_a_fully_grown_tree():
    letters, options = rb.load("letters"), {"cp": 0, "min_split": 2, "min_leaf": 1}
    one, other = (rb.tree("lettr ~ .", rows, **options) for rows in (letters, letters[::-1]))
    pd.testing.assert_frame_equal(one.nodes, other.nodes)


def test_neighbouring_floats_are_parted():
    data = pd.DataFrame({"x": [1.0, np.nextafter(1, 2)] * 20, "y": [0.0, 1.0] * 20})
    assert rb.tree("y ~ x", data).resid.abs().max() == 0


def test_a_level_absent_from_a_node_goes_with_the_larger_side():
    groups = [(0, "p", 0.0)] * 30 + [(0, "q", 5.0)] * 10 + [(1, "r", 99.0), (1, "p", 99.0)] * 20
    data = pd.DataFrame(groups, columns=["x", "g", "y"])
    assert rb.tree("y ~ .", data, cp=0).predict({"x": 0, "g": "r"}).item() == 0
    assert rb.tree("y ~ .", data.assign(y=-data.y), cp=0).predict({"x": 0, "g": "r"}).item() == 0


@pytest.mark.parametrize("model", [rb.tree, rb.ctree])
def test_missing_rows_are_counted_and_keep_their_place(model):
    data = sample(1, classes=3).rename(columns={"a": "<b>$a$"})
    data.iloc[2, 0] = np.nan
    fit = model("y ~ .", data)
    assert "1 more left out" in repr(fit)
    assert "<b>$a$" not in fit._repr_html_()
    assert 'left">│' in fit._repr_html_()
    gaps = [False, False, True, False]
    assert fit.predict(data.head(4)).isna().tolist() == gaps
    assert fit.apply(data.head(4)).isna().tolist() == gaps
    assert fit.predict_proba(data.head(4)).isna().all(axis=1).tolist() == gaps
    shares = pd.crosstab(fit.apply(), data.y, normalize="index")
    np.testing.assert_allclose(fit.class_shares.loc[shares.index], shares)


@pytest.mark.parametrize("model", [rb.tree, rb.ctree])
@pytest.mark.parametrize("change", [{"y": 0.1}, {"a": 0.1, "b": 7}])
def test_nothing_to_split_gives_the_root(model, change):
    data = sample(0).assign(**change)
    fit = model("y ~ a + b", data)
    assert fit.n_leaves == 1
    assert fit.splits.empty
    assert fit.predict({"a": 0, "b": 0}).item() == pytest.approx(data.y.mean())


@pytest.mark.parametrize("model", [rb.tree, rb.ctree])
def test_more_predictors_than_rows_and_factors_alone(model):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 300))).add_prefix("x")
    assert model("y ~ .", wide.assign(y=wide.x77 > 0)).splits.predictor.tolist() == ["x77"]
    data = sample(0).assign(y=lambda d: d.g.isin(["q", "t"]))
    assert set(model("y ~ g", data).nodes.rule) == {"root", "g = p, r, s", "g = q, t"}


@pytest.mark.parametrize("classes", [0, 3])
def test_choose_cp_agrees_with_refitting(classes):
    data = sample(3, classes, n=200)
    choice = rb.choose_cp("y ~ .", data, folds=4, min_split=10)
    for leaves, (cp, _, error) in choice.errors.iloc[::3].iterrows():
        plain = rb.cross_validate(rb.tree, "y ~ .", data, folds=4, cp=cp, min_split=10)
        assert error == pytest.approx(1 - plain.accuracy if classes else plain.mse)
        assert rb.tree("y ~ .", data, cp=cp, min_split=10).n_leaves == leaves
    risks = choice.largest.cp_table["relative risk"] * choice.largest.nodes.risk[1]
    np.testing.assert_allclose(choice.errors["training error"], risks / 200)
    assert choice.fit.n_leaves == choice.errors["cross-validated error"].idxmin()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: rb.tree("y ~ a * b", d), "interactions"),
        (lambda d: rb.tree("y ~ 1", d), "needs a predictor"),
        (lambda d: rb.tree("y ~ a", d, cp=-1), "cp must be"),
        (lambda d: rb.tree("y ~ a", d, cp=np.nan), "cp must be"),
        (lambda d: rb.tree("y ~ a", d, min_leaf=0), "min_leaf"),
        (lambda d: rb.tree("y ~ a", d).prune(0.001), "call rb.tree"),
        (lambda d: rb.tree("y ~ a", d).predict_proba(), "holds numbers"),
        (lambda d: rb.tree("y ~ g", d).predict({"g": "z"}), "level 'z'"),
        (lambda d: rb.ctree("y ~ a", d, alpha=5), "alpha"),
        (lambda d: rb.tree("g ~ factor(b)", d.assign(b=d.index % 21)), "limit is 20"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call(sample(0))


def test_ctree_sets_a_large_level_against_small_ones_on_either_side():
    level = np.repeat(list("abc"), [30, 4, 3])
    y = np.repeat([0, 9, -3], [30, 4, 3]) + np.sin(np.arange(37))
    assert set(rb.ctree("y ~ g", {"y": y, "g": level}).nodes["rule"]) == {
        "root",
        "g = a",
        "g = b, c",
    }
