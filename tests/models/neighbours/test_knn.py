import pickle

import numpy as np
import pandas as pd
import pytest

import regbook as rb

FAT = "brozek ~ age + weight + neck + abdomen"
LINE = pd.DataFrame(
    {"x": [0, 1, 2, 3, 10], "y": [1.0, 2, 4, 8, 16], "g": list("baabb")}, index=list("vwxyz")
)


@pytest.mark.parametrize("smoother", ["mean", "median", "variance", "linear"])
def test_smoothers_agree_with_r(smoother, r_answers):
    fit = rb.knn(FAT, rb.load("bodyfat"), k=10, smoother=smoother)
    np.testing.assert_allclose(fit.fittedvalues, r_answers("knn")[smoother], atol=1e-8)


def test_leave_one_out_agrees_with_r(r_answers):
    fit = rb.knn(FAT, rb.load("bodyfat"), k=10, leave_one_out=True)
    np.testing.assert_allclose(fit.fittedvalues, r_answers("knn")["left_out"], atol=1e-8)


@pytest.mark.parametrize(("smoother", "error"), [("mean", 3.468016), ("linear", 2.453403)])
def test_the_books_errors_on_bodyfat(smoother, error):
    fit = rb.knn(FAT, rb.load("bodyfat"), k=10, smoother=smoother)
    assert fit.resid.abs().mean() == pytest.approx(error, abs=5e-7)


def test_the_books_accuracy_on_the_letters():
    letters = rb.load("letters")
    fit = rb.knn("lettr ~ .", letters, k=50)
    assert (fit.fittedvalues == letters.lettr).mean() == pytest.approx(0.9121, abs=5e-5)


def test_predictions_by_hand():
    fit, new = rb.knn("y ~ x", LINE, k=2), {"x": [1.4, None, 6.6]}
    np.testing.assert_array_equal(fit.predict(new), [3, np.nan, 12])
    np.testing.assert_array_equal(fit.predict(new, via_nearest=True), [2.25, np.nan, 12])
    assert fit.neighbours(new).loc[0].tolist() == ["w", "x"]
    assert fit.neighbours()[2].to_dict() == {"v": "w", "w": "v", "x": "w", "y": "x", "z": "y"}
    assert fit.predict({"x": [np.nan]}).isna().all()


def test_labels_stay_whole_numbers_beside_an_incomplete_row():
    table = rb.knn("y ~ x", LINE.reset_index(), k=2).neighbours({"x": [1.4, None]})
    assert str(table.loc[0].tolist()) == "[1, 2]"


def test_predict_does_not_compute_the_fitted_values():
    calls = []
    rb.knn("y ~ x", LINE, k=3, smoother=lambda y: calls.append(y) or 0).predict({"x": 2.9})
    np.testing.assert_array_equal(calls, [[8, 4, 2]])


def test_a_row_is_its_own_neighbour_among_copies_unless_left_out():
    copies = pd.DataFrame({"x": [0, 0, 0, 0, 1], "y": [1, 2, 4, 8, 16]})
    others = [14 / 3, 13 / 3, 11 / 3, 7 / 3, 15 / 4]
    assert rb.knn("y ~ x", copies, k=2).fittedvalues.tolist() == pytest.approx(
        (copies.y + others) / 2
    )
    assert rb.knn("y ~ x", copies, k=1, leave_one_out=True).fittedvalues.tolist() == pytest.approx(
        others
    )
    assert rb.knn("y ~ x", copies, k=1).fittedvalues.tolist() == copies.y.tolist()


def test_sorting_by_the_response_does_not_bias_a_tie():
    players = rb.load("baseball").sort_values("Weight")
    six_feet = players.Weight[players.Height == 72]
    for smoother, expected, slack in [
        ("mean", six_feet.mean(), 1e-12),
        ("linear", six_feet.mean(), 1e-12),
        ("median", six_feet.median(), 1e-12),
        ("variance", six_feet.var(), 0.05),
        (np.mean, six_feet.mean(), 0.002),
    ]:
        fit = rb.knn("Weight ~ Height", players, smoother=smoother)
        assert fit.predict({"Height": 72}).item() == pytest.approx(expected, slack)


@pytest.mark.parametrize("leave_one_out", [False, True])
def test_a_plane_weights_tied_rows_by_their_share(leave_one_out):
    pima, k = rb.load("pima"), 15
    x, y = pima[["Age", "NPreg"]].to_numpy(float), pima.Gluc.to_numpy()
    fit = rb.knn(
        "Gluc ~ Age + NPreg", pima, k, smoother="linear", scale=False, leave_one_out=leave_one_out
    )
    compared = 0
    for row in range(0, 768, 7):
        squares, others = ((x - x[row]) ** 2).sum(axis=1), k if leave_one_out else k - 1
        squares[row] = np.inf
        kth = np.sort(squares)[others - 1]
        weights = (squares < kth) + (squares == kth) * (others - sum(squares < kth)) / sum(
            squares == kth
        )
        weights[row] = not leave_one_out
        root = np.sqrt(weights)
        plane, _, rank, _ = np.linalg.lstsq(np.c_[root, root[:, None] * (x - x[row])], root * y)
        if rank == 3:
            compared += 1
            assert fit.fittedvalues[row] == pytest.approx(plane[0])
    assert compared > 80


