"""Finding an exercise's reference.

A definite answer is in `data/answers/chNN.json`, which `scripts/answers/chNN.R` computes. An
exercise that asks for a function has its trials in `TRIALS` of this package's `chNN.py`, and a
Math problem in that of `mathematics/chNN.py`.
"""

import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from regbook.book.key import CHAPTERS, chapter_named
from regbook.exercises.trials import Trial
from regbook.paths import DATA

Problem = Callable[[Any], Iterable[Trial]]

# The chapters that have exercises, by their names in the answer key.
PRACTISED = [chapter for chapter in CHAPTERS if (DATA / "answers" / f"{chapter}.json").exists()]
_ID = re.compile(r"M?([1-9]|1[0-2]|A)\.")


def chapter_of(id: object) -> str | None:
    """Return the chapter of an id: "2.1a", a Math problem's "M2.7" or the appendix's "A.1"."""
    found = _ID.match(str(id))
    return chapter_named(found[1]) if found else None


def definite_answers(chapter: str) -> dict[str, dict[str, Any]]:
    """Return, by id, the fields of a `Trial` for each of a chapter's definite answers."""
    return json.loads((DATA / "answers" / f"{chapter}.json").read_text(encoding="utf-8"))


def function_problems(chapter: str) -> dict[str, Problem]:
    """Return, by id, what tries out each function that a chapter asks for."""
    name = chapter.replace("-", "_")
    modules = filter(find_spec, [f"{__package__}.{name}", f"{__package__}.mathematics.{name}"])
    return {id: trial for module in modules for id, trial in import_module(module).TRIALS.items()}


def problems(chapter: str) -> dict[str, Problem]:
    """Return all of a chapter's checked problems, by id."""
    answers = definite_answers(chapter).items()
    return {id: partial(_one_trial, fields) for id, fields in answers} | function_problems(chapter)


def _one_trial(fields: dict[str, Any], answer: Any) -> list[Trial]:
    return [Trial(got=answer, **fields)]
