import pytest
from nbformat import v4, write

from regbook.course import deck, recordings
from regbook.course.lecture import find_notebook, lecture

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
        prose("## 1.2 Topic\n\nBefore.\n\n### Explore: how many?\n\nThe <b>data."),
        code("held = mine()"),
        code("held"),
        prose("**Try this.** Slide.\n\nThe next topic.\n\n## 1.3 Next\n\nAfter."),
        code("mine()"),
        prose("### Explore: k or λ?"),
        code("rows = rb.load('lost')"),
        code("rb.explore.knn('y ~ x', rows)"),
        prose("## The end"),
        code("open('too far', 'w')"),
    )
    first, second, failed = recordings.screens_of([path])[path]
    assert [s.question for s in (first, second, failed)] == ["How many?", "1.3 Next", "k or λ?"]
    assert first.notes == "<p>The &lt;b&gt;data.</p>\n<p><strong>Try this.</strong> Slide.</p>\n"
    assert first.recording and second.recording and not second.notes
    assert (
        "'rows'" in failed.failure and "'lost'" in failed.failure and "Zero" not in failed.failure
    )
    assert not (path.parent / "too far").exists()


def test_the_numbers_in_a_task_are_found():
    text = "Go to $k = 1,500$, then −0.5 and 2. See Section 5.9, (8.16), PC12 and 90%."
    assert deck._numbers_in(text) == [-0.5, 2, 1500]


def test_a_chapter_is_recorded_once_and_a_reader_s_own_each_time(saved, tmp_path, monkeypatch):
    recorded = []

    def record(paths):
        recorded.extend(paths)
        return [[recordings.Screen(0, "?", "", "", "abc")] for _ in paths]

    monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path))
    monkeypatch.setattr(deck, "record_notebooks", record)
    chapter, own = find_notebook("8"), saved(code(MINE))
    assert recordings.screens_of([chapter, own]) == recordings.screens_of([chapter, own])
    monkeypatch.setattr(recordings, "_package_digest", lambda: b"upgraded")
    recordings.screens_of([chapter])
    assert recorded == [chapter, own, own, chapter]


def test_a_notebook_with_no_explorer_or_an_export_over_it_is_refused(saved):
    path = saved(prose("Only words."), code("1"))
    with pytest.raises(ValueError, match=r"mine\.ipynb has no explorer"):
        lecture(str(path), 8866, False)
    with pytest.raises(ValueError, match=r"needs an \.html file"):
        lecture(str(path), 8866, False, export=path)
