import pytest

from regbook.book.workspace import refresh
from regbook.cli import main
from regbook.paths import NOTEBOOKS

NAME = "01-setting-the-stage.ipynb"


@pytest.mark.parametrize("run_in", [".", "regbook-notebooks", "regbook-notebooks/exercises"])
def test_it_gives_a_clean_copy_and_keeps_every_edit(tmp_path, monkeypatch, capsys, run_in):
    folder = tmp_path / "regbook-notebooks"
    refresh(folder, NOTEBOOKS)
    edited = [folder / NAME, (folder / NAME).with_suffix(".new.ipynb")]
    for path in edited:
        path.write_bytes(b"mine")
    monkeypatch.chdir(tmp_path / run_in)
    assert main(["fresh", "1"]) == 0
    clean = (folder / NAME).with_suffix(".new2.ipynb")
    assert clean.name in capsys.readouterr().out
    assert clean.read_bytes() == (NOTEBOOKS / NAME).read_bytes()
    assert {path.read_bytes() for path in edited} == {b"mine"}


def test_it_refuses_an_unknown_chapter(tmp_path, capsys):
    assert main(["fresh", "99", str(tmp_path)]) == 1
    assert "'99'" in capsys.readouterr().err
