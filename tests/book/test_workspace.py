import itertools
import os
import subprocess
import sys

import pytest

from regbook.book.workspace import RECORD, refresh


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


@pytest.fixture
def shipped(tmp_path):
    put(tmp_path / "shipped", {"a.ipynb": "a1", "b.ipynb": "b1"})
    return tmp_path / "shipped"


@pytest.fixture
def work(tmp_path, shipped):
    refresh(tmp_path / "my work", shipped)
    return tmp_path / "my work"


def test_solutions_come_only_when_asked_for(shipped, work):
    put(shipped, {"exercises/e.ipynb": "e", "solutions/s.ipynb": "s"})
    put(shipped, {"exercises/.ipynb_checkpoints/e.ipynb": "old"})
    assert refresh(work, shipped) == ["Copied 1 file."]
    assert held(work).keys() == {"a.ipynb", "b.ipynb", "exercises/e.ipynb"}
    refresh(work, shipped, solutions=True)
    assert held(work)["solutions/s.ipynb"] == "s"


def test_an_edit_is_left_alone_and_a_deleted_file_comes_back(shipped, work):
    put(work, {"a.ipynb": "mine"})
    (work / "b.ipynb").unlink()
    refresh(work, shipped)
    assert held(work) == {"a.ipynb": "mine", "b.ipynb": "b1"}


def test_an_upgrade_updates_the_untouched_and_offers_the_rest_once(shipped, work):
    put(work, {"a.ipynb": "mine"})
    put(shipped, {"a.ipynb": "a2", "b.ipynb": "b2"})
    kept, updated, explanation = refresh(work, shipped)
    assert "a.new.ipynb" in kept and "Updated b.ipynb" in updated and ".new" in explanation
    assert held(work) == {"a.ipynb": "mine", "a.new.ipynb": "a2", "b.ipynb": "b2"}
    (work / "a.new.ipynb").unlink()
    assert refresh(work, shipped) == []
    assert held(work) == {"a.ipynb": "mine", "b.ipynb": "b2"}


def test_an_edited_offer_survives_the_next_upgrade(shipped, work):
    put(work, {"a.ipynb": "mine", "a.new.ipynb": "mine too"})
    put(shipped, {"a.ipynb": "a3"})
    refresh(work, shipped)
    assert held(work).items() >= {"a.new.ipynb": "mine too", "a.new2.ipynb": "a3"}.items()


@pytest.mark.parametrize("record", ["", "[1]", "null", '{"a.ipynb": 3}'])
def test_a_damaged_record_costs_no_edit(shipped, work, record):
    put(work, {"a.ipynb": "mine", RECORD: record})
    refresh(work, shipped)
    assert held(work) == {"a.ipynb": "mine", "a.new.ipynb": "a1", "b.ipynb": "b1"}


@pytest.mark.parametrize("fatal_write", range(4))
def test_a_stop_during_any_write_loses_nothing(shipped, work, monkeypatch, fatal_write):
    put(work, {"a.ipynb": "mine"})
    put(shipped, {"a.ipynb": "a2", "b.ipynb": "b2", "c.ipynb": "c2"})
    writes = itertools.count()

    def stop_half_way(descriptor):
        if next(writes) == fatal_write:
            os.ftruncate(descriptor, 1)
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", stop_half_way)
    with pytest.raises(KeyboardInterrupt):
        refresh(work, shipped)
    assert held(work)["a.ipynb"] == "mine" and held(work)["b.ipynb"] in ("b1", "b2")
    refresh(work, shipped)
    assert held(work) == {"a.ipynb": "mine", "a.new.ipynb": "a2", "b.ipynb": "b2", "c.ipynb": "c2"}


def test_a_kill_with_no_time_to_tidy_loses_nothing(shipped, work):
    put(work, {"a.ipynb": "mine"})
    put(shipped, {"a.ipynb": "a2", "b.ipynb": "b2"})
    die_while_writing = (
        "import os, sys, pathlib; from regbook.book.workspace import refresh; "
        "os.fsync = lambda _: os._exit(9); refresh(*map(pathlib.Path, sys.argv[1:]))"
    )
    assert subprocess.run([sys.executable, "-c", die_while_writing, work, shipped]).returncode == 9
    refresh(work, shipped)
    notebooks = {name: text for name, text in held(work).items() if name.endswith(".ipynb")}
    assert notebooks == {"a.ipynb": "mine", "a.new.ipynb": "a2", "b.ipynb": "b2"}


@pytest.mark.parametrize("inside", [".", "exercises", "../shipped"])
def test_the_shipped_folder_is_refused(shipped, inside):
    with pytest.raises(ValueError, match="originals"):
        refresh(shipped / inside, shipped)
    assert len(list(shipped.iterdir())) == 2


def test_a_file_is_no_folder(shipped, work):
    with pytest.raises(ValueError, match="is a file"):
        refresh(work / "a.ipynb", shipped)
