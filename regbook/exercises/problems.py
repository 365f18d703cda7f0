"""Finding an exercise's reference.

A definite answer is in `data/answers/chNN.json`, which `scripts/answers/chNN.R` computes. An
exercise that asks for a function has its trials in `TRIALS` of this package's `chNN.py`.
"""

import json
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any

from regbook.exercises.trials import Trial
from regbook.paths import DATA

Problem = Callable[[Any], Iterable[Trial]]

CHAPTERS = range(1, 13)


def definite_answers(chapter: int) -> dict[str, dict[str, Any]]:
    """Return, by id, the fields of a `Trial` for each of a chapter's definite answers."""
    path = DATA / "answers" / f"ch{chapter:02}.json"
    return json.loads(path.read_text(encoding="utf-8"))


def function_problems(chapter: int) -> dict[str, Problem]:
    """Return, by id, what tries out each function that a chapter asks for."""
    return import_module(f"regbook.exercises.ch{chapter:02}").TRIALS


def problems(chapter: int) -> dict[str, Problem]:
    """Return all of a chapter's checked problems, by id."""
    answers = definite_answers(chapter).items()
    return {id: partial(_one_trial, fields) for id, fields in answers} | function_problems(chapter)


def _one_trial(fields: dict[str, Any], answer: Any) -> list[Trial]:
    return [Trial(got=answer, **fields)]
