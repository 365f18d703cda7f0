"""hints_followed/ has what a student types on following each hint, after the notebook's set-up.

That is run, and then any code in the hint that it has not used. `right` marks an answer.
"""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest

from regbook.book.key import notebook_of
from regbook.exercises.marking import mark
from regbook.exercises.problems import PRACTISED
from regbook.paths import NOTEBOOKS

R_NAMES = {"pnorm", "pmvnorm", "system.time", "parvsnonparplot"}

_files = sorted(Path(__file__).with_name("hints_followed").glob("*.txt"))
_text = "\n".join(path.read_text(encoding="utf-8") for path in _files)
_, *_parts = re.split(r"(?m)^## (\S+)\n", _text)
FOLLOWED = dict(zip(_parts[::2], _parts[1::2], strict=True))


def exercises(chapter):
    """Yield each exercise's number, the code in its hints, and the set-up that it adds."""
    cells = nbformat.read(notebook_of(chapter, NOTEBOOKS / "exercises"), 4).cells
    number, fragments, set_up = None, [], []
    for cell in cells:
        if heading := re.match(r"## (Exercise|Math problem) (\S+)", cell.source):
            yield number, fragments, set_up
            number, fragments, set_up = "M" * (heading[1] != "Exercise") + heading[2], [], []
        for hint in re.findall(r"(?s)Hint</summary>(.*?)</details>", cell.source):
            fragments += re.findall(r"`([^`]+)`", hint)
        if cell.cell_type == "code" and "rb.check_answer" not in cell.source:
            set_up.append(cell.source)
    yield number, fragments, set_up


def right(id, answer):
    verdict = mark(id, answer)
    assert verdict.status == "right", verdict


@pytest.fixture(autouse=True)
def no_figures_left(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: None)
    with plt.rc_context():
        yield
    plt.close("all")


@pytest.mark.parametrize("chapter", PRACTISED)
def test_the_code_in_every_hint_runs(chapter):
    notebook = {"right": right}
    for number, fragments, set_up in exercises(chapter):
        exec("\n".join(set_up), notebook)
        student, typed = dict(notebook), FOLLOWED.get(number, "")
        exec(compile(typed, f"Exercise {number}", "exec"), student)
        for fragment in set(fragments) - R_NAMES:
            if not all(piece in typed for piece in fragment.split("...")):
                eval(compile(fragment, f"Hint {number}: {fragment}", "eval"), student)
