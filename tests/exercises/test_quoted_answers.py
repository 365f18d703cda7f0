"""An answer that a solution's conclusion quotes passes, typed as it stands there."""

import re

import nbformat
import pytest

from regbook.book.key import notebook_of
from regbook.exercises.figures import is_coarse
from regbook.exercises.marking import mark
from regbook.exercises.problems import CHAPTERS, definite_answers
from regbook.paths import NOTEBOOKS

ANSWERS = {id: fields["expected"] for n in CHAPTERS for id, fields in definite_answers(n).items()}
# Numbers in a conclusion that are near one of the answers, and mean something else.
OTHER_MEANINGS = {"3.1": {1}, "4.4": {3}, "6.4": {30, 32}, "7.1a": {30}, "11.5a": {100}}


def quoted(id):
    """Return the numbers in an exercise's conclusion."""
    chapter, exercise = id.split(".")[0], id.rstrip("abc")
    cells = nbformat.read(notebook_of(f"ch{int(chapter):02}", NOTEBOOKS / "solutions"), 4).cells
    first = next(i for i, c in enumerate(cells) if c.source.startswith(f"## Exercise {exercise} "))
    text = next(c.source for c in cells[first:] if c.source.startswith("**What to conclude"))
    numbers = re.findall(r"−?\d+(?:,\d{3})*(?:\.\d+)?", text)
    return {float(number.replace(",", "").replace("−", "-")) for number in numbers}


def resembles(number, value):
    """Say if a number could be the value: rounded, without its sign, or as a percentage."""
    sizes = abs(value), 100 * abs(value)
    return any(abs(abs(number) - size) < 0.02 * size or is_coarse(number, size) for size in sizes)


@pytest.mark.parametrize("id", ANSWERS)
def test_a_quoted_answer_passes(id):
    values = ANSWERS[id] if isinstance(ANSWERS[id], list) else [ANSWERS[id]]
    numbers, failing = quoted(id) - OTHER_MEANINGS.get(id, set()), set()
    for number in numbers:
        near = [i for i, x in enumerate(values) if isinstance(x, float) and resembles(number, x)]
        typed = ([*values[:i], number, *values[i + 1 :]] for i in near)
        if near and all(mark(id, answer).status != "right" for answer in typed):
            failing.add(number)
    assert not failing
