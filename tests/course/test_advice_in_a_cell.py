"""Advice that a notebook's reader is given, obeyed to the letter from where they are."""

import re
import socket

import pytest
from nbformat import v4

import regbook as rb
from regbook.book.running import Run, execute, outputs_of
from regbook.book.workspace import refresh
from regbook.cli import main
from regbook.datastore.catalogue import catalogue
from regbook.datastore.search import search
from regbook.paths import NOTEBOOKS


@pytest.fixture
def in_exercises(tmp_path):
    """Give a function that runs cells in a working folder's exercises, and returns their text."""
    refresh(tmp_path, NOTEBOOKS)

    def run(*code):
        cells = [v4.new_code_cell(each, metadata={"tags": ["raises-exception"]}) for each in code]
        ran = Run(tmp_path, v4.new_notebook(cells=cells), folder=tmp_path / "exercises")
        execute([ran])
        assert ran.failure is None
        outputs = outputs_of(ran.notebook)
        return "\n".join(o.get("text") or o.get("evalue") or o.data["text/plain"] for o in outputs)

    return run


def test_a_wrong_answer_leads_to_the_solutions(in_exercises, tmp_path):
    verdict = in_exercises("import regbook as rb; rb.check_answer('1.7', [1, 2])")
    said = in_exercises(verdict.partition("by running: ")[2], "%run -m regbook lab --solutions")
    assert str(tmp_path / "solutions" / "01-setting-the-stage.ipynb") in said
    assert "running already" in said and not list(tmp_path.rglob("regbook-notebooks"))


def test_each_cure_for_missing_data_works(in_exercises, tmp_path, monkeypatch):
    found = search(catalogue()["enzyme"])
    (tmp_path / "a b").mkdir()
    (tmp_path / "a b" / found.file).write_bytes(found.content)
    monkeypatch.delenv("REGBOOK_DATA", raising=False)
    monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    require = "import regbook as rb; rb.require('enzyme'); print('all here')"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        setting, fresh = re.findall(r"(?m)^ +(%.*)$", in_exercises(require))
        said = in_exercises(fresh.replace("N", "4"), setting.replace("DIR", '"../a b"'), require)
        assert "04-generalized-and-nonlinear.new.ipynb" in said and "all here" in said
        monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path / "another cache"))
        (tmp_path / "a b" / found.file).rename(tmp_path / found.file)
        assert "all here" in in_exercises(require)


@pytest.mark.parametrize(("name", "ours"), [("knnest", "rb.knn("), ("ridgelm", "rb.ridge_trace(")])
def test_a_name_from_the_book_points_to_ours(name, ours):
    with pytest.raises(AttributeError, match=re.escape(ours)):
        getattr(rb, name)


def test_lab_refuses_the_widgets_that_it_cannot_show(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("regbook.course.lab.version", lambda _: "7.7.1")
    assert main(["lab", str(tmp_path)]) == 1
    assert "-m pip install --upgrade ipywidgets" in capsys.readouterr().err
