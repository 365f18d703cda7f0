import os
import subprocess
import sys
from pathlib import Path

import pytest

from regbook.cli import main
from regbook.paths import NOTEBOOKS


@pytest.fixture
def arguments_of(monkeypatch):
    """Give a function that runs a command line and returns what reached `target`."""

    def run(target, line):
        calls = []
        monkeypatch.setattr(target, lambda *arguments: calls.append(arguments) or 7)
        assert main(line.split()) == 7
        return calls[0]

    return run


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "regbook", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert "verify" in done.stdout
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "argparse" in loaded
    assert not loaded & {"numpy", "pandas", "nbformat", "IPython", "jupyterlab"}


def test_no_command_shows_the_help(capsys):
    with pytest.raises(SystemExit, match="0"):
        main([])
    assert "usage: regbook" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "folder", "solutions", "for_jupyter"),
    [
        ("lab", None, False, []),
        ("lab --port 8890", None, False, ["--port", "8890"]),
        ("lab --solutions mine --no-browser", Path("mine"), True, ["--no-browser"]),
        ("lab mine --no-browser --solutions", Path("mine"), True, ["--no-browser"]),
    ],
)
def test_lab_passes_other_options_on(arguments_of, line, folder, solutions, for_jupyter):
    assert arguments_of("regbook.course.lab.lab", line) == (folder, solutions, for_jupyter)


@pytest.mark.parametrize(("line", "source"), [("fetch", None), ("fetch --from usb", Path("usb"))])
def test_fetch_takes_a_folder(arguments_of, line, source):
    assert arguments_of("regbook.course.fetch.fetch", line) == (source, False)


def test_site_says_what_to_open(monkeypatch, capsys):
    monkeypatch.setattr("regbook.course.site.build_site", lambda *given, **more: (*given, more))
    monkeypatch.setattr("regbook.course.site_contents.book_contents", lambda _, *chosen: chosen)
    assert main(["site", "web", "--solutions", "--add", "a.ipynb"]) == 0
    given = Path("web"), (True, [Path("a.ipynb")]), {"stills": False}
    assert capsys.readouterr().out == f"Open {given}\n"


def test_verify_runs_the_shipped_notebooks(arguments_of):
    arguments = arguments_of("regbook.course.verify.verify", "verify 1 a --timeout 5")
    assert arguments == (["1", "a"], NOTEBOOKS, 5)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("lecture 8", ("8", 8866, True, None, False)),
        ("lecture a --no-browser --port 9000", ("a", 9000, False, None, False)),
        ("lecture 8 --sliders --export a.html", ("8", 8866, True, Path("a.html"), True)),
    ],
)
def test_lecture_takes_a_chapter(arguments_of, line, expected):
    assert arguments_of("regbook.course.lecture.lecture", line) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lecture", "14"], "no chapter '14'"),
        (["lecture", "absent.ipynb"], "no notebook"),
        (["lecture", "8", "--port", "70000"], "--port must be"),
        (["verify", "13"], "no chapter '13'"),
        (["verify", "--timeout", "0"], "--timeout must be"),
        (["lab", str(NOTEBOOKS)], "originals"),
        (["lab", str(Path(__file__) / "below-a-file")], "below-a-file"),
    ],
)
def test_an_error_is_one_line(capsys, words, message):
    assert main(words) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("regbook: ") and message in line


def test_output_survives_a_narrow_encoding(tmp_path):
    command = [sys.executable, "-m", "regbook", "verify", "1", "--notebooks", tmp_path / "λ"]
    done = subprocess.run(
        command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert b"0 of 47 results" in done.stdout and b"Traceback" not in done.stderr
