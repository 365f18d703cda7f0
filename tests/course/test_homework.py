"""A homework, from the instructor's notebook to the gradebook."""

import json
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat import v4

import regbook as rb
from regbook.book.running import execute, read_cleared
from regbook.cli import main
from regbook.course.homework.roster import read_roster
from regbook.course.homework.submissions import read_submissions

SOLUTION = {"tags": ["solution"]}


def source(path, *more):
    cells = [
        v4.new_markdown_cell("# Flowers"),
        v4.new_code_cell('student = "secret"  # your id', metadata={"tags": ["parameters"]}),
        v4.new_code_cell("import regbook as rb\nrows = rb.own_rows(rb.load('iris'), student)"),
        v4.new_code_cell("%time spread = rows['Petal.Length'].var() # secret", metadata=SOLUTION),
        v4.new_code_cell("rb.hand_in('a', spread, points=2)", metadata={"note": "secret"}),
        v4.new_code_cell("rb.hand_in('b', rows.iloc[:, :2].var(), points=3)"),
        v4.new_markdown_cell("Why?"),
        v4.new_markdown_cell("A secret reason.", metadata=SOLUTION),
        *more,
    ]
    nbformat.write(v4.new_notebook(cells=cells, metadata={"widgets": "secret"}), path)
    return str(path)


def right(id):
    rows = rb.own_rows(rb.load("iris"), id)
    return np.var(rows["Petal.Length"], ddof=1), np.var(rows.iloc[:, :2].to_numpy(), 0, ddof=1)


def submission(id, a, b, code="", used=None):
    """Format 1, written out, so that every later release must read it."""

    def cell(question, values):
        record = {"format": 1, "student": used or id, "question": question, "points": 99}
        record |= {"values": list(values), "labels": None}
        shown = {"application/vnd.regbook.answer+json": record}
        return v4.new_code_cell(code, outputs=[v4.new_output("display_data", shown)])

    cells = [v4.new_markdown_cell("# Flowers"), v4.new_code_cell(f"student = {id!r}")]
    return nbformat.writes(v4.new_notebook(cells=[*cells, cell("a", [a]), cell("b", b)]))


def test_the_class_gets_no_solution_and_a_student_who_works_it_gets_full_marks(tmp_path, capsys):
    solved, given = source(tmp_path / "solved.ipynb"), tmp_path / "given.ipynb"
    assert main(["homework", "give", solved, "-o", str(given)]) == 0
    assert "Warning" not in capsys.readouterr().out
    text = given.read_text(encoding="utf-8")
    assert "secret" not in text and "var(" not in text and "# your id" in text
    assert main(["homework", "give", solved, "-o", solved]) == 1

    for old, new in [
        ('student = \\"\\"', "student = ' Ann '"),
        ("spread = ...", "spread = rows['Petal.Length'].std() ** 2"),
        ("'b', ...", "'b', rows.iloc[:, [1, 0]].var()"),
        ("write your answer.*", "write your answer.* <script>Because.</script>"),
    ]:
        assert old in text
        text = text.replace(old, new)
    (work := tmp_path / "in" / "ann.ipynb").parent.mkdir()
    work.write_text(text, encoding="utf-8")
    execute([run := read_cleared(work)])
    nbformat.write(run.notebook, work)
    marks = tmp_path / "marks.csv"
    marks.write_text("marks added by hand", encoding="utf-8")
    assert main(["homework", "mark", solved, str(work.parent), "--csv", str(marks)]) == 0
    assert pd.read_csv(marks)[["student", "total"]].to_numpy().tolist() == [["ann", 5]]
    assert marks.with_stem("marks.earlier1").read_text(encoding="utf-8") == "marks added by hand"
    page = (tmp_path / "marks-feedback" / "ann.html").read_text(encoding="utf-8")
    assert "Why?" in page and "&lt;script&gt;Because." in page and "secret" not in page


