"""Each worked solution, spoilt in the ways that a shortcut or a near miss would spoil it."""

import ast
from functools import cache
from time import process_time

import nbformat
import numpy as np
import pytest

import regbook as rb
from regbook import simultaneous_intervals as under_an_alias
from regbook.book.key import notebook_of
from regbook.exercises.marking import mark
from regbook.exercises.problems import PRACTISED, chapter_of, function_problems
from regbook.paths import NOTEBOOKS

FUNCTIONS = [id for n in PRACTISED for id in function_problems(n)]
TABLES = ["5.6", "6.7", "6.10", "7.4", "8.3", "9.6", "9.7a", "9.8", "11.2"]
DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef


@cache
def solution(id):
    """Return the function that the solutions pass to the check, without running the rest."""
    path = notebook_of(chapter_of(id), NOTEBOOKS / "solutions")
    code = "\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code")
    names = {}
    for statement in ast.parse(code).body:
        if isinstance(statement, DEFINITIONS):
            exec(ast.unparse(statement), names)
    return names[code.partition(f'rb.check_answer("{id}", ')[2].partition(")")[0]]


def then(id, spoil):
    return lambda *given: spoil(solution(id)(*given))


@pytest.mark.parametrize("id", FUNCTIONS)
def test_the_unspoilt_solution_passes(id):
    assert mark(id, solution(id)).status == "right"


@pytest.mark.parametrize("id", FUNCTIONS)
def test_a_constant_or_the_input_is_wrong(id):
    for cheat in (lambda *given: 0, lambda *given: 0.5, lambda *given: given[0]):
        assert mark(id, cheat).status == "wrong"


@pytest.mark.parametrize("id", FUNCTIONS)
def test_an_answer_for_one_input_only_is_wrong(id):
    first = []

    def on_the_first_input(*given):
        first.append(given)
        return solution(id)(*first[0])

    assert mark(id, on_the_first_input).status == "wrong"


def zeroed(place):
    def spoil(table):
        table = table.copy()
        (table.iloc if hasattr(table, "iloc") else table)[(slice(None), place)[-table.ndim :]] = 0
        return table

    return spoil


SPOILERS = {
    "first column zero": zeroed(0),
    "last column zero": zeroed(-1),
    "rows reversed": lambda table: table[::-1],
    "columns reversed": lambda table: np.asarray(table)[..., ::-1],
    "last row lost": lambda table: table[:-1],
}


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize("id", TABLES)
def test_a_spoilt_table_is_wrong(id, spoiler):
    verdict = mark(id, then(id, SPOILERS[spoiler]))
    assert verdict.status == "wrong"
    assert "stopped with" not in verdict.words


def parabola_through(points):
    def draw(ax, coefficients, ends):
        t = points(*ends)
        ax.plot(t, np.polyval(coefficients[::-1], t))

    return draw


def shuffled(values):
    return np.random.default_rng(0).permutation(values)


def times_the_fit_alone(method, response, train, test):
    start = process_time()
    fit = method(f"{response} ~ .", train)
    seconds = process_time() - start
    return seconds, np.mean(fit.predict(test) == test[response])


def times_the_guesses_alone(method, response, train, test):
    fit, start = method(f"{response} ~ .", train), process_time()
    guesses = fit.predict(test)
    return process_time() - start, np.mean(guesses == test[response])


def scores_afterwards(method, response, train, test):
    start = process_time()
    fit = method(f"{response} ~ .", train)
    fit.predict(test)
    return process_time() - start, np.mean(fit.predict(test) == test[response])


def rocs(called=np.greater, order=lambda thresholds: thresholds):
    def draw(ax, actual, probabilities, steps):
        for name, p in probabilities.items():
            calls = called(p.to_numpy()[:, None], order(np.arange(1, steps) / steps))
            ax.plot(calls[actual != name].mean(0), calls[actual == name].mean(0), label=name)

    return draw


