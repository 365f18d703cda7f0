import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import regbook as rb


@pytest.fixture(scope="module")
def people():
    return rb.load("lalonde")


def test_agrees_with_the_formula_in_r(people, r_answers):
    fit = rb.lm("re78 ~ . - treat", people.query("treat == 1"))
    average = rb.average_prediction(fit, people.query("treat == 0"))
    ours = [average.estimate, average.se_from_fit, average.se_from_rows]
    assert ours == pytest.approx(list(r_answers("effects")["average"].values()))


def test_a_logit_follows_the_delta_method(people):
    fit, new = rb.glm("married ~ age + educ", people), people.head(50)
    x = np.column_stack([np.ones(50), new.age, new.educ])
    gradient = optimize.approx_fprime(fit.params, lambda b: special.expit(x @ b).mean())
    average = rb.average_prediction(fit, new)
    assert average.estimate == pytest.approx(fit.predict(new).mean())
    assert average.se_from_fit**2 == pytest.approx(gradient @ fit.cov_params() @ gradient, rel=1e-5)


def test_intervals_cover_the_population_mean():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        x = rng.normal(size=40)
        fit = rb.lm("y ~ x", {"x": x, "y": x + rng.normal(size=40)})
        lower, upper = rb.average_prediction(fit, {"x": rng.normal(2, 1, 8)}).conf_int()
        covered.append(lower < 2 < upper)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.033)  # three standard errors


def test_identical_rows_give_the_usual_interval(people):
    fit = rb.lm("re78 ~ age + I(2 * age)", people)
    cov = rb.robust_cov(fit)
    average = rb.average_prediction(fit, pd.DataFrame({"age": [30, 30, np.nan]}), cov=cov)
    usual = rb.linear_combination(fit, [1, 30, 0], cov=cov)
    assert average.conf_int().tolist() == pytest.approx(usual[["lower", "upper"]].tolist())
    assert "1 more left out" in repr(average)


def test_refusals(people):
    with pytest.raises(ValueError, match="at least 2"):
        rb.average_prediction(rb.lm("re78 ~ age", people), {"age": 30})
    with pytest.raises(TypeError, match="average alone"):
        rb.average_prediction(rb.knn("re78 ~ age", people), people)
