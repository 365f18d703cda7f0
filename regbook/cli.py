"""The `regbook` command. Each subcommand imports what it needs, so that help is instant."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from regbook.book import CELL_SECONDS
from regbook.common.arguments import require_whole
from regbook.paths import NOTEBOOKS, SHIPPED

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a Windows pipe cannot encode a tick
    arguments = _parse(list(sys.argv[1:] if argv is None else argv))
    try:
        return arguments.run(arguments)
    except (OSError, ValueError) as error:
        print(f"regbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("regbook: interrupted", file=sys.stderr)
        return INTERRUPTED


def _parse(words: list[str]) -> Namespace:
    parser = ArgumentParser(
        prog="regbook",
        description="The Python companion to Matloff's Statistical Regression and Classification.",
    )
    parser.add_argument("--version", action="version", version=f"regbook {version('regbook')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, (summary, declare, run) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(run=run)
        declare(command)
    ours, for_jupyter = _split_for_jupyter(words)
    return parser.parse_args(ours or ["--help"], Namespace(for_jupyter=for_jupyter))


def _split_for_jupyter(words: list[str]) -> tuple[list[str], list[str]]:
    """Give Jupyter all from the first option that `lab` lacks: in `--port 8890`, 8890 is no DIR."""
    if words[:1] != ["lab"]:
        return words, []
    ours: list[str] = []
    theirs: list[str] = []
    for word in words:
        is_ours = word in ("-h", "--help", "--solutions") or not (theirs or word.startswith("-"))
        (ours if is_ours else theirs).append(word)
    return ours, theirs


def _declare_lab(command: ArgumentParser) -> None:
    command.add_argument(
        "folder",
        nargs="?",
        type=Path,
        metavar="DIR",
        help="where your copies go (default: regbook-notebooks); your edits are never overwritten",
    )
    command.add_argument("--solutions", action="store_true", help="copy the solutions too")
    command.epilog = "Other options, such as --no-browser, go to JupyterLab. Put them after DIR."


def _lab(arguments: Namespace) -> int:
    from regbook.course.lab import lab

    return lab(arguments.folder, arguments.solutions, arguments.for_jupyter)


def _declare_fresh(command: ArgumentParser) -> None:
    command.add_argument("chapter", metavar="CHAPTER", help="1 to 13, start, a, or homework-1")
    command.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="default: the folder of your notebooks"
    )
    command.add_argument("--solutions", action="store_true", help="copy the chapter's solutions")


def _fresh(arguments: Namespace) -> int:
    from regbook.course.fresh import fresh

    return fresh(arguments.chapter, arguments.folder, arguments.solutions)


def _declare_fetch(command: ArgumentParser) -> None:
    command.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="DIR",
        help="take the source files from this folder, with no network",
    )
    command.add_argument("--quiet", action="store_true", help="print only what went wrong")


def _fetch(arguments: Namespace) -> int:
    from regbook.course.fetch import fetch

    return fetch(arguments.source, arguments.quiet)


def _declare_verify(command: ArgumentParser) -> None:
    command.add_argument(
        "chapters", nargs="*", metavar="CHAPTER", help="1 to 12, or a (default: the whole book)"
    )
    command.add_argument(
        "--notebooks",
        type=Path,
        default=NOTEBOOKS,
        metavar="DIR",
        help="run the notebooks in this folder, not the shipped ones; none is written to. "
        "A folder of exercises, or of students' submissions, is marked: this runs their code",
    )
    command.add_argument(
        "--csv", type=Path, metavar="FILE", help="write the marks of the exercises to this file"
    )
    command.add_argument(
        "--timeout",
        type=int,
        default=CELL_SECONDS,
        metavar="SECONDS",
        help="the time limit on each cell (default: %(default)s)",
    )


def _verify(arguments: Namespace) -> int:
    from regbook.course.submissions import holds_exercises
    from regbook.course.verify import verify
    from regbook.course.verify_exercises import verify_exercises

    cell_seconds = require_whole("--timeout", arguments.timeout)
    if holds_exercises(arguments.notebooks):
        return verify_exercises(
            arguments.chapters, arguments.notebooks, cell_seconds, arguments.csv
        )
    if arguments.csv:
        raise ValueError("--csv is for exercises. Give --notebooks a folder of those.")
    return verify(arguments.chapters, arguments.notebooks, cell_seconds)


def _declare_lecture(command: ArgumentParser) -> None:
    command.add_argument(
        "notebook",
        metavar="CHAPTER",
        help="1 to 12, start (or 0), a for the appendix, or the path of a notebook of your own",
    )
    command.add_argument(
        "--export", type=Path, metavar="FILE", help="write one .html file that needs no Python"
    )
    command.add_argument("--sliders", action="store_true", help="show only the explorers")
    command.add_argument("--no-browser", action="store_true", help="only print the address")
    command.add_argument(
        "--port", type=int, default=8866, help="the first port to try (default: %(default)s)"
    )


def _lecture(arguments: Namespace) -> int:
    from regbook.course.lecture import lecture

    port = require_whole("--port", arguments.port, 1, 65535)
    return lecture(
        arguments.notebook, port, not arguments.no_browser, arguments.export, arguments.sliders
    )


def _declare_site(command: ArgumentParser) -> None:
    command.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default="regbook-site",
        metavar="DIR",
        help="a new or empty folder, or an earlier site to replace (default: %(default)s)",
    )
    command.add_argument("--solutions", action="store_true", help="include the solutions too")
    command.add_argument(
        "--add",
        action="extend",
        nargs="+",
        type=Path,
        default=[],
        metavar="NOTEBOOK",
        help="add notebooks of your own; they are run, to record their explorers",
    )
    command.add_argument(
        "--course",
        type=Path,
        metavar="FILE",
        help="build only the pages that this .toml file lists",
    )
    command.add_argument("--stills", action="store_true", help="run nothing, and record nothing")


def _site(arguments: Namespace) -> int:
    from regbook.course.site import build_site
    from regbook.course.site_contents import book_contents, course_contents

    if not arguments.course:
        contents = book_contents(SHIPPED, arguments.solutions, arguments.add)
    elif arguments.solutions or arguments.add:
        raise ValueError("With --course, list the solutions and your own pages in its file.")
    else:
        contents = course_contents(arguments.course)
    print(f"Open {build_site(arguments.folder, contents, stills=arguments.stills)}")
    return 0


def _declare_report(command: ArgumentParser) -> None:
    command.add_argument("notebook", metavar="NOTEBOOK", help="the path of a notebook")
    command.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: the notebook's name, with .html"
    )
    command.add_argument("--no-code", action="store_true", help="leave the code out")


def _report(arguments: Namespace) -> int:
    from regbook.course.report import report

    return report(arguments.notebook, arguments.output, not arguments.no_code)


def _declare_homework(command: ArgumentParser) -> None:
    steps = command.add_subparsers(dest="step", required=True)
    give = steps.add_parser("give", help="write the one notebook that the whole class gets")
    mark = steps.add_parser("mark", help="mark what was handed in, running none of its code")
    for step in (give, mark):
        step.add_argument(
            "source", metavar="SOURCE", help="your solved notebook, or 1, 2 or 3 for one of ours"
        )
    give.add_argument("-o", "--output", type=Path, metavar="FILE", required=True)
    mark.add_argument("folder", type=Path, metavar="DIR", help="a folder or a zip of submissions")
    mark.add_argument("--roster", type=Path, metavar="FILE", help="the class list, as CSV")
    mark.add_argument("--csv", type=Path, metavar="FILE", required=True, help="the gradebook")


def _homework(arguments: Namespace) -> int:
    from regbook.course.homework.give import give
    from regbook.course.homework.mark import mark

    if arguments.step == "give":
        return give(arguments.source, arguments.output)
    return mark(arguments.source, arguments.folder, arguments.roster, arguments.csv)


COMMANDS = {
    "lab": ("Copy the notebooks to a folder and open them in JupyterLab.", _declare_lab, _lab),
    "fresh": ("Put a clean copy of a chapter beside your own.", _declare_fresh, _fresh),
    "fetch": ("Download every data set now, ahead of a class.", _declare_fetch, _fetch),
    "verify": (
        "Run the notebooks afresh and score them against the book.",
        _declare_verify,
        _verify,
    ),
    "lecture": ("Show a chapter as slides, or its explorers alone.", _declare_lecture, _lecture),
    "site": ("Build the notebooks and the manual as a static web site.", _declare_site, _site),
    "report": ("Write a notebook as one page to hand in.", _declare_report, _report),
    "homework": ("Give or mark homework on each student's own rows.", _declare_homework, _homework),
}
