"""`regbook homework mark`: compare each stored answer with the instructor's, for the same rows."""

from collections import defaultdict
from pathlib import Path

from regbook.common.text import printable, some_of
from regbook.course.homework.gradebook import Row, write_feedback, write_gradebook
from regbook.course.homework.judging import is_copy, is_right
from regbook.course.homework.roster import read_roster
from regbook.course.homework.source import Solved, class_copy, read_source, solve
from regbook.course.homework.submissions import Submission, read_submissions

_COMMON = 0.25  # An answer that is right for this share of a class points to nobody.


def mark(name: str, place: Path, roster: Path | None, gradebook: Path) -> int:
    """Write the gradebook and the feedback, and print all that needs the instructor's eye."""
    source = read_source(name)
    place, gradebook = place.expanduser().resolve(), gradebook.expanduser().resolve()
    roster = roster and roster.expanduser().resolve()
    if gradebook.suffix.lower() != ".csv" or gradebook == roster:
        raise ValueError(f"--csv needs a .csv file other than the roster; got {gradebook}.")
    feedback = gradebook.with_name(f"{gradebook.stem}-feedback")
    ours = {source.path, gradebook, feedback, roster or gradebook}
    files: dict[str, list[Submission]] = defaultdict(list)
    for submission in read_submissions(place, ours):
        files[submission.student].append(submission)
    nameless = [Row("", [each.file], each.notes) for each in files.pop("", [])]
    if not files:
        reasons = some_of((f"{row.files[0]}: {' '.join(row.notes)}" for row in nameless), 3)
        raise ValueError(printable(f"{place} has no notebook with an id. {reasons}".strip()))
    listed = read_roster(roster, files) if roster else {}
    ids = list(dict.fromkeys([*listed, *sorted(files)]))
    questions, results = solve(source, ids)
    solved = dict(zip(ids, results, strict=True))

    blank = class_copy(source.notebook)
    prompts = [cell.source for cell in blank.cells if cell.cell_type == "markdown"]
    rows = [_row(id, files.get(id, []), solved, questions, prompts) for id in ids]
    for id, row in zip(ids, rows, strict=True):
        row.student = listed.get(id, id)
        if roster and id not in listed:
            row.notes.insert(0, "This id is not on the roster.")
    write_gradebook([*rows, *nameless], questions, gradebook)
    write_feedback(rows, questions, prompts, feedback)
    for row in [*rows, *nameless]:
        if row.notes:
            print(printable(f"{row.student or row.files[0]}: {' '.join(row.notes)}"))
    marked = sum(row.submission is not None for row in rows)
    print(
        f"Marked {marked} of {len(rows)} students. Wrote {gradebook}, and feedback in {feedback}."
    )
    return 0


def _row(
    id: str,
    files: list[Submission],
    solved: dict[str, Solved],
    questions: dict[str, float],
    prompts: list[str],
) -> Row:
    row, right = Row(id, [each.file for each in files]), solved[id].answers

    def earned(file: Submission) -> dict[str, float]:
        return {q: questions[q] * is_right(file.answers.get(q), right[q]) for q in right}

    if not files:
        row.notes, row.total = ["No file has this id."], 0
    elif len(files) > 1:
        scores = ", ".join(
            f"{each.file} would score {sum(earned(each).values()):g}" for each in files
        )
        row.notes = [f"{len(files)} files have this id: {scores}. Keep one, and mark again."]
    else:
        (file,) = files
        row.submission, row.right, row.earned = file, right, earned(file)
        row.notes = [*file.notes, *_borrowings(file, solved)]
        if solved[id].error:
            row.notes.append(
                f"Mark the rest by hand. On this student's rows, your notebook stopped with "
                f"{solved[id].error}"
            )
        else:
            row.total = sum(row.earned.values())
        if prompts and prompts[0] not in file.prose and not set(prompts[1:2]) & set(file.prose):
            row.notes.append("Its opening is not this homework's. Is it another one?")
    return row


def _borrowings(file: Submission, solved: dict[str, Solved]) -> list[str]:
    """Name the classmates for whose rows most of a student's wrong answers would be right."""
    matches = defaultdict(list)
    for question, right in solved[file.student].answers.items():
        given = file.answers.get(question)
        if given is None or given["values"] is None or is_right(given, right):
            continue
        asked = {
            id: each.answers[question] for id, each in solved.items() if question in each.answers
        }
        owners = [id for id, theirs in asked.items() if is_copy(given, theirs)]
        for owner in owners if len(owners) <= max(_COMMON * len(asked), 2) else []:
            matches[owner].append(question)
    if not matches:
        return []
    most = max(matches.values(), key=len)
    owners = [owner for owner, questions in matches.items() if questions == most]
    doubt = " One match can be chance." if len(most) == 1 else ""
    return [
        f"Wrong here, but right for the rows of {some_of(owners, 3)}: {', '.join(most)}.{doubt}"
    ]
