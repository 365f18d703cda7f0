import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from regbook.book.r_random import RRandom


def test_uniforms_and_normals_are_rs(r_answers):
    for case in r_answers("r_random")["streams"]:
        random = RRandom(case["seed"])
        np.testing.assert_allclose(random.runif(5), case["runif"], rtol=1e-13)
        np.testing.assert_allclose(random.rnorm(5), case["rnorm"], rtol=1e-13)
        random.runif(case["skipped"])
        np.testing.assert_allclose(random.runif(2), case["later"], rtol=1e-13)


def test_samples_are_rs_and_leave_the_stream_where_r_does(r_answers):
    for name, case in r_answers("r_random")["samples"].items():
        random = RRandom(case["seed"])
        draws = random.sample(case["n"], case["size"], case["replace"], case["prob"])
        assert (draws + 1).tolist() == case["draws"], name
        assert random.runif(1)[0] == pytest.approx(case["next_uniform"], rel=1e-13), name


@given(st.integers(-(2**31) + 1, 2**31 - 1), st.integers(1, 300))
def test_the_default_is_a_permutation(seed, n):
    assert sorted(RRandom(seed).sample(n)) == list(range(n))


def test_no_draws():
    random = RRandom(1)
    assert len(random.sample(5, 0)) == len(random.rnorm(0)) == len(random.runif(0)) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 3, "size": 4}, "replace=True"),
        ({"n": 3, "size": 3, "prob": [1, 0, 1]}, "3 different positions from 2"),
        ({"n": 3, "prob": [1, 1]}, "3 weights"),
        ({"n": 2, "prob": [2, -1]}, "none negative"),
        ({"n": 2, "prob": [1, np.nan]}, "finite"),
        ({"n": 2, "prob": [0, 0]}, "not all zero"),
        ({"n": [1, 2, 3]}, "n must be a whole number"),
    ],
)
def test_impossible_samples_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        RRandom(1).sample(**arguments)


@pytest.mark.parametrize("seed", [1.5, None, 2**31])
def test_a_seed_that_r_could_not_hold_is_refused(seed):
    with pytest.raises(ValueError, match="seed must be a whole number"):
        RRandom(seed)
