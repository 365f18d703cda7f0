"""`regbook fetch`: fill the cache ahead of a class."""

from pathlib import Path

from regbook.datastore import cache
from regbook.datastore.catalogue import Dataset, catalogue
from regbook.datastore.missing import MissingDataError, explain
from regbook.datastore.search import search
from regbook.paths import cache_folder


def fetch(source_dir: Path | None = None, quiet: bool = False) -> int:
    """Cache every data set, print a line for each, and return 0 if all are ready, else 1.

    With `source_dir`, take the files from that folder and leave the network alone. With `quiet`,
    print only what went wrong.
    """
    if source_dir is not None and not source_dir.is_dir():
        print(f"{source_dir} is not a folder. Name the folder that holds the source files.")
        return 1
    entries = catalogue()
    width = max(map(len, entries))
    ready = 0
    lacking: dict[str, str] = {}
    failed_hosts: dict[str, str] = {}
    for name, dataset in entries.items():
        try:
            outcome = _make_ready(dataset, source_dir, failed_hosts)
            ready += 1
        except MissingDataError as error:
            lacking[name] = error.reasons
            outcome = f"MISSING {dataset.sources[0].file}"
        except OSError as error:
            outcome = f"NOT KEPT: {cache.advice(error)}"
        if not quiet or outcome.startswith("NOT KEPT"):
            print(f"{name:<{width}}  {outcome}", flush=True)
    if not quiet or ready < len(entries):
        print(f"\n{ready} of {len(entries)} data sets are ready. The cache is {cache_folder()}")
    if lacking:
        print(explain(lacking))
    return 0 if ready == len(entries) else 1


def _make_ready(dataset: Dataset, source_dir: Path | None, failed_hosts: dict[str, str]) -> str:
    """Cache one data set if it needs that, and say where it came from."""
    if dataset.shipped:
        return "shipped"
    if cache.read(dataset) is not None:
        return "already cached"
    found = search(dataset, source_dir, failed_hosts)
    cache.store(dataset, found.table, found.file, found.content)
    return f"cached from {found.place}"
