import ast
import re
import runpy

import nbformat
import pytest

from regbook.book.key import notebook_of
from regbook.book.running import outputs_of
from regbook.exercises.problems import PRACTISED, problems
from regbook.paths import NOTEBOOKS

student_copy = runpy.run_path(NOTEBOOKS.parent / "scripts/write_exercises.py")["exercises"]

# The book's Data and Mini-CRAN problems, which have the first numbers in each chapter.
COUNTS = dict(zip(PRACTISED, [6, 6, 3, 3, 6, 10, 5, 3, 10, 6, 3, 5, 0], strict=False))

pytestmark = pytest.mark.parametrize("chapter", PRACTISED)


def read(folder, chapter):
    return nbformat.read(notebook_of(chapter, NOTEBOOKS / folder), as_version=4)


def marks(notebook):
    records = (output.get("metadata", {}).get("regbook", {}) for output in outputs_of(notebook))
    return {(record["exercise"], record["status"]) for record in records if "exercise" in record}


def content(notebook):
    """Return the cells, apart from the layout of their code."""
    return [
        ast.dump(ast.parse(cell.source)) if cell.cell_type == "code" else cell.source
        for cell in notebook.cells
    ]


def test_every_problem_has_a_hint_and_a_check_or_a_list(chapter):
    text = "\n".join(cell.source for cell in read("exercises", chapter).cells)
    found = re.findall(r"(?ms)^## Exercise \w+\.(\d+)(.*?)(?=^## |\Z)", text)
    assert sorted(int(number) for number, _ in found) == list(range(1, len(found) + 1))
    assert len(found) >= COUNTS[chapter] + 2
    for number, body in found:
        assert body.partition("\n")[0].endswith("(ours)") == (int(number) > COUNTS[chapter])
        assert "<summary>Hint</summary>" in body
        assert "rb.check_answer" in body or "A good answer covers" in body


def test_each_check_accepts_the_solution(chapter):
    assert marks(read("solutions", chapter)) == {(id, "right") for id in problems(chapter)}


def test_the_untouched_exercises_are_not_attempted(chapter):
    assert marks(read("exercises", chapter)) == {(id, "not attempted") for id in problems(chapter)}


def test_the_exercises_are_not_stale(chapter):
    fresh = student_copy(read("solutions", chapter))
    assert content(read("exercises", chapter)) == content(fresh), "run scripts/write_exercises.py"


def test_the_chapter_links_to_its_exercises(chapter):
    name = notebook_of(chapter, NOTEBOOKS).name
    assert any(f"(exercises/{name})" in cell.source for cell in read("", chapter).cells)
