"""An answer passes when typed to three figures, and as the solution's conclusion quotes it."""

import re

import nbformat
import pytest

from regbook.book.key import notebook_of
from regbook.exercises.figures import is_coarse
from regbook.exercises.marking import mark
from regbook.exercises.problems import PRACTISED, chapter_of, definite_answers
from regbook.paths import NOTEBOOKS

ANSWERS = {
    id: fields["expected"] if isinstance(fields["expected"], list) else [fields["expected"]]
    for chapter in PRACTISED
    for id, fields in definite_answers(chapter).items()
}
# Numbers in a conclusion that are near one of the answers, and mean something else.
OTHER_MEANINGS = {"3.1": {1}, "4.1": {1}, "4.3b": {0.899, 0.92}, "4.4": {3}, "6.4": {30, 32}}
OTHER_MEANINGS |= {"7.1a": {30}, "11.5a": {100}}


def conclusion(id):
    cells = nbformat.read(notebook_of(chapter_of(id), NOTEBOOKS / "solutions"), 4).cells
    heading = f"## Math problem {id[1:]}" if id.startswith("M") else f"## Exercise {id}"
    start = heading.rstrip("abcdef") + " "
    first = next(i for i, cell in enumerate(cells) if cell.source.startswith(start))
    return next(c.source for c in cells[first:] if c.source.startswith("**What to conclude"))


def resembles(number, value):
    """Say if a number could be the value: rounded, without its sign, or as a percentage."""
    sizes = abs(value), 100 * abs(value)
    return any(abs(abs(number) - size) < 0.02 * size or is_coarse(number, size) for size in sizes)


def quotations():
    """Yield each number in a conclusion that resembles an answer, and the places that it suits."""
    for id, values in ANSWERS.items():
        found = re.findall(r"−?\d+(?:,\d{3})*(?:\.\d+)?", conclusion(id))
        numbers = {float(number.replace(",", "").replace("−", "-")) for number in found}
        for number in sorted(numbers - OTHER_MEANINGS.get(id, set())):
            places = [
                i for i, x in enumerate(values) if isinstance(x, float) and resembles(number, x)
            ]
            if places:
                yield pytest.param(id, number, places, id=f"{id}-{number:g}")


@pytest.mark.parametrize(("id", "number", "places"), list(quotations()))
def test_a_quoted_answer_passes(id, number, places):
    values = ANSWERS[id]
    typed = ([*values[:i], number, *values[i + 1 :]] for i in places)
    assert "right" in {mark(id, answer).status for answer in typed}


@pytest.mark.parametrize("id", ANSWERS)
def test_an_answer_typed_to_three_figures_passes(id):
    typed = [float(f"{x:.3g}") if isinstance(x, float) else x for x in ANSWERS[id]]
    assert mark(id, typed).status == "right"
