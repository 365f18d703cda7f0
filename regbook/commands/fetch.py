"""`regbook fetch`: fill the cache ahead of a class."""

from pathlib import Path

from regbook.datastore import cache
from regbook.datastore.catalogue import Dataset, catalogue
from regbook.datastore.search import MissingDataError, search


def fetch(source_dir: Path | None = None) -> int:
    """Cache every data set, print a line for each, and return 0 if all are ready, else 1.

    With `source_dir`, take the files from that folder and leave the network alone.
    """
    if source_dir is not None and not source_dir.is_dir():
        print(f"{source_dir} is not a folder. Name the folder that holds the source files.")
        return 1
    entries = catalogue()
    width = max(map(len, entries))
    ready = 0
    for name, dataset in entries.items():
        try:
            outcome = _make_ready(dataset, source_dir)
            ready += 1
        except MissingDataError as error:
            outcome = f"MISSING {dataset.sources[0].file} ({error.reasons})"
        except OSError as error:
            outcome = f"NOT KEPT: {cache.advice(error)}"
        print(f"{name:<{width}}  {outcome}", flush=True)
    print(f"\n{ready} of {len(entries)} data sets are ready. The cache is {cache.folder()}")
    if ready == len(entries):
        return 0
    print("Without a network, put the source files in a folder and run `regbook fetch --from DIR`.")
    return 1


def _make_ready(dataset: Dataset, source_dir: Path | None) -> str:
    """Cache one data set if it needs that, and say where it came from."""
    if dataset.shipped:
        return "shipped"
    if cache.read(dataset) is not None:
        return "already cached"
    found = search(dataset, only_in=source_dir)
    cache.store(dataset, found.table, found.file, found.content)
    return f"cached from {found.place}"
