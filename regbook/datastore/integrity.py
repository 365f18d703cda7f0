"""Accept a file, or a table, only if it is the one that the catalogue describes."""

import hashlib
import json
import tarfile
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from regbook.datastore.catalogue import Dataset
from regbook.datastore.readers import parse

# Far above any source file. Reading stops here, so a huge wrong file cannot fill the memory.
MAX_BYTES = 32 * 2**20

# What the archive modules and pandas raise on damaged input.
_UNREADABLE = (
    EOFError,
    KeyError,
    OSError,
    RuntimeError,
    ValueError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class SourceError(Exception):
    """One place did not give the data set. The message says why, in a few words."""


def fingerprint(table: pd.DataFrame) -> str:
    """Return a SHA-256 digest of a table's column names and values, in order.

    It depends on no library's version, and not on the form of the file that held the table.
    """
    digest = hashlib.sha256(json.dumps([len(table), *table.columns]).encode())
    for _, column in table.items():
        if column.dtype.kind in "if":
            numbers = column.to_numpy(dtype=np.float64)
            # NaN has many bit patterns; R's NA is one of them.
            digest.update(np.where(np.isnan(numbers), np.nan, numbers).astype("<f8").tobytes())
        else:
            codes, texts = pd.factorize(column)
            digest.update(json.dumps(texts.tolist()).encode() + codes.astype("<i8").tobytes())
    return digest.hexdigest()


def verified_table(dataset: Dataset, path: Path, member: str | None = None) -> pd.DataFrame:
    """Parse the file at `path`, or that archive's `member`; raise SourceError if it is wrong."""
    try:
        content = _content(path, member)
        if dataset.sha256 and hashlib.sha256(content).hexdigest() != dataset.sha256:
            raise SourceError("wrong contents")
        table = parse(dataset, content)
    except PermissionError as error:
        raise SourceError("no permission to read it") from error
    except _UNREADABLE as error:
        raise SourceError("wrong contents") from error
    if fingerprint(table) != dataset.fingerprint:
        raise SourceError("wrong contents")
    return table


def _content(path: Path, member: str | None) -> bytes:
    """Read a file or one member. Archives are never unpacked, so their names reach no disk."""
    if member is None:
        with path.open("rb") as file:
            return file.read(MAX_BYTES)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive, archive.open(member) as zipped:
            return zipped.read(MAX_BYTES)
    with tarfile.open(path) as tar:
        tarred = tar.extractfile(member)
        return tarred.read(MAX_BYTES) if tarred else b""
