"""Tables that can be gone through a part at a time: in memory, on Dask, or in files."""

import glob
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from regbook.formula.table import Table, as_frame
from regbook.models.big.dask_tasks import require_client, results, task

HEAD_ROWS = 10_000
PART_CELLS = 2_000_000
_PARQUET = (".parquet", ".parq", ".pq")


class Source:
    """A table in parts. `head` is its first rows, and `names` the columns that the parts keep."""

    head: pd.DataFrame
    names: list[str]
    client: Any = None
    at_once = False

    def each(self, work: Callable[[pd.DataFrame], Any], label: str) -> Iterator[Any]:
        """Make one pass: yield what `work` returns for each piece of the table, in order."""
        tasks = (task(_in_pieces, work, part) for part in self._parts())
        for part in results(tasks, self.client, label, count=self._count(), at_once=self.at_once):
            yield from part

    def keeping(self, in_use: list[Any]) -> "Source":
        """Return a copy that holds no values but those of the columns `in_use`."""
        lighter = copy(self)
        lighter.head = self.head.iloc[:0][self._labels]
        return lighter

    def _parts(self) -> Iterator[Any]:
        """Yield DataFrames, or tasks that make them."""
        raise NotImplementedError

    def _count(self) -> int | None:
        return None

    @property
    def _labels(self) -> list[Any]:
        return [label for label in self.head.columns if str(label) in self.names]


def open_source(data: Any, client: Any, read_csv: Mapping[str, Any] | None) -> Source:
    """Recognise a table, or the path, pattern or list of paths of its files."""
    require_client(client)
    source: Source
    if isinstance(data, str | PathLike | list | tuple):
        paths = _paths(data)
        is_parquet = paths[0].is_dir() or paths[0].suffix.lower() in _PARQUET
        source = _Parquet(paths) if is_parquet else _Csv(paths, read_csv or {})
    elif hasattr(data, "to_delayed") and hasattr(data, "columns"):
        source = _OnDask(data, client)
    else:
        source = _InMemory(as_frame(data))
    if read_csv and not isinstance(source, _Csv):
        raise ValueError("read_csv= holds options for CSV files, and this data is not CSV.")
    source.client = client
    return source


def _paths(data: Any) -> list[Path]:
    paths = []
    for entry in data if isinstance(data, list | tuple) else [data]:
        path = Path(entry).expanduser()
        found = [path] if path.exists() else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
        if not found:
            raise FileNotFoundError(f"No file matches {str(entry)!r}. Check the path.")
        paths += [one.resolve() for one in found]
    if not paths:
        raise ValueError("The list of files is empty.")
    if len(set(paths)) < len(paths):
        raise ValueError("A file is named twice, so its rows would count twice. Name it once.")
    return paths


