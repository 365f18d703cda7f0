"""Look for a data set's source file: in folders first, then at each of its addresses."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd

from regbook.common.progress import clock
from regbook.datastore import cache
from regbook.datastore.catalogue import Dataset
from regbook.datastore.download import HostError, download
from regbook.datastore.integrity import SourceError, verified_table
from regbook.datastore.missing import MissingDataError, explain
from regbook.paths import folder_named_by


class Found(NamedTuple):
    """A verified table, the name and bytes of its source file, and where that was."""

    table: pd.DataFrame
    file: str
    content: bytes
    place: str


def search(
    dataset: Dataset, only_in: Path | None = None, failed_hosts: dict[str, str] | None = None
) -> Found:
    """Return the first right copy of a data set. With `only_in`, look in that folder alone.

    Searches that share `failed_hosts` do not wait again for a host that has failed an earlier one.
    """
    failed_hosts = {} if failed_hosts is None else failed_hosts
    failed_before = dict(failed_hosts)
    failures = []
    named = only_in or folder_named_by("REGBOOK_DATA")
    if named and not any(_copies(dataset, named)):
        failures.append(f"{named}: " + ("not there" if named.is_dir() else "no such folder"))
    for folder in filter(
        None, [named, cache.sources_folder(), *([] if only_in else _working_folders())]
    ):
        for path, member in _copies(dataset, folder):
            try:
                return _accept(dataset, path, member, str(folder.absolute()))
            except SourceError as error:
                failures.append(f"{path}: {error}")
    for source in () if only_in else dataset.sources:
        host = source.host
        if host in failed_before:
            failures.append(f"{host}: {failed_before[host]}")
            continue
        with TemporaryDirectory() as scratch:
            path = Path(scratch, source.file)
            try:
                download(source, path)
                return _accept(dataset, path, source.member, host)
            except SourceError as error:
                failures.append(f"{host}: {error}")
                if isinstance(error, HostError):
                    failed_hosts[host] = str(error)
    reasons = "; ".join(dict.fromkeys(failures))
    raise MissingDataError(explain({dataset.name: reasons}), reasons)


def _working_folders() -> list[Path]:
    """The notebook's own folder, and for an exercise also that of the chapters."""
    here = Path.cwd()
    return [here, here.parent] if here.name in ("exercises", "solutions") else [here]


def _copies(dataset: Dataset, folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Yield what `folder` has of a data set: the file itself, or an archive and its member."""
    members = {dataset.file: None} | {source.file: source.member for source in dataset.sources}
    # Safari unpacks an archive as it saves it.
    members |= {source.member: None for source in dataset.sources if source.member}
    for file, member in members.items():
        # Unlike Path.is_file, this is also false where the folder may not be entered.
        if os.path.isfile(folder / file):  # noqa: PTH113
            yield folder / file, member


def _accept(dataset: Dataset, path: Path, member: str | None, place: str) -> Found:
    with clock(f"Reading {dataset.file} (slow only this first time)"):
        return Found(verified_table(dataset, path, member), path.name, path.read_bytes(), place)
