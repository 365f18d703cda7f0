import numpy as np
import pandas as pd
import pytest

from regbook.exercises.figures import rounded
from regbook.exercises.marking import _try_out, mark
from regbook.exercises.problems import PRACTISED, definite_answers, function_problems
from regbook.exercises.trials import Trial

DEFINITE = {id: fields for n in PRACTISED for id, fields in definite_answers(n).items()}
FUNCTIONS = [id for n in PRACTISED for id in function_problems(n)]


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


def listed(value):
    return value if isinstance(value, list) else [value]


@pytest.mark.parametrize("id", DEFINITE)
def test_each_allowed_method_passes_at_three_figures(id):
    for value in [DEFINITE[id]["expected"], *DEFINITE[id].get("also", [])]:
        short = [rounded(x) if isinstance(x, float) else x for x in listed(value)]
        assert mark(id, short).status == "right"


@pytest.mark.parametrize("id", DEFINITE)
def test_no_part_of_an_answer_can_be_left_at_zero(id):
    values = listed(DEFINITE[id]["expected"])
    for place in (place for place, value in enumerate(values) if value != 0):
        assert mark(id, [*values[:place], 0, *values[place + 1 :]]).status == "wrong"


@pytest.mark.parametrize(
    ("id", "answer", "words"),
    [
        ("1.3", 0.738, "right."),
        ("1.6b", [0.0190, -0.0533, 0.0772], "right."),
        ("2.1a", [-11176.74 - 2 * 912.21, -11176.74 + 2 * 912.21], "right."),
        ("4.1", [1.15, 1.51], "right."),
        ("5.5a", [0.678, 0.678], "right."),
        ("1.3", 0.74, "right as far as it goes"),
        (
            "1.3",
            0.739,
            "not right yet. Wanted: R² of the fit. Yours is close but a little too high.",
        ),
    ],
)
def test_rounding_is_marked_fairly(id, answer, words):
    verdict = mark(id, answer)
    assert verdict.words.startswith(words)
    assert (verdict.status == "right") == (words == "right.")


@pytest.mark.parametrize("id", DEFINITE)
def test_an_answer_to_two_figures_is_never_called_a_mistake(id):
    short = [rounded(x, 2) if isinstance(x, float) else x for x in listed(DEFINITE[id]["expected"])]
    assert mark(id, short).words.startswith("right")


def test_a_coarse_answer_that_could_be_a_slip_is_told_of_both():
    words = mark("6.8", 2.2).words
    assert "three significant figures" in words and "divides by k - 1" in words
    assert "figures" not in Trial("γ", 1, 0.98, {"Leave it out.": 1}).fault()


def test_a_count_is_not_rounded():
    assert "too low" in Trial("a count", 1230, 1234).fault()


@pytest.mark.parametrize(
    ("degree", "advice"), [(3, "still a"), (5, "still a"), (9, "lower degree")]
)
def test_advice_may_depend_on_the_direction_alone(degree, advice):
    assert advice in mark("8.1", degree).words


def test_the_place_of_a_fault_in_a_table_is_named():
    fault = Trial("a table", [[1, 0], [7, 1]], np.eye(2)).fault()
    assert "1 of your 4 values is off" in fault and "row 2 of column 1 is too high" in fault


def test_a_stuck_student_is_shown_the_way():
    assert "regbook fresh 1 --solutions" in repr(mark("1.3", 0.5))
    assert "returned nothing" in mark("2.3", lambda mean, cov: None).words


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
        ([np.nan, np.nan], "value 1 is missing"),
        ([0.25, 0.6], "value 2 is too low"),
        ([0.25, 0.76], "value 2 is close but a little too high"),
        ([0.25, "0.6"], "text and not a number"),
        ([0.25, np.inf], "value 2 is too high"),
        (None, "lack its return"),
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
