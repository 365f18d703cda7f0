"""What a reader or a lecturer waits for, where there is no peer: a chapter, or a site's rebuild."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from regbook.book.key import CHAPTERS, notebook_of, title_of
from regbook.book.running import execute, read_cleared
from regbook.paths import NOTEBOOKS


def chapter(name):
    """The seconds for every cell, imports included, in a new kernel."""
    run = read_cleared(notebook_of(name, NOTEBOOKS))
    execute([run])
    if run.failure:
        raise AssertionError(run.failure.reason)
    return sum(run.seconds.values())


def rebuild(count):
    """The seconds for `regbook site` after a change to the course's own page of notes."""
    chapters = list(range(1, count + 1))
    command = [sys.executable, "-m", "regbook", "site", "public", "--course", "course.toml"]
    with TemporaryDirectory() as folder:
        settings = f"pages = {['notes.md', *chapters]}\nexercises = {chapters}"
        Path(folder, "course.toml").write_text(settings, encoding="utf-8")
        for day in ("Monday", "Tuesday"):
            Path(folder, "notes.md").write_text(f"# Notes\n\nWe meet on {day}.", encoding="utf-8")
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        if day not in Path(folder, "public/course/notes.html").read_text(encoding="utf-8"):
            raise AssertionError("The change is not on the site.")
    return seconds


WAITS = {f"Run {title_of(name)}": partial(chapter, name) for name in CHAPTERS} | {
    f"Rebuild a site of {count} chapters and their exercises": partial(rebuild, count)
    for count in (3, 12)
}
