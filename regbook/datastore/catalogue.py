"""What is known about each data set: `data/catalogue.toml`, read into records."""

import tomllib
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import pandas as pd

from regbook.paths import DATA

__all__ = ["datasets"]


@dataclass(frozen=True)
class Source:
    """An address that serves a data set's file, or an archive that holds it as `member`."""

    url: str
    member: str | None = None

    @property
    def host(self) -> str:
        """The server's name, as messages give it."""
        return urlsplit(self.url).netloc

    @property
    def file(self) -> str:
        """The name under which the download is saved."""
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Dataset:
    """One entry of the catalogue, whose opening comment explains the fields."""

    name: str
    about: str
    section: str
    rows: int
    columns: int
    credit: str
    terms: str
    file: str
    fingerprint: str
    sha256: str | None = None
    sources: tuple[Source, ...] = ()
    reader: str = "text"
    options: dict[str, Any] = field(default_factory=dict)
    rename: dict[str, str] = field(default_factory=dict)
    labelled: bool = False
    levels: dict[str, list[str]] = field(default_factory=dict)

    @property
    def shipped(self) -> bool:
        """Whether the file comes with the package."""
        return not self.sources


@cache
def catalogue() -> dict[str, Dataset]:
    """Return every data set by name, in the book's order."""
    entries = tomllib.loads((DATA / "catalogue.toml").read_text(encoding="utf-8"))
    for entry in entries.values():
        entry["sources"] = tuple(Source(**source) for source in entry.get("sources", ()))
    return {name: Dataset(name, **entry) for name, entry in entries.items()}


def look_up(name: str) -> Dataset:
    """Return the entry for `name`, or raise an error that suggests what was meant."""
    if not isinstance(name, str):
        raise TypeError(
            f"A data set's name is text, as in load('baseball'); got {type(name).__name__}. "
            "To read a file of your own, use pandas.read_csv."
        )
    entries = catalogue()
    if name in entries:
        return entries[name]
    likely = _likely_names(name.strip().lower())
    hint = f" Did you mean {' or '.join(map(repr, likely))}?" if likely else ""
    raise ValueError(
        f"There is no data set named {name!r}.{hint} regbook.datasets() lists them all; "
        "to read a file of your own, use pandas.read_csv."
    )


def _likely_names(typed: str) -> list[str]:
    """Match the start of a name, a file's name (the book says `mlb`), or a near spelling."""
    entries = catalogue()
    matches = [
        name
        for name, entry in entries.items()
        if (len(typed) > 2 and name.startswith(typed))
        or typed in (entry.file.lower(), entry.file.lower().partition(".")[0])
    ]
    return matches or get_close_matches(typed, entries, n=2)


def datasets() -> pd.DataFrame:
    """List the data sets that `load` serves, with section, size, credit and terms.

    The table is indexed by name. A data set that is not `shipped` is downloaded on first use.
    """
    shown = ["name", "about", "section", "rows", "columns", "shipped", "credit", "terms"]
    rows = [[getattr(entry, column) for column in shown] for entry in catalogue().values()]
    return pd.DataFrame(rows, columns=shown).set_index("name")
