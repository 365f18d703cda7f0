"""Run notebooks afresh and store their outputs in place, in the form that is committed.

A notebook that stops on an error is left as it was. The exit status is 1 after an error, a failing
check or output on stderr.
"""

import argparse
import hashlib
import sys
from base64 import b64decode, b64encode
from collections import Counter
from io import BytesIO
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from PIL import Image, ImageChops

from regbook.book import CELL_SECONDS
from regbook.book.running import Run, execute, outputs_of, read_cleared
from regbook.book.stored_checks import judge
from regbook.common.outputs import WIDGET_VIEW

SLOW_SECONDS = 3
UNSEEN_CHANGE = 10  # levels of red, green or blue, out of 255
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def tidy(notebook: NotebookNode) -> None:
    """Remove what differs from run to run, or means nothing without a kernel."""
    notebook.metadata, notebook.nbformat_minor = nbformat.from_dict(METADATA), 5
    repeats: Counter[str] = Counter()
    for cell in notebook.cells:
        repeats[cell.source] += 1
        cell.id = hashlib.sha256(f"{repeats[cell.source]} {cell.source}".encode()).hexdigest()[:8]
        cell.metadata.pop("execution", None)
    for output in outputs_of(notebook):
        data = output.get("data", {})
        data.pop(WIDGET_VIEW, None)
        if "image/png" in data:
            data["image/png"] = with_palette(data["image/png"])


def with_palette(encoded: str) -> str:
    """Store a picture in 256 colours, which takes a third of the room, if no pixel shows it."""
    picture, file = Image.open(BytesIO(b64decode(encoded))).convert("RGB"), BytesIO()
    reduced = picture.quantize(256, Image.Quantize.MAXCOVERAGE)
    change = max(ImageChops.difference(picture, reduced.convert("RGB")).tobytes())
    (reduced if change <= UNSEEN_CHANGE else picture).save(file, "png", optimize=True)
    return b64encode(file.getvalue()).decode()


def describe_cell(run: Run, number: int) -> str:
    first_line = run.notebook.cells[number - 1].source.strip().partition("\n")[0]
    return f"cell {number} ({first_line[:60]})"


def faults(run: Run) -> list[str]:
    """Describe each failing check, output on stderr and error."""
    found = list(judge(run.notebook).failed.values())
    for number, cell in enumerate(run.notebook.cells, start=1):
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                found.append(f"stderr in {describe_cell(run, number)}:\n{output.text.rstrip()}")
    if failure := run.failure:
        where = describe_cell(run, failure.cell)
        found.append(f"NOT STORED: error in {where}:\n{failure.traceback or failure.reason}")
    return found


def store(run: Run) -> bool:
    """Write a finished run to its file, print what is worth knowing, and say if it is clean."""
    if run.failure is None:
        tidy(run.notebook)
        run.path.write_text(nbformat.writes(run.notebook) + "\n", encoding="utf-8", newline="\n")
    judgement, found = judge(run.notebook), faults(run)
    print(
        f"{run.path}: {len(judgement.passed)} checks pass, {len(judgement.failed)} fail; "
        f"{sum(run.seconds.values()):.0f} s, {run.path.stat().st_size / 1e6:.2f} MB"
    )
    for number, seconds in run.seconds.items():
        if seconds > SLOW_SECONDS:
            print(f"slow: {describe_cell(run, number)} took {seconds:.1f} s")
    for fault in found:
        print(fault)
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path, metavar="NOTEBOOK")
    parser.add_argument("--timeout", type=int, default=CELL_SECONDS, help="seconds for each cell")
    arguments = parser.parse_args()
    runs = [read_cleared(path) for path in arguments.notebooks]
    execute(runs, arguments.timeout)
    clean = [store(run) for run in runs]
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
