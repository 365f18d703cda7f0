"""A notebook's first cell, the cures that it gives, and the cells that can be done without."""

import subprocess

import pytest
from IPython.core.interactiveshell import InteractiveShell

import regbook as rb
from regbook.course.fetch import fetch
from regbook.datastore.missing import MissingDataError


@pytest.fixture
def shell(site, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setattr("regbook.datastore.needs._at_hand", {})
    monkeypatch.setattr(InteractiveShell, "init_sys_modules", lambda _: None)
    monkeypatch.setattr(InteractiveShell, "init_virtualenv", lambda _: None)
    monkeypatch.setattr(InteractiveShell, "init_history", lambda _: None)
    made = InteractiveShell()
    monkeypatch.setattr("IPython.get_ipython", lambda: made)
    site.offer("toy.csv")
    return made


def test_one_error_names_all_that_is_lacking(site):
    site.replies["here.csv"] = site.csv
    for name in ("one", "here", "two", "extra"):
        site.offer(f"{name}.csv", name=name)
    with pytest.raises(MissingDataError) as caught:
        rb.require("one", "here", "two", optional="extra")
    said = str(caught.value)
    assert all(f"/{name}.csv" in said for name in ("one", "two", "extra"))
    assert "here.csv" not in said


@pytest.mark.parametrize("saved", ["all.zip", "in/toy.csv"])
def test_a_file_beside_the_notebook_cures_it_packed_or_not(site, tmp_path, monkeypatch, saved):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    packed = site.archive("all.zip", {"in/toy.csv": site.csv})
    (tmp_path / saved).write_bytes(packed if saved == "all.zip" else site.csv)
    site.offer("all.zip#in/toy.csv")
    assert rb.load("toy").equals(site.table)
    assert site.asked == []


def test_the_command_in_the_message_runs_with_nothing_on_the_path(site, monkeypatch):
    site.offer("toy.csv")
    with pytest.raises(MissingDataError) as caught:
        rb.load("toy")
    command = str(caught.value).splitlines()[-1].strip().replace("DIR", "absent")
    monkeypatch.setenv("PATH", "")
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert "absent is not a folder" in done.stdout


def test_the_commands_in_a_notebooks_message_work_in_a_cell(site, shell, tmp_path, monkeypatch):
    shell.kernel = None
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REGBOOK_DATA", "")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(MissingDataError) as caught:
        rb.require("toy")
    lines = map(str.strip, str(caught.value).splitlines())
    name_folder, fresh = (line for line in lines if line.startswith(("%", "!")))

    (tmp_path / "My files").mkdir()
    (tmp_path / "My files" / "toy.csv").write_bytes(site.csv)
    exec(shell.transform_cell(name_folder.replace("DIR", "My files")), shell.user_ns)
    rb.require("toy")
    exec(shell.transform_cell(fresh.removesuffix("N") + "1"), shell.user_ns)
    assert (tmp_path / "01-setting-the-stage.ipynb").is_file()


def test_a_cell_is_skipped_until_its_data_come(site, shell, capsys):
    rb.require(optional="toy")
    assert "/toy.csv" in capsys.readouterr().out
    assert shell.run_cell_magic("needs", "toy", "x = 2\nx + 1") is None
    assert "Skipped" in capsys.readouterr().out
    assert "x" not in shell.user_ns

    site.replies["toy.csv"] = site.csv
    rb.require(optional="toy")
    assert shell.run_cell_magic("needs", "toy", "x = 2\nx + 1") == 3
    assert shell.user_ns["x"] == 2
    with pytest.raises(ZeroDivisionError):
        shell.run_cell_magic("needs", "toy", "y = 1 / 0")
    with pytest.raises(ValueError, match="got 'typo'"):
        shell.run_cell_magic("needs", "typo", "x")


def test_a_quiet_fetch_speaks_only_of_failure(site, capsys):
    site.offer("toy.csv")
    assert fetch(quiet=True) == 1
    assert "HTTP 404" in capsys.readouterr().out
    site.replies["toy.csv"] = site.csv
    assert fetch(quiet=True) == 0
    assert capsys.readouterr().out == ""
