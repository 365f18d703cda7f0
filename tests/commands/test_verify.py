import nbformat

from regbook.book.key import results_of
from regbook.commands.verify import verify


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
