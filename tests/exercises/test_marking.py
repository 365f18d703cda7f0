import numpy as np
import pandas as pd
import pytest

from regbook.exercises.marking import _try_out, mark
from regbook.exercises.problems import CHAPTERS, definite_answers, function_problems
from regbook.exercises.trials import Trial

DEFINITE = {id: fields for n in CHAPTERS for id, fields in definite_answers(n).items()}
FUNCTIONS = [id for n in CHAPTERS for id in function_problems(n)]


def spoilt(value):
    if isinstance(value, list):
        return [spoilt(item) for item in value]
    return value + "?" if isinstance(value, str) else 1.5 * (value or 1)


@pytest.mark.parametrize("id", DEFINITE)
def test_a_definite_answer_is_told_from_its_slips(id):
    assert mark(id, DEFINITE[id]["expected"]).status == "right"
    assert mark(id, spoilt(DEFINITE[id]["expected"])).status == "wrong"
    for advice, value in DEFINITE[id].get("slips", {}).items():
        verdict = mark(id, value)
        assert verdict.status == "wrong"
        assert advice in verdict.words


@pytest.mark.parametrize("id", FUNCTIONS)
def test_a_function_that_does_nothing_is_wrong(id):
    assert mark(id, lambda *args, **options: None).status == "wrong"
    assert "function itself" in mark(id, 3).words


@pytest.mark.parametrize(
    ("got", "advice"),
    [
        ([0.75, 0.25], "reverse order"),
        ([-0.25, -0.75], "sign"),
        ([25, 75], "percentage"),
        (0.25, "1 value, too few"),
        ({"a": 1}, "not a dict"),
        ([0.5, 0.5], "Halved"),
        ([np.nan, np.nan], "Wanted: two shares"),
    ],
)
def test_advice_names_the_slip_and_not_the_answer(got, advice):
    fault = Trial("two shares", got, [0.25, 0.75], {"Halved.": [0.5, 0.5]}).fault()
    assert advice in fault
    assert "75" not in fault


@pytest.mark.parametrize("form", [tuple, np.array, pd.Series, pd.DataFrame])
def test_any_container_will_do(form):
    assert Trial("two shares", form([0.25, 0.75]), [0.25, 0.75]).fault() is None


def test_an_error_in_a_function_is_reported_and_not_raised():
    verdict = _try_out("1.1", lambda f: (Trial("1", f(n), 1) for n in (1, 0)), lambda n: n / n)
    assert "Trial 2 stopped with ZeroDivisionError" in verdict.words


def test_an_unknown_exercise_is_refused():
    with pytest.raises(ValueError, match="no check for exercise '13"):
        mark("13.1", 1)
