"""`regbook homework give`: the one notebook that a whole class gets."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import nbformat

from regbook.common.files import write_whole
from regbook.course.homework.judging import is_right
from regbook.course.homework.source import (
    Solved,
    class_copy,
    for_student,
    is_class_copy,
    read_source,
    solve,
)

TRIAL_IDS = [f"trial{number}" for number in range(1, 13)]
MOST_ALIKE = 0.25  # The share of pairs of students who may be able to swap an answer.


def give(name: str, output: Path) -> int:
    """Write the class's notebook, unless it would give an answer away. Warn of weak questions."""
    source, output = read_source(name), output.expanduser()
    if output.suffix != ".ipynb":
        raise ValueError(f"-o needs a name that ends in .ipynb; got {output}.")
    blank = class_copy(source.notebook)
    _require_nothing_to_lose(output)
    questions, (*solved, unattempted) = solve(source, TRIAL_IDS, for_student(blank, TRIAL_IDS[0]))
    _require_blank(unattempted, questions)
    write_whole(output, nbformat.writes(blank).encode())
    for warning in _warnings(solved, unattempted, questions):
        print(f"Warning: {warning}")
    points = sum(questions.values())
    print(f"Wrote {output}, with {len(questions)} questions for {points:g} points.")
    return 0


def _require_nothing_to_lose(output: Path) -> None:
    """Only an earlier copy for the class, which nobody has run, may be replaced."""
    if output.exists():
        earlier = nbformat.reader.reads(output.read_text(encoding="utf-8"))
        was_run = any(cell.get("execution_count") for cell in earlier.cells)
        if was_run or not is_class_copy(earlier):
            raise ValueError(f"{output} holds other work. Give -o another name.")


def _require_blank(unattempted: Solved, questions: dict[str, float]) -> None:
    if given := [id for id, record in unattempted.answers.items() if record["values"] is not None]:
        raise ValueError(
            f"The class's notebook would answer question {given[0]} by itself. Add the tag "
            "solution to the cells that work it out, in JupyterLab's property inspector."
        )
    if not unattempted.error and (lost := questions.keys() - unattempted.answers.keys()):
        raise ValueError(f"Move hand_in for question {min(lost)} to an untagged cell of its own.")


def _warnings(solved: list[Solved], unattempted: Solved, questions: dict) -> Iterator[str]:
    if unattempted.error:
        yield f"Until it is filled in, the class's notebook stops with {unattempted.error}"
    for id in questions:
        answers = [each.answers[id] for each in solved if id in each.answers]
        gaps = sum(None in answer["values"] for answer in answers)
        if failed := [each.error for each in solved if id not in each.answers]:
            yield f"Question {id} fails for {len(failed)} of {len(solved)} ids. {failed[0]}"
        elif gaps:
            yield f"Question {id} has a missing value for {gaps} of {len(solved)} ids."
        alike = [is_right(*pair) for pair in combinations(answers, 2)]
        if sum(alike) > MOST_ALIKE * len(alike):
            yield (
                f"The answers to question {id} hardly differ: {sum(alike) / len(alike):.0%} of "
                "pairs of students could swap theirs. Ask for a number that depends on the rows."
            )
