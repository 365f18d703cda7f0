"""Look for a data set's source file: in folders first, then at each of its addresses."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import urlsplit

import pandas as pd

from regbook.datastore import cache
from regbook.datastore.catalogue import Dataset
from regbook.datastore.download import download
from regbook.datastore.integrity import SourceError, verified_table
from regbook.progress import progress


class MissingDataError(OSError):
    """A data set is in no folder and could not be downloaded."""

    def __init__(self, message: str, reasons: str = "") -> None:
        super().__init__(message)
        self.reasons = reasons

    def _render_traceback_(self) -> list[str]:
        """Have Jupyter show the message alone: the fault is not in any code."""
        return [f"MissingDataError: {self}"]


class Found(NamedTuple):
    """A verified table, the name and bytes of its source file, and where that was."""

    table: pd.DataFrame
    file: str
    content: bytes
    place: str


def search(dataset: Dataset, only_in: Path | None = None) -> Found:
    """Return the first right copy of a data set. With `only_in`, look in that folder alone."""
    failures = []
    named = only_in or _named_folder()
    if named and not any(_copies(dataset, named)):
        failures.append(f"{named}: " + ("not there" if named.is_dir() else "no such folder"))
    for folder in filter(None, [named, cache.sources_folder()]):
        for path, member in _copies(dataset, folder):
            try:
                return _accept(dataset, path, member, str(folder))
            except SourceError as error:
                failures.append(f"{path}: {error}")
    for source in () if only_in else dataset.sources:
        host = urlsplit(source.url).netloc
        with TemporaryDirectory() as scratch:
            path = Path(scratch, source.file)
            try:
                download(source, path)
                return _accept(dataset, path, source.member, host)
            except SourceError as error:
                failures.append(f"{host}: {error}")
    raise _missing(dataset, "; ".join(dict.fromkeys(failures)))


def _named_folder() -> Path | None:
    named = os.environ.get("REGBOOK_DATA")
    return Path(named).expanduser() if named else None


def _copies(dataset: Dataset, folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Yield what `folder` has of a data set: the file itself, or an archive and its member."""
    members = {dataset.file: None} | {source.file: source.member for source in dataset.sources}
    for file, member in members.items():
        # Unlike Path.is_file, this is also false where the folder may not be entered.
        if os.path.isfile(folder / file):  # noqa: PTH113
            yield folder / file, member


def _accept(dataset: Dataset, path: Path, member: str | None, place: str) -> Found:
    with _clock(f"Reading {dataset.file} (slow only this first time)"):
        return Found(verified_table(dataset, path, member), path.name, path.read_bytes(), place)


@contextmanager
def _clock(label: str) -> Iterator[None]:
    """Show the time passing during work that cannot report its own progress."""
    done = Event()

    def tick() -> None:
        with progress(label=label, bar_format="{desc} {elapsed}") as bar:
            while not done.wait(0.25):
                bar.update()

    ticker = Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


def _missing(dataset: Dataset, reasons: str) -> MissingDataError:
    first = dataset.sources[0]
    return MissingDataError(
        f"Could not get the data set {dataset.name!r} ({reasons}).\n"
        f"Without a network, put {first.file} in a folder DIR, then set REGBOOK_DATA to that "
        f"folder or run `regbook fetch --from DIR`.\nThe file is at {first.url}",
        reasons,
    )
