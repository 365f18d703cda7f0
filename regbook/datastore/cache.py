"""The user's cache: source files in `sources/`, parsed tables in `tables/NAME.parquet`."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from regbook.common.files import write_whole
from regbook.datastore.catalogue import Dataset
from regbook.datastore.integrity import fingerprint
from regbook.paths import cache_folder


def sources_folder() -> Path:
    """Return the folder of source files, which can serve another machine as REGBOOK_DATA."""
    return cache_folder() / "sources"


def _table_path(dataset: Dataset) -> Path:
    return cache_folder() / "tables" / f"{dataset.name}.parquet"


def read(dataset: Dataset) -> pd.DataFrame | None:
    """Return the cached table, or None if it is absent, damaged or another release's."""
    try:
        stored = pq.ParquetFile(pa.BufferReader(_table_path(dataset).read_bytes())).read()
        # Without pandas' notes, the dtypes do not depend on the version that wrote the file.
        table = stored.replace_schema_metadata().to_pandas().copy()
        return table if fingerprint(table) == dataset.fingerprint else None
    except (OSError, ValueError, TypeError, pa.ArrowException):
        return None


def store(dataset: Dataset, table: pd.DataFrame, file: str, content: bytes) -> None:
    """Keep a verified table and the source file that it came from."""
    write_whole(sources_folder() / file, content)
    write_whole(_table_path(dataset), table.to_parquet(index=False))


def advice(error: OSError) -> str:
    """Say why `store` failed, and what to do about it."""
    reason = f"cannot write to {cache_folder()} ({error.strerror})"
    return f"{reason}; set REGBOOK_CACHE to another folder"