def _rows_per_part(columns: int) -> int:
    return max(PART_CELLS // max(columns, 4), 1)


def _slices(frame: pd.DataFrame) -> list[pd.DataFrame]:
    step = _rows_per_part(frame.shape[1])
    return [frame.iloc[start : start + step] for start in range(0, len(frame), step)]


def _in_pieces(work: Callable[[pd.DataFrame], Any], part: pd.DataFrame) -> list[Any]:
    return [work(piece) for piece in _slices(part)]


class _InMemory(Source):
    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.head = frame.copy(deep=False), frame.head(HEAD_ROWS)

    def _parts(self) -> Iterator[pd.DataFrame]:
        Table(self.frame).refuse_misreading(self.names)
        return iter(_slices(self.frame[self._labels]))

    def keeping(self, in_use: list[Any]) -> Source:
        """Of a column that the formula only removes, the missing values still count."""
        lighter: Any = super().keeping(in_use)
        lighter.frame = self.frame[self._labels]
        for label in (label for label in self._labels if str(label) not in in_use):
            lighter.frame[label] = np.where(self.frame[label].isna(), np.nan, 0)
        return lighter

    def _count(self) -> int:
        return -(-len(self.frame) // _rows_per_part(len(self.names)))


class _OnDask(Source):
    at_once = True  # Partitions may share earlier work, which each batch would do again.

    def __init__(self, frame: Any, client: Any) -> None:
        self.frame = frame
        for part in frame.to_delayed():
            (self.head,) = results([part.head(HEAD_ROWS)], client, "first rows", count=1)
            if len(self.head):
                break

    def _parts(self) -> Iterator[Any]:
        return iter(self.frame[self._labels].to_delayed())

    def _count(self) -> int:
        return self.frame.npartitions


class _Csv(Source):
    """pandas reads the files in order: a compressed one cannot be entered in the middle."""

    def __init__(self, paths: list[Path], options: Mapping[str, Any]) -> None:
        self.paths, self.options = paths, {"low_memory": False, **options}
        if self.options.get("engine") == "python":
            del self.options["low_memory"]
        self.head = next(self._read(paths[0], HEAD_ROWS, {}))

    def _read(self, path: Path, rows: int, text: dict[Any, str]) -> Iterator[pd.DataFrame]:
        given = self.options.get("dtype", {})
        dtype = text | given if isinstance(given, dict) else given
        try:
            with pd.read_csv(path, **self.options | {"dtype": dtype}, chunksize=rows) as reader:
                yield from reader
        except (ValueError, EOFError) as error:
            raise ValueError(
                f"Cannot read {path.name!r} as CSV: {str(error).strip()}. Check that the file is "
                'whole. Options for pandas go in read_csv=, as in read_csv={"sep": ";"}.'
            ) from None

    def _parts(self) -> Iterator[pd.DataFrame]:
        # A stretch of codes that happen all to be digits must still be read as text.
        text = {label: "str" for label in self._labels if self.head[label].dtype == "str"}
        start = 0
        for path in self.paths:
            for frame in self._read(path, _rows_per_part(self.head.shape[1]), text):
                if absent := [label for label in self._labels if label not in frame]:
                    raise ValueError(
                        f"{path.name!r} has no column {absent[0]!r}, which {self.paths[0].name!r} "
                        "has. Give all the files the same header."
                    )
                part = frame[self._labels]
                numbered = isinstance(part.index, pd.RangeIndex)
                yield part.set_axis(part.index + start) if numbered else part
            if len(frame):
                start += frame.index[-1] + 1 if numbered else 0


class _Parquet(Source):
    """Each row group is a part, read by the worker that takes it."""

    def __init__(self, paths: list[Path]) -> None:
        from pyarrow import ArrowInvalid, dataset, unify_schemas

        where = paths[0] if len(paths) == 1 else paths
        try:
            files = dataset.dataset(where, format="parquet", partitioning="hive")
            fragments = list(files.get_fragments())
            schemas = [files.schema, *(fragment.physical_schema for fragment in fragments)]
            self.schema = unify_schemas(schemas, promote_options="permissive")
        except (ArrowInvalid, TypeError) as error:
            raise ValueError(
                f"Cannot read {paths[0].name!r} as one Parquet table: {error} "
                'For a folder of CSV files, give a pattern such as "folder/*.csv".'
            ) from None
        self.groups = [group for file in fragments for group in file.split_by_row_group()]
        scanner = files.replace_schema(self.schema).scanner(batch_readahead=0, fragment_readahead=0)
        self.head = scanner.head(HEAD_ROWS).to_pandas().reset_index(drop=True)

    def _parts(self) -> Iterator[Any]:
        starts = accumulate((group.row_groups[0].num_rows for group in self.groups), initial=0)
        for group, start in zip(self.groups, starts, strict=False):
            yield task(_read_group, group, self.schema, list(map(str, self._labels)), start)

    def _count(self) -> int:
        return len(self.groups)


def _read_group(group: Any, schema: Any, names: list[str], start: int) -> pd.DataFrame:
    frame = group.to_table(schema, names, use_threads=False).to_pandas(use_threads=False)
    return frame.set_axis(pd.RangeIndex(start, start + len(frame)))