def test_a_real_class_is_reported_and_never_guessed_at(tmp_path):
    ran = tmp_path / "ran"
    a, b = right("bob")
    files = {
        "smithann_11_90_hw.ipynb": submission("ANN", *right("ann"), f"open({str(ran)!r}, 'w')"),
        "Bob B_12_assignsubmission_file/hw.IPYNB": submission("bob", float(f"{a:.3g}"), 2 * b),
        "Bob B_12_assignsubmission_file/.ipynb_checkpoints/hw.ipynb": submission("bob", 0, b),
        "__MACOSX/._hw.ipynb": "junk",
        "cy.ipynb": submission("cy", *right("ann"), used="ann"),
        "di.ipynb": submission("di", *right("di")),
        "di (1).ipynb": submission("di", 0, [0, 0]),
        "ed.ipynb": nbformat.writes(v4.new_notebook(cells=[v4.new_code_cell("student='ed'")])),
        "cut.ipynb": submission("flo", *right("flo"))[:200],
        "odd.ipynb": json.dumps({"cells": 3}),
        "gate.ipynb": submission("=../gate", *right("=../gate")),
        "number.ipynb": submission("00123", *right("00123")),
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    roster = tmp_path / "roster.csv"
    roster.write_text("ID\nAnn\nbob\ncy\ndi\ned\nflo\n00123\n", encoding="utf-8")
    words = [source(tmp_path / "s.ipynb"), tmp_path / "all.zip", "--roster", roster]
    assert main(["homework", "mark", *map(str, words), "--csv", str(tmp_path / "m.csv")]) == 0
    marks = pd.read_csv(tmp_path / "m.csv", dtype={"student": str}).fillna({"notes": ""})
    named = marks.dropna(subset="student").set_index("student")
    totals = {"Ann": 5, "bob": 2, "cy": 0, "ed": 0, "flo": 0, "00123": 5, "'=../gate": 5}
    assert named.total.dropna().to_dict() == totals and not ran.exists()
    assert named.notes[["Ann", "bob", "00123"]].tolist() == ["", "", ""]
    for student, words in {
        "cy": "right for the rows of ann: a, b",
        "di": "2 files have this id",
        "ed": "never run",
        "flo": "No file",
        "'=../gate": "not on the roster",
    }.items():
        assert words in named.notes[student]
    assert marks.notes[marks.student.isna()].str.contains("damaged").tolist() == [True, True]
    pages = {page.stem: page.read_text("utf-8") for page in tmp_path.glob("m-feedback/*")}
    assert len(pages) == 6 and "ann" not in pages["cy"].lower()


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        ("rb.hand_in('c', len(rows))", 0, "question c hardly differ"),
        ("x = rows.loc[0].iloc[0]\nrb.hand_in('c', x * 1)", 0, "Question c fails for"),
        ("x = rows.index[5]\nrb.hand_in('c', x)", 1, "answer question c by itself"),
        ("import random\nrb.hand_in('c', [random.random() for _ in 'abcd'])", 1, "Seed"),
        ("rb.hand_in('a', 1)", 1, "same question"),
    ],
)
def test_give_finds_a_weak_question(tmp_path, capsys, code, status, words):
    solved = source(tmp_path / "s.ipynb", v4.new_code_cell(code))
    assert main(["homework", "give", solved, "-o", str(tmp_path / "g.ipynb")]) == status
    assert words in "".join(capsys.readouterr())
    assert (tmp_path / "g.ipynb").exists() == (status == 0)


def test_an_id_that_kills_the_instructors_kernel_costs_only_itself(tmp_path):
    solved = source(
        tmp_path / "s.ipynb", v4.new_code_cell("import os\nif student == 'a': os._exit(1)")
    )
    for id in "ab":
        (tmp_path / f"{id}.ipynb").write_text(submission(id, *right(id)), encoding="utf-8")
    assert main(["homework", "mark", solved, str(tmp_path), "--csv", str(tmp_path / "m.csv")]) == 0
    marks = pd.read_csv(tmp_path / "m.csv")
    assert marks.total.fillna(-1).tolist() == [-1, 5] and "by hand" in marks.notes[0]


@pytest.mark.parametrize("number", "123")
def test_a_shipped_homework_has_no_weak_question(tmp_path, capsys, number):
    assert main(["homework", "give", number, "-o", str(tmp_path / "g.ipynb")]) == 0
    assert capsys.readouterr().out.startswith("Wrote")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("zoé\nab1\ncd2\n", "utf-8"),
        ("Student list\r\n\r\nName;Login\r\nZ, Z;zoé\r\n;\r\nA;AB1 \r\nC;cd2\r\n", "cp1252"),
        ("Student list\nStudent ID\tMark\nzoé\t\nab1\t\ncd2\t\n", "utf-16"),
        (
            'Student,ID,SIS Login ID\n Points Possible,,\n"Z, Z",1,zoé\nA,2,ab1\nC,3,cd2',
            "utf-8-sig",
        ),
    ],
)
def test_a_roster_is_read_as_it_was_saved(tmp_path, text, encoding):
    (tmp_path / "r.csv").write_bytes(text.encode(encoding))
    assert list(read_roster(tmp_path / "r.csv", {"ab1"})) == ["zoé", "ab1", "cd2"]
    with pytest.raises(ValueError, match="No column"):
        read_roster(tmp_path / "r.csv", {"nobody"})


def test_a_zip_within_a_zip_is_opened(tmp_path):
    with zipfile.ZipFile(tmp_path / "inner.zip", "w") as inner:
        inner.writestr("hw.ipynb", submission("ann", 1, [2]))
    with zipfile.ZipFile(tmp_path / "outer.zip", "w") as outer:
        outer.write(tmp_path / "inner.zip", "Ann/work.zip")
    assert [s.student for s in read_submissions(Path(tmp_path / "outer.zip"), set())] == ["ann"]
