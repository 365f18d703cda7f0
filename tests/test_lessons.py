"""The form that lets a chapter be set as one week's work, and shown as one lecture."""

import re

import nbformat
import pytest

from regbook.book.key import CHAPTERS, notebook_of
from regbook.paths import NOTEBOOKS

LIBRARIES, BOOK = "## In statsmodels and scikit-learn", "## Against the book"
PARTS = [LIBRARIES, "## New terms", "## Going further", "## The mathematics", BOOK]


@pytest.fixture(params=CHAPTERS)
def cells(request):
    return nbformat.read(notebook_of(request.param, NOTEBOOKS), as_version=4).cells


def place_of(heading, cells):
    return next(place for place, cell in enumerate(cells) if heading in cell.source.splitlines())


def prose(cells):
    return [cell.source for cell in cells if cell.cell_type == "markdown"]


def code(cells):
    return [cell for cell in cells if cell.cell_type == "code"]


def test_its_parts_come_in_order_and_the_last_is_collapsed(cells):
    places = [place_of(part, cells) for part in PARTS]
    assert places == sorted(places)
    assert cells[places[-1]].metadata["jp-MarkdownHeadingCollapsed"]
    assert "minutes" in " ".join(prose(cells[:4]))


def test_its_lesson_fits_a_week_and_is_not_about_checks(cells):
    lesson = code(cells[: place_of(LIBRARIES, cells)])
    shown = [cell for cell in lesson if not cell.metadata.get("jupyter", {}).get("source_hidden")]
    assert len(shown) <= 28
    assert 4 * sum("rb.check(" in cell.source for cell in lesson) <= len(lesson)


def test_its_library_section_uses_no_regbook_but_load(cells):
    section = code(cells[place_of(LIBRARIES, cells) : place_of("## New terms", cells)])
    assert section and {n for c in section for n in re.findall(r"\brb\.(\w+)", c.source)} <= {
        "load"
    }


def test_each_question_has_one_right_answer_out_of_sight(cells):
    lesson = prose(cells[: place_of("## New terms", cells)])
    questions = [text for text in lesson if "**Question.**" in text]
    assert 6 <= len(questions) <= 10
    for question in questions:
        verdicts = re.findall(r"</summary>\s*(\w*)", question)
        assert verdicts.count("Yes") == 1 or "<summary>Answer<" in question, question


def test_each_task_folds_what_it_should_find(cells):
    tasks = [text for text in prose(cells) if "**Try this.**" in text]
    assert tasks and all("<details>" in task for task in tasks)


def test_it_makes_about_an_hour_of_slides(cells):
    kinds = [cell.metadata["slideshow"]["slide_type"] for cell in cells]
    assert 25 <= kinds.count("slide") <= 56


def test_its_formulas_would_mean_the_same_in_statsmodels(cells):
    early = code(cells[: place_of(BOOK, cells)])
    assert [cell.source for cell in early if re.search(r"\bI\([^)]*\^", cell.source)] == []


def test_it_ends_in_text_so_that_a_stopped_run_all_shows_its_error(cells):
    assert cells[-1].cell_type == "markdown"
