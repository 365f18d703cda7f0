"""From the bytes of a source file to a table with the book's column names and plain dtypes."""

import io
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from regbook.datastore.catalogue import Dataset

_COMPRESSION = {".gz": "gzip", ".xz": "xz"}


def parse(dataset: Dataset, content: bytes) -> pd.DataFrame:
    """Read `content` as the catalogue describes it."""
    table = _READERS[dataset.reader](dataset, content)
    return table.rename(columns=dataset.rename).reset_index(drop=True)


def _text(dataset: Dataset, content: bytes) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(content),
        compression=_COMPRESSION.get(PurePath(dataset.file).suffix),
        **dataset.options,
    )


def _uci_text(dataset: Dataset, content: bytes) -> pd.DataFrame:
    """Read a CSV file whose copies differ: `;` or `,`, with or without row numbers."""
    separator = ";" if b";" in content.partition(b"\n")[0] else ","
    table = pd.read_csv(io.BytesIO(content), sep=separator)
    return table.iloc[:, -dataset.columns :]


def _r_frame(dataset: Dataset, content: bytes) -> pd.DataFrame:
    """Read a data frame. The option `integers` names factors whose levels are numbers."""
    table = pd.DataFrame({name: _r_vector(column) for name, column in _r_elements(content)})
    return table.astype(dict.fromkeys(dataset.options.get("integers", ()), np.int64))


def _r_documents(dataset: Dataset, content: bytes) -> pd.DataFrame:
    """Read a list of documents, each a vector of lines, whose names repeat."""
    rows = [(name, "\n".join(_r_vector(lines))) for name, lines in _r_elements(content)]
    return pd.DataFrame(rows, columns=["name", "text"])


def _r_elements(content: bytes) -> list[tuple[str, Any]]:
    """Return the named elements of the one list or data frame in an R data file."""
    # rdata brings xarray, which takes a while to import.
    from rdata.parser import parse_data

    saved, _ = parse_data(content).object.value
    return list(zip(_r_vector(_r_attribute(saved, b"names")), saved.value, strict=True))


def _r_attribute(r_object: Any, name: bytes) -> Any:
    """Walk an object's linked list of attributes; return None if `name` is not in it."""
    link = r_object.attributes
    while link is not None and link.tag is not None:
        value, following = link.value
        if (link.tag.referenced_object or link.tag).value.value == name:
            return value
        link = following
    return None


def _r_vector(vector: Any) -> Any:
    """Convert text and factors to text, and numbers to int64, or to float64 if they must be.

    rdata's own conversion gives nullable dtypes and merges elements that share a name.
    """
    values = vector.value
    if isinstance(values, list):
        return [None if item.value is None else item.value.decode() for item in values]
    if (levels := _r_attribute(vector, b"levels")) is not None:
        labels = [None, *_r_vector(levels)]
        return [labels[code] for code in np.ma.filled(values, 0)]
    if values.dtype.kind == "i" and not np.ma.is_masked(values):
        return values.astype(np.int64)
    return np.ma.filled(values.astype(np.float64), np.nan)


_READERS = {"text": _text, "uci_text": _uci_text, "r_frame": _r_frame, "r_documents": _r_documents}
