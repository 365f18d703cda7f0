"""Reading what a class handed in: a folder or a zip, however it is nested. Nothing is run."""

import ast
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any

from regbook.course.homework.source import Answers, student_setting
from regbook.exercises.homework import ANSWER, FORMAT, MOST_VALUES, plain_id

MOST_BYTES = 100_000_000  # of one notebook, or of a zip within a zip
_DEEPEST_ZIP = 3
_UNREADABLE = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError)


@dataclass
class Submission:
    """One `file`: whose it is, its answers, its cells of `prose`, and `notes` on what is amiss."""

    file: str
    student: str = ""
    answers: Answers = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_submissions(place: Path, passed_over: set[Path]) -> Iterator[Submission]:
    """Yield a submission for each file, whether or not it can be read."""
    if not place.exists():
        raise ValueError(f"There is no folder or zip {place}.")
    if place.is_file():
        yield from _read(place, place.name, 0)
    for path in sorted(place.rglob("*")):
        if path.is_file() and passed_over.isdisjoint([path, *path.parents]):
            yield from _read(path, path.relative_to(place).as_posix(), 0)


def _read(path: Path | zipfile.Path, name: str, depth: int) -> Iterator[Submission]:
    if any(part.startswith((".", "__MACOSX")) for part in name.split("/")):
        return
    try:
        if path.name.lower().endswith(".zip") and depth < _DEEPEST_ZIP:
            opened = path if isinstance(path, Path) else BytesIO(_content(path))
            with zipfile.ZipFile(opened) as archive:
                for member in sorted(n for n in archive.namelist() if not n.endswith("/")):
                    inner = f"{name}/{member.removeprefix('./')}"
                    yield from _read(zipfile.Path(archive, member), inner, depth + 1)
        elif ".ipynb" in path.name.lower():  # A browser may add .json or .txt.
            yield _parsed(name, json.loads(_content(path)))
        else:
            yield Submission(name, notes=["It is not a notebook."])
    except (*_UNREADABLE, *_MALFORMED) as error:
        yield Submission(name, notes=[f"It is damaged, or too large ({type(error).__name__})."])


def _content(path: Path | zipfile.Path) -> bytes:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise OverflowError
    return content


def _parsed(name: str, notebook: dict[str, Any]) -> Submission:
    cells = notebook["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    prose = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown"]
    outputs = (output.get("data", {}) for cell in code for output in cell.get("outputs", []))
    records = [data[ANSWER] for data in outputs if ANSWER in data]
    if any(record["format"] > FORMAT for record in records):
        return Submission(name, notes=["A later regbook made it. Upgrade yours, and mark again."])
    typed = {id for cell in code if (id := _typed_id("".join(cell["source"])))}
    used = {plain_id(record["student"]) for record in records if record["student"]}
    found = Submission(name, prose=prose)
    for record in map(_checked, records):
        earlier = found.answers.get(question := record["question"])
        if earlier is None or earlier["values"] is None:
            found.answers[question] = record
        elif record["values"] not in (None, earlier["values"]):
            found.answers[question] = record
            found.notes.append(f"Question {question} has two answers. The one further down counts.")
    if len(ids := typed or used) == 1:
        (found.student,) = ids
    else:
        found.notes.append(f"It has two ids: {', '.join(sorted(ids))}." if ids else "It has no id.")
    if others := used - ids:
        found.notes.append(f"It was run with the id {', '.join(sorted(others))}.")
    if not records:
        found.notes.append("It holds no answers. It was never run, or its outputs were cleared.")
    return found


def _typed_id(code: str) -> str:
    with suppress(SyntaxError, MemoryError, *_MALFORMED):
        if "student" in code and isinstance(setting := student_setting(code), ast.Constant):
            return plain_id(setting.value)
    return ""


def _checked(record: dict[str, Any]) -> dict[str, Any]:
    """A record is a student's to edit, so it is trusted to be no more than plain values."""
    values, labels = record["values"], record["labels"]
    if values is not None:
        values = [v if v is None or isinstance(v, str | bool) else float(v) for v in values]
        values = values[: MOST_VALUES + 1]
    labels = labels and list(map(str, labels))
    return {"question": str(record["question"]), "values": values, "labels": labels}
