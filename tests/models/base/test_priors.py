import numpy as np
import pandas as pd
import pytest

from regbook.models.base.priors import checked_priors, reweight


@pytest.mark.parametrize("priors", [[0.2, 0.8], {"b": 80, "a": 20}, pd.Series({"b": 4, "a": 1})])
def test_priors_are_matched_to_classes_and_rescaled(priors):
    assert checked_priors(priors, ["a", "b"]).to_dict() == {"a": 0.2, "b": 0.8}


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"a": 1}, "name each class"),
        (pd.Series([0.5, 0.5]), "name each class"),
        ([0.2, 0.3, 0.5], "one share for each"),
        (0.3, "one share for each"),
        (["a", "b"], "a number"),
        ([0, 1], "positive"),
        ([np.nan, 1], "positive"),
    ],
)
def test_bad_priors_are_refused(priors, message):
    with pytest.raises(ValueError, match=message):
        checked_priors(priors, ["a", "b"])


def test_reweighting_gives_the_posterior_under_the_true_shares():
    likelihoods = np.random.default_rng(0).random((5, 3))
    sample, true = np.array([0.3, 0.3, 0.4]), np.array([0.9, 0.06, 0.04])

    def posterior(shares):
        return likelihoods * shares / (likelihoods @ shares)[:, None]

    np.testing.assert_allclose(reweight(posterior(sample), sample, true), posterior(true))
