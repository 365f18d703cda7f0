"""`load`: one of the book's data sets, from the package, the cache or its source."""

import warnings

import pandas as pd

from regbook.datastore import cache
from regbook.datastore.catalogue import Dataset, look_up
from regbook.datastore.readers import parse
from regbook.datastore.search import search
from regbook.paths import DATA

__all__ = ["load"]


def load(name: str) -> pd.DataFrame:
    """Return one of the book's data sets as a fresh DataFrame: R's `data` and `read.table`.

    `datasets()` lists the names. Columns have the book's names, and rows count from 0 where
    R's count from 1. Nothing is cleaned. Where the book's names are codes, as in `spam` and
    `movielens_movies`, `table.attrs["labels"]` maps each code to its meaning.

    A data set that is not shipped is downloaded once, verified and cached. Without a network,
    put its source file beside the notebook, or in the folder that REGBOOK_DATA names.

    >>> load("pima").shape
    (768, 9)
    """
    dataset = look_up(name)
    if dataset.shipped:
        table = parse(dataset, (DATA / "bundle" / dataset.file).read_bytes())
    else:
        table = cached_or_found(dataset)
    for column, levels in dataset.levels.items():
        table[column] = pd.Categorical(table[column], categories=levels)
    if dataset.labelled:
        table.attrs["labels"] = {code: meaning for meaning, code in dataset.rename.items()}
    return table


def cached_or_found(dataset: Dataset, failed_hosts: dict[str, str] | None = None) -> pd.DataFrame:
    """Return a data set that is not shipped, and keep it for next time."""
    if (table := cache.read(dataset)) is not None:
        return table
    found = search(dataset, failed_hosts=failed_hosts)
    try:
        cache.store(dataset, found.table, found.file, found.content)
    except OSError as error:
        message = f"{dataset.name!r} is loaded but not kept: {cache.advice(error)}."
        warnings.warn(message, stacklevel=3)
    return found.table
