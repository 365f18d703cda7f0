"""`regbook verify`: run the chapters afresh and score them against the answer key."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill, indent

from regbook.book.key import (
    CHAPTERS,
    KINDS,
    Result,
    all_results,
    chapter_named,
    notebook_of,
    results_of,
    title_of,
)
from regbook.book.running import Run, execute, read_cleared
from regbook.book.stored_checks import judge
from regbook.common.progress import progress

LEGEND = """\
exact, seeded: the book's digits, or R's where the key has none of the book's.
random, implementation: within the range that chance or other software allows.
substitute: R's result on stand-in data.   slip, erratum: the corrected value."""


@dataclass(frozen=True)
class Score:
    """How a chapter did: the ids that it reproduced, and all that went wrong."""

    chapter: str
    passed: set[str]
    faults: list[str]


def verify(names: Sequence[str], folder: Path, cell_seconds: int) -> int:
    """Print the scorecard of the named chapters, or of all. Return 0 if it is clean, else 1."""
    chapters = list(dict.fromkeys(map(chapter_named, names or CHAPTERS)))
    paths = {chapter: notebook_of(chapter, folder) for chapter in chapters}
    runs = {chapter: read_cleared(path) for chapter, path in paths.items() if path}
    cells = sum(len(run.notebook.cells) for run in runs.values())
    with progress(label="Running the notebooks", total=cells, unit="cell") as bar:
        # The late chapters take longest, so they start first.
        execute(list(runs.values())[::-1], cell_seconds, after_cell=bar.update)
    scores = [
        _score(chapter, runs[chapter])
        if chapter in runs
        else Score(chapter, set(), [f"No notebook in {folder}"])
        for chapter in chapters
    ]
    print(_report(scores))
    return int(any(score.faults for score in scores))


def _score(chapter: str, run: Run) -> Score:
    judgement, ids = judge(run.notebook), list(results_of(chapter))
    faults, unchecked = list(judgement.failed.values()), judgement.unchecked(ids)
    if failure := run.failure:
        faults.append(f"{run.path.name} stopped in cell {failure.cell}: {failure.reason}")
    elif unchecked:
        faults.append(fill(f"Never checked: {', '.join(unchecked)}", 96, break_on_hyphens=False))
    return Score(chapter, judgement.passed.intersection(ids), faults)


def _report(scores: list[Score]) -> str:
    """Return the faults, then the table, then the total."""
    faults = [
        f"{title_of(score.chapter)}\n" + indent("\n".join(score.faults), "  ")
        for score in scores
        if score.faults
    ]
    passed = {id for score in scores for id in score.passed}
    results = [result for score in scores for result in results_of(score.chapter).values()]
    table = [_line("", [*KINDS, "all"])]
    for score in scores:
        tallies = _tallies(list(results_of(score.chapter).values()), passed)
        table.append(_line(title_of(score.chapter), tallies) + ("  FAILED" if score.faults else ""))
    if len(scores) > 1:
        table.append(_line("Total", _tallies(results, passed)))
    total = f"{len(passed)} of {len(results)} results reproduced"
    if len(results) < len(all_results()):
        total += f" (the whole book has {len(all_results())})"
    return "\n\n".join([*faults, "\n".join(table), LEGEND, total])


def _tallies(results: list[Result], passed: set[str]) -> list[str]:
    """Return "passed/keyed" for each kind, and for all kinds together."""
    groups = [[result for result in results if result.kind == kind] for kind in KINDS]
    return [
        f"{sum(result.id in passed for result in group)}/{len(group)}" if group else "-"
        for group in [*groups, results]
    ]


def _line(label: str, cells: list[str]) -> str:
    widths = [9, *(len(kind) + 2 for kind in KINDS[1:]), 9]
    return label.ljust(10) + "".join(map(str.rjust, cells, widths))
