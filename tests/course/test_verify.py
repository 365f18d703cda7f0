import csv

import nbformat
import pytest

from regbook.book.key import notebook_of, results_of
from regbook.cli import main
from regbook.course.submissions import by_student, chapters_practised, holds_exercises
from regbook.course.verify import verify
from regbook.exercises.problems import PRACTISED, problems
from regbook.paths import NOTEBOOKS


def recording(values_by_id):
    """Return a cell that displays a tick for each id, whatever its values are."""
    return f"""for id, values in {values_by_id!r}.items():
    record = {{"regbook": {{"id": id, "values": values}}}}
    display({{"text/plain": "✓ " + id}}, metadata=record, raw=True)"""


def right_values(chapter):
    return {id: [row.expected for row in r.rows] for id, r in results_of(chapter).items()}


def test_a_right_chapter_passes_and_is_not_written_to(write_notebook, tmp_path, capsys):
    path = write_notebook("01-a.ipynb", recording(right_values("ch01")))
    before = path.read_bytes()
    assert verify(["1", "ch01"], tmp_path, 60) == 0
    lines = capsys.readouterr().out.splitlines()
    assert " ".join(lines[1].split()) == "Chapter 1 40/40 - 1/1 1/1 - 1/1 4/4 47/47"
    assert lines[-1] == "47 of 47 results reproduced (the whole book has 443)"
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


def test_a_mismatch_an_omission_and_an_error_each_fail(write_notebook, tmp_path, capsys):
    wrong = recording({"1.6:n": [1016]})
    write_notebook("01-a.ipynb", wrong, recording(right_values("ch01")))
    values = right_values("ch02")
    omitted, _ = values.popitem()
    write_notebook("02-a.ipynb", recording(values))
    write_notebook("03-a.ipynb", recording(right_values("ch03")), "1 / 0")
    assert verify(["1", "2", "3"], tmp_path, 60) == 1
    report = capsys.readouterr().out
    assert report.count("FAILED") == 3 and "46/47" in report
    assert f"Never checked: {omitted}\n" in report
    assert "03-a.ipynb stopped in cell 2: ZeroDivisionError" in report


def test_stored_outputs_count_for_nothing(tmp_path, capsys):
    record = {"regbook": {"id": "1.6:n", "values": [1015]}}
    output = nbformat.v4.new_output("display_data", {"text/plain": "✓"}, metadata=record)
    cells = [nbformat.v4.new_code_cell(source, outputs=[output]) for source in ("1 / 0", "x", "")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "01-a.ipynb")
    assert verify(["1"], tmp_path, 60) == 1
    assert "\n0 of 47 results" in capsys.readouterr().out


def test_missing_notebooks_fail(tmp_path, capsys):
    assert verify([], tmp_path, 60) == 1
    report = capsys.readouterr().out
    assert report.count("No notebook") == 13
    assert report.endswith("\n0 of 443 results reproduced\n")


SHIPPED = "02-linear-models.ipynb"
IMPORT = "import regbook as rb"
RIGHT = 'rb.check_answer("2.4", lambda p, noise: p / (p + noise))'
WRONG = 'rb.check_answer("2.2", [0, 1])'
BLANK = 'rb.check_answer("2.5", ...)'


def marked(folder, *options):
    """Verify a folder, and return the exit status and the CSV's rows by student."""
    sheet = folder / "marks.csv"
    status = main(["verify", *options, "--notebooks", str(folder), "--csv", str(sheet)])
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return status, {row["student"]: row for row in csv.DictReader(file)}


def test_one_students_exercises_are_marked_past_an_error(write_notebook, tmp_path, capsys):
    path = write_notebook(SHIPPED, IMPORT, WRONG, "1 / 0", RIGHT, BLANK)
    before = path.read_bytes()
    status, rows = marked(tmp_path)
    marks = [rows[tmp_path.name][f"exercise {id}"] for id in ("2.4", "2.2", "2.5", "2.6")]
    assert status == 1 and marks == ["right", "wrong", "not attempted", "not run"]
    printed = capsys.readouterr()
    count = sum(not id.startswith("M") for id in problems("ch02"))
    assert f"1 of {count} right\n  right          2.4\n  wrong          2.2" in printed.out
    assert f"{SHIPPED}, cell 3: ZeroDivisionError" in printed.out
    assert "runs the code" in printed.err and path.read_bytes() == before


