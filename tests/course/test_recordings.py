import pytest
from nbformat import v4, write

from regbook.course import fresh_outputs, recordings
from regbook.course.chapters import find_notebook
from regbook.course.lecture import lecture
from regbook.course.rendering import render
from regbook.course.slides import explorer_screens

code, prose = v4.new_code_cell, v4.new_markdown_cell

MINE = """
import regbook as rb
def mine():
    n = rb.explore.whole("n", 0, 2, 1)
    return rb.explore.Explorer(rb.explore.panels()[0], lambda n: {}, n=n)
"""


@pytest.fixture
def saved(tmp_path):
    def save(*cells):
        write(v4.new_notebook(cells=list(cells)), tmp_path / "mine.ipynb")
        return tmp_path / "mine.ipynb"

    return save


@pytest.mark.parametrize(
    ("name", "start"),
    [("8", "08-"), ("0", "00-"), ("start", "00-"), ("13", "13-"), ("A", "appendix-a-")],
)
def test_a_chapter_is_found_by_name(name, start):
    assert find_notebook(name).name.startswith(start)


def test_each_explorer_shown_is_a_screen_with_its_own_question_notes_or_failure(saved):
    path = saved(
        code(MINE),
        code("unrelated = 1 / 0"),
        prose("## 1.2 Topic\n\n### Explore: how many?\n\nThe data.\n\n```\n# a comment\n```"),
        code("held = mine()"),
        code("held"),
        prose("**Try this.** Slide.\n\nThe next topic.\n\n## 1.3 Next\n\nAfter."),
        code("mine()"),
        prose("### Explore: k or λ?"),
        code("rows = rb.load('lost')"),
        code("rb.explore.knn('y ~ x', rows)"),
    )
    notebook = recordings.recorded([path])[path]
    first, second, _ = screens = list(explorer_screens(render(notebook)))
    assert [screen.title for screen in screens] == ["How many?", "1.3 Next", "k or λ?"]
    notes = " ".join(" ".join(part.text for part in first.notes).split())
    assert notes == "The data.# a comment Try this. Slide." and not second.notes
    assert first.content[0].script.text and second.content[0].script.text
    (failure,) = recordings.failures(notebook)
    assert "'rows'" in failure and "'lost'" in failure and "Zero" not in failure


def test_a_notebook_is_run_only_as_far_as_something_is_lacking(saved):
    stored = [v4.new_output("stream", text="as stored")]
    path = saved(
        code("print('fresh')"), code("open('too far', 'w')", execution_count=1, outputs=stored)
    )
    cells = recordings.recorded([path])[path].cells
    assert [cell.outputs[0].text for cell in cells] == ["fresh\n", "as stored"]
    assert not (path.parent / "too far").exists()


def test_the_numbers_in_a_task_are_found():
    text = "Go to $k = 1,500$, then −0.5 and 2. See Section 5.9, (8.16), PC12 and 90%."
    assert fresh_outputs._numbers_in(text) == [-0.5, 2, 1500]


def test_a_chapter_is_recorded_once_and_a_reader_s_own_each_time(saved, tmp_path, monkeypatch):
    recorded = []

    def record(paths):
        recorded.extend(paths)
        return [{0: [v4.new_output("stream", text="abc")]} for _ in paths]

    monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path))
    monkeypatch.setattr(recordings, "fresh_outputs", record)
    chapter, own = find_notebook("8"), saved(code(MINE))
    assert recordings.recorded([chapter, own]) == recordings.recorded([chapter, own])
    monkeypatch.setattr("regbook.course.kept._package_digest", lambda: b"upgraded")
    recordings.recorded([chapter])
    assert recorded == [chapter, own, own, chapter]


def test_a_notebook_with_no_explorer_or_an_export_over_it_is_refused(saved):
    path = saved(prose("Only words."), code("1"))
    with pytest.raises(ValueError, match=r"mine\.ipynb has no explorer"):
        lecture(str(path), 8866, False)
    with pytest.raises(ValueError, match=r"needs an \.html file"):
        lecture(str(path), 8866, False, export=path)