def in_the_fits_order(fit, singles, *rest):
    return solution("7.4")(fit, [name for name in fit.params.index if name in singles], *rest)


def spine_class(slip=16.08, flat=28.135, steep=46.645, radius=117.36):
    def classify(v4, v5, v6):
        if v6 >= slip:
            return "SL"
        return "DH" if v4 < flat or (v5 < radius and v4 < steep) else "NO"

    return classify


def bias_by_theory(n, k, r, nreps):
    t, half = np.linspace(0, 1, r), (k + 1) / (n + 1) / 2
    return np.c_[np.clip(t, half, 1 - half) - t + 0.002, np.full(r, 0.002)]


@pytest.mark.parametrize(
    ("id", "function", "advice"),
    [
        ("1.5", then("1.5", lambda rest: 0 * rest), "values unchanged"),
        ("1.5", then("1.5", lambda rest: rest[[]]), "values unchanged"),
        ("1.5", then("1.5", lambda rest: rest.reset_index(drop=True)), "the other rows"),
        ("1.6a", parabola_through(lambda *ends: np.repeat(ends, 10)), "smooth"),
        ("1.6a", parabola_through(lambda *ends: shuffled(np.linspace(*ends))), "smooth"),
        ("5.2", then("5.2", lambda pair: (0.05, pair[1])), "two readings"),
        ("5.2", times_the_fit_alone, "after the predictions"),
        ("5.2", times_the_guesses_alone, "before the fit"),
        ("5.4", rocs(order=shuffled), "order of the thresholds"),
        ("5.4", rocs(called=np.greater_equal), "exceeds"),
        ("7.4", in_the_fits_order, "intervals for"),
        ("7.4", lambda fit, singles, *_: under_an_alias(fit, singles), "does without"),
        ("7.5", lambda fit, rows, call=rb.average_prediction: call(fit, rows), "does without"),
        ("7.5", lambda fit, rows: type(fit).predict(fit, rows).mean(), "does without"),
        ("9.6", lambda path: type(path).rsquared.__get__(path), "does without"),
        ("9.7a", then("9.7a", lambda table: table.to_numpy()), "a DataFrame"),
        ("9.7a", then("9.7a", lambda table: table.add_prefix("b_")), "named as in fit.params"),
        ("9.10a", lambda *given: solution("9.10a")(*given[:3], "forward"), "backward search"),
        ("9.10a", lambda *given: solution("9.10a")(*given[:3], "backward"), "forward search"),
        ("10.1", spine_class(slip=16.8), "the tree's class"),
        ("10.1", spine_class(flat=28.8), "the tree's class"),
        ("10.1", spine_class(steep=47.6), "the tree's class"),
        ("10.1", spine_class(radius=118.4), "the tree's class"),
        ("10.4", lambda fit, new=None, kind="": solution("10.4")(fit, new), 'kind="prob"'),
        ("10.4", lambda fit, new=None, kind="class": solution("10.4")(fit, None, kind), "new rows"),
        ("11.2", bias_by_theory, "mean that is simulated"),
        ("11.2", then("11.2", lambda bias: bias * [1, 0] + [0, 0.002]), "line that is simulated"),
        ("11.2", lambda n, k, r, nreps: solution("11.2")(n, k, r, 1000), "nreps"),
    ],
)
def test_a_near_miss_is_wrong(id, function, advice):
    verdict = mark(id, function)
    assert verdict.status == "wrong"
    assert advice in verdict.words


@pytest.mark.parametrize(
    ("id", "function"),
    [
        ("1.5", lambda data, training: data.drop(training.index)),
        ("1.6a", parabola_through(lambda low, high: np.linspace(high, low, 20))),
        ("5.2", scores_afterwards),
        ("5.4", rocs(order=np.flip)),
        ("10.1", spine_class(16.1, 28.1, 46.6, 117)),
    ],
)
def test_another_right_way_passes(id, function):
    assert mark(id, function).status == "right"