def test_no_submission_stops_the_rest(write_notebook, tmp_path):
    for name in ("absent", "crashes", "damaged", "hangs", "works"):
        (tmp_path / name).mkdir()
    write_notebook("crashes/02-a.ipynb", "import os; os._exit(1)", IMPORT, RIGHT)
    write_notebook("hangs/02-a.ipynb", "import time; time.sleep(600)", IMPORT, RIGHT)
    whole = write_notebook("works/02-a.ipynb", IMPORT, RIGHT).read_text()
    (tmp_path / "damaged/02-a.ipynb").write_text(whole[:-20])
    _, rows = marked(tmp_path, "2", "--timeout", "20")
    assert {name: row["exercise 2.4"] for name, row in rows.items()} == {
        "absent": "not attempted",
        "crashes": "not run",
        "damaged": "not run",
        "hangs": "not run",
        "works": "right",
    }
    reasons = ["No notebook", "kernel died", "not a readable", "still running"]
    assert all(reason in row["notes"] for reason, row in zip(reasons, rows.values(), strict=False))


def test_names_stay_text_in_the_csv(write_notebook, tmp_path):
    for name in ("=1+1", "007", "Zoë, B"):
        write_notebook(f"{name}.ipynb", f"# {RIGHT}")
    status, rows = marked(tmp_path, "3")  # Nobody has handed in this chapter.
    assert status == 0 and set(rows) == {"'=1+1", "'007", "Zoë, B"}


def test_checkpoints_and_solutions_are_not_a_students_work(write_notebook, tmp_path):
    for folder in ("exercises", "exercises/.ipynb_checkpoints", "solutions"):
        (tmp_path / "ann" / folder).mkdir(parents=True)
        write_notebook(f"ann/{folder}/02-a.ipynb", RIGHT)
    assert by_student(tmp_path) == {"ann": [tmp_path / "ann/exercises/02-a.ipynb"]}


def test_exercises_are_told_from_chapters():
    assert holds_exercises(NOTEBOOKS / "exercises") and not holds_exercises(NOTEBOOKS)


def test_marks_are_only_for_exercises(capsys):
    assert main(["verify", "--csv", "marks.csv"]) == 1
    assert "--csv is for exercises" in capsys.readouterr().err


def test_only_an_exact_shipped_name_means_not_renamed(write_notebook, tmp_path):
    renamed = ["02-linear-models-ann", "02-linear-models-bob", "02-linear-models (1)", "21-dan"]
    for name in [*renamed, "02-linear-models", "03-assumptions"]:
        write_notebook(f"{name}.ipynb", RIGHT)
    counts = {name: len(paths) for name, paths in by_student(tmp_path).items()}
    assert counts == dict.fromkeys(renamed, 1) | {tmp_path.name: 2}


def test_a_notebook_and_a_folder_of_one_name_are_two_students(write_notebook, tmp_path):
    (tmp_path / "ann").mkdir()
    write_notebook(f"ann/{SHIPPED}", RIGHT)
    write_notebook("ann.ipynb", RIGHT)
    assert list(by_student(tmp_path)) == ["ann", "ann.ipynb"]


@pytest.mark.parametrize("chapter", PRACTISED)
def test_a_notebook_is_recognised_without_its_title(chapter, tmp_path):
    notebook = nbformat.read(notebook_of(chapter, NOTEBOOKS / "solutions"), 4)
    notebook.cells[0] = nbformat.v4.new_code_cell('rb.check("1.6:n", 1015)')
    nbformat.write(notebook, tmp_path / "ann.ipynb")
    assert chapters_practised(tmp_path / "ann.ipynb") == {chapter}


@pytest.mark.parametrize(("notebook", "data"), [("ann", ""), ("ann/week/work", "ann/week")])
def test_a_file_beside_a_notebook_is_there_and_is_not_changed(
    write_notebook, tmp_path, notebook, data
):
    (tmp_path / data).mkdir(parents=True, exist_ok=True)
    (tmp_path / data / "power.csv").write_text("1")
    reading = "power = int(open('power.csv').read()); open('power.csv', 'w').write('2')"
    write_notebook(f"{notebook}.ipynb", IMPORT, reading, RIGHT.replace("p / ", "p**power / "))
    _, rows = marked(tmp_path)
    assert rows["ann"]["exercise 2.4"] == "right"
    assert (tmp_path / data / "power.csv").read_text() == "1"
