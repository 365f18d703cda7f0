"""Time regbook beside its peers and on larger data, and print the results as Markdown.

A NAME is a section (compare, waits, moves, survey, awkward, refusal), or one row, such as
knn_letters or explore.ridge. The exit status is 1 if answers disagree or a job fails; a missed
target is only reported. Install the peers with `pip install -e ".[bench]"`.
"""

import argparse
import json
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import psutil
from awkward import AWKWARD_CALLS, SHAPES
from calls import CALLS, REFUSALS
from targets import AT_ONCE, COMPARISONS, FIRST_PICTURE, GROWTH, MANY_ROWS, MOVE, SIZES, WAIT
from waits import WAITS

JOBS = Path(__file__).with_name("jobs.py")
PAGE, MEASURED = Path(__file__).parents[1] / "docs" / "performance.md", "## Measured\n"
LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "scikit-learn", "pykdtree", "glum")


def comparison_row(name, costs):
    """Our time and memory beside those of the fastest peer."""
    comparison, (seconds, memory) = COMPARISONS[name], costs.pop("ours")
    seconds /= comparison.jobs[0]
    beside, memories, verdicts = ["", "", ""], [_size(memory)], []
    if costs:
        peer = min(costs, key=costs.get)
        theirs = costs[peer][0] / comparison.jobs[1]
        beside = [peer, _time(theirs), f"{theirs / seconds:.2f}x"]
        memories.append(_size(costs[peer][1]))
        verdicts.append(f"{comparison.target}x, {_verdict(theirs >= comparison.target * seconds)}")
    if comparison.memory:
        verdicts.append(f"{comparison.memory / 1e9:g} GB, {_verdict(memory <= comparison.memory)}")
    return [comparison.work, _time(seconds), *beside, "; ".join(verdicts), " / ".join(memories)]


def moves_row(name, seconds):
    """An explorer's first picture, and its slow moves."""
    first, *moves = seconds
    start = [f"`{name}`", _time(first), _verdict(first <= FIRST_PICTURE)]
    return [*start, *[*map(_time, moves), ""][:2], _verdict(max(moves) <= MOVE)]


def awkward_row(name, seconds):
    """A call's times on each shape of table."""
    times = ["refused" if cost is None else _time(cost) for cost in seconds]
    return [f"`{name}`", *map(" / ".join, zip(times[::2], times[1::2], strict=True))]


def survey_row(name, costs):
    """A call's costs. Under a second, 100 MB or 1 kB a row, growth is no concern."""
    if len(costs) == 1:
        return [f"`{name}`", "", _time(costs[0][1]), "", "", _size(costs[0][2]), ""]
    (rows, _, _), (_, before, held_before), (most, seconds, held) = costs
    fine = seconds <= max(GROWTH * before, 1) and held <= max(GROWTH * held_before, 1e8, 1e3 * most)
    times = [_time(cost[1]) for cost in costs]
    return [f"`{name}`", f"{rows:,}", *times, _size(held), _verdict(fine)]


def refusal_row(name, seconds):
    """How soon a hopeless request is refused."""
    return [f"`{name}`", _time(seconds), _verdict(seconds <= AT_ONCE)]


def wait_row(name, seconds):
    """How long a chapter or a rebuild takes."""
    return [name, _time(seconds), _verdict(seconds <= WAIT)]


SECTIONS = {
    "compare": (
        COMPARISONS,
        comparison_row,
        ["work", "ours", "fastest peer", "its time", "ratio", "target", "memory, ours / peer's"],
    ),
    "waits": (WAITS, wait_row, ["wait", "time", f"within {WAIT} s"]),
    "moves": (
        [name for name in CALLS if name.startswith("explore.")],
        moves_row,
        [
            "explorer",
            "first picture",
            f"within {FIRST_PICTURE} s",
            "95% of moves",
            f"the same, {MANY_ROWS:,} rows",
            f"within {MOVE * 1000:g} ms",
        ],
    ),
    "survey": (
        CALLS,
        survey_row,
        ["call", "rows", *(f"{n}x" for n in SIZES), f"memory at {SIZES[-1]}x", "linear growth"],
    ),
    "awkward": (AWKWARD_CALLS, awkward_row, ["1x / 10x the rows", *SHAPES]),
    "refusal": (
        REFUSALS,
        refusal_row,
        ["k = 500,000 on a million rows", "refused in", f"within {AT_ONCE} s"],
    ),
}


def results(section, names):
    """Yield each name and its result, or None if it fails. A comparison has a process to itself."""
    while names:
        batch = names[:1] if section == "compare" else names
        command = [sys.executable, JOBS, section, *batch]
        with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
            for name in batch:
                names, line = names[1:], process.stdout.readline()
                yield name, json.loads(line or "null")
                if not line:
                    break


def chosen(section, names):
    """The rows of a section that these names ask for."""
    whole = not names or section in names
    large = {name for name, comparison in COMPARISONS.items() if comparison.large}
    named = set(names) - set(SECTIONS)  # The survey has a call named compare.
    return [row for row in SECTIONS[section][0] if row in named or (whole and row not in large)]


def main():
    """Run what the command line names, or by default all but the large comparisons."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--page", action="store_true", help="rewrite docs/performance.md's tables")
    arguments = parser.parse_args()
    names = ["compare", "waits"] if arguments.page else arguments.names
    known = {*SECTIONS, *(row for rows, _, _ in SECTIONS.values() for row in rows)}
    if unknown := set(names) - known:
        parser.error(f"unknown: {', '.join(unknown)}. Choose from {', '.join(sorted(known))}.")

    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
    lines = []
    for line in _report(names):
        print(line)
        lines.append(line)
    failed = any("**failed**" in line for line in lines)
    if arguments.page and not failed:
        prose = PAGE.read_text(encoding="utf-8").partition(MEASURED)[0]
        PAGE.write_text("\n".join([prose + MEASURED, *lines, ""]), encoding="utf-8")
    return int(failed)


def _report(names):
    yield _machine()
    for section, (_, row, heads) in SECTIONS.items():
        if rows := chosen(section, names):
            yield from ["", _line(heads), _line(["---"] * len(heads))]
        for name, result in results(section, rows):
            yield _line([f"`{name}`", "**failed**"] if result is None else row(name, result))


def _machine():
    return (
        f"{psutil.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    )


def _line(cells):
    return f"| {' | '.join(cells)} |"


def _time(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _size(size):
    return f"{size / 1e6:,.0f} MB"


def _verdict(met):
    return "met" if met else "**missed**"


if __name__ == "__main__":
    sys.exit(main())
