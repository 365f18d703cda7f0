"""Download every address in the catalogue. The exit status is 1 if any fails to give its data."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from regbook.datastore.catalogue import catalogue
from regbook.datastore.download import download
from regbook.datastore.integrity import SourceError, verified_table


def main() -> int:
    failed = False
    for dataset in catalogue().values():
        for source in dataset.sources:
            with TemporaryDirectory() as folder:
                path, outcome = Path(folder, source.file), "right"
                try:
                    download(source, path)
                    verified_table(dataset, path, source.member)
                except SourceError as error:
                    failed, outcome = True, f"FAILED ({error})"
            print(f"{dataset.name}: {outcome} at {source.url}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