def test_scaling_decides_who_is_near():
    data = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 50, 10, 300], "y": [1, 2, 3, 4]})
    new = {"a": 0, "b": 12}
    assert rb.knn("y ~ a + b", data, k=1).predict(new).item() == 1
    assert rb.knn("y ~ a + b", data, k=1, scale=False).predict(new).item() == 3


@pytest.mark.parametrize("smoother", ["mean", "linear"])
def test_units_and_column_order_change_nothing(smoother):
    pima = rb.load("pima")
    changed = pima.assign(Age=pima.Age * 365.25, NPreg=pima.NPreg / 7 + 32)
    np.testing.assert_allclose(
        rb.knn("Gluc ~ NPreg + Age", changed, k=9, smoother=smoother).fittedvalues,
        rb.knn("Gluc ~ Age + NPreg", pima, k=9, smoother=smoother).fittedvalues,
    )


def test_a_tied_vote_goes_to_the_earliest_class():
    fit = rb.knn("g ~ x", LINE, k=2)
    assert fit.fittedvalues.tolist() == list("aaaab")
    assert fit.predict_proba().loc["v"].to_dict() == {"a": 0.5, "b": 0.5}
    assert rb.knn("g ~ x", LINE, k=2, priors=[2, 3]).fittedvalues.tolist() == list("aaaab")
    assert fit.predict({"x": [9, None]}).isna().tolist() == [False, True]


def test_with_every_row_a_neighbour_the_probabilities_are_the_priors():
    fit = rb.knn("g ~ x", LINE, k=5, priors={"b": 0.1, "a": 0.9})
    for via_nearest in (False, True):
        table = fit.predict_proba({"x": 5}, via_nearest=via_nearest)
        np.testing.assert_allclose(table, [[0.9, 0.1]])
        assert fit.predict({"x": 5}, via_nearest=via_nearest).item() == "a"


@pytest.mark.parametrize("smoother", ["mean", "median", "linear"])
def test_one_search_serves_every_k(smoother):
    cars, new = rb.load("mtcars"), {"wt": [2, 3.44, 6], "cyl": [4, 6, 8]}
    every = rb.knn("mpg ~ wt + cyl", cars, k=8, smoother=smoother).at_every_k(new)
    each = [rb.knn("mpg ~ wt + cyl", cars, k, smoother=smoother).predict(new) for k in range(1, 9)]
    np.testing.assert_allclose(every.T, each)


def test_one_search_serves_every_k_for_classes():
    new = {"x": [0.2, 2.5]}
    every = rb.knn("g ~ x", LINE, k=4, priors=[1, 3]).at_every_k(new)
    for k in range(1, 5):
        one = rb.knn("g ~ x", LINE, k, priors=[1, 3]).predict_proba(new)
        np.testing.assert_allclose(every[:, k - 1], one)


def test_a_fit_can_be_shown_and_pickled():
    fit = rb.knn("y ~ x", LINE, k=2, leave_one_out=True)
    assert "k = 2" in repr(fit) and "leaves out" in repr(fit)
    expected = fit.predict(LINE)
    pd.testing.assert_series_equal(pickle.loads(pickle.dumps(fit)).predict(LINE), expected)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x", {"k": 6}, "there are 5 rows"),
        ("y ~ x", {"k": 5, "leave_one_out": True}, "only 4 others"),
        ("y ~ x", {"k": 0}, "1 or more"),
        ("y ~ x", {"k": 2.5}, "whole number"),
        ("y ~ 1", {"k": 2}, "at least one"),
        ("y ~ x + I(0 * x)", {"k": 2}, "in every row"),
        ("y ~ I(x * 1e200)", {"k": 2, "scale": False}, "too large"),
        ("y ~ x", {"k": 2, "smoother": "mode"}, "one of"),
        ("y ~ x", {"k": 1, "smoother": "variance"}, "two neighbours"),
        ("g ~ x", {"k": 2, "smoother": "linear"}, "put to a vote"),
        ("y ~ x", {"k": 2, "priors": [1, 1]}, r"factor\(y\)"),
    ],
)
def test_bad_requests_are_refused(formula, options, message):
    with pytest.raises(ValueError, match=message):
        rb.knn(formula, LINE, **options)


def test_a_smoother_must_return_one_number():
    with pytest.raises(TypeError, match="one number"):
        rb.knn("y ~ x", LINE, k=2, smoother=np.sort).predict(LINE)


def test_a_table_too_large_for_memory_is_refused():
    data = pd.DataFrame({"x": np.arange(100_000), "y": 0})
    with pytest.raises(ValueError, match="GB of memory"):
        rb.knn("y ~ x", data, k=50_000).neighbours()


def test_changing_the_fitted_values_changes_nothing_else():
    fit = rb.knn("mpg ~ wt + hp", rb.load("mtcars"), k=5)
    before, fitted = fit.fittedvalues.tolist(), fit.fittedvalues
    fitted[fitted > 20] = 0
    assert fit.fittedvalues.tolist() == before
