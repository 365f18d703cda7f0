import errno
import os
import subprocess
import sys
from pathlib import Path
from threading import Barrier

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

import regbook as rb
from regbook.datastore import cache
from regbook.datastore.missing import MissingDataError
from regbook.paths import cache_folder

KEPT = {"cache/sources/toy.csv", "cache/tables/toy.parquet"}


@pytest.fixture
def toy(site):
    site.replies["toy.csv"] = site.csv
    return site.offer("toy.csv")


@pytest.fixture
def stored(toy):
    """The path of a table that is already cached."""
    rb.load("toy")
    return cache_folder() / "tables" / "toy.parquet"


def test_a_second_load_parses_nothing_and_is_a_fresh_table(site, stored, monkeypatch):
    monkeypatch.setattr("regbook.datastore.loading.search", None)
    edited = rb.load("toy")
    edited.loc[0, ["x", "label"]] = [99.0, "z"]
    assert_frame_equal(rb.load("toy"), site.table)


def test_the_documented_layout_opens_whoever_wrote_it(site, toy):
    (cache_folder() / "tables").mkdir(parents=True)
    plain = pa.table({"x": [1.5, None, -3.0], "label": ["a", "b", "a"]})
    pq.write_table(plain, cache_folder() / "tables" / "toy.parquet")
    assert_frame_equal(rb.load("toy"), site.table)
    assert site.asked == []


@pytest.mark.parametrize("damage", ["empty", "cut short", "another table"])
def test_a_damaged_table_is_rebuilt_without_the_network(site, stored, damage):
    stored.write_bytes(
        {
            "empty": b"",
            "cut short": stored.read_bytes()[:-20],
            "another table": site.table.assign(x=0.0).to_parquet(),
        }[damage]
    )
    assert_frame_equal(rb.load("toy"), site.table)
    assert_frame_equal(pd.read_parquet(stored), site.table)
    assert site.asked == ["toy.csv"]


def test_no_changed_byte_gives_a_wrong_table(site, toy, stored):
    whole = stored.read_bytes()
    refused = 0
    for at in range(0, len(whole), 5):
        stored.write_bytes(whole[:at] + bytes([whole[at] ^ 0x81]) + whole[at + 1 :])
        table = cache.read(toy)
        refused += table is None
        assert table is None or table.equals(site.table)
    assert refused


def test_a_damaged_source_is_downloaded_again(site, stored):
    stored.unlink()
    source = cache.sources_folder() / "toy.csv"
    source.write_bytes(b"x,label\n")
    assert_frame_equal(rb.load("toy"), site.table)
    assert source.read_bytes() == site.csv


def test_a_damaged_cache_with_no_source_to_be_had_is_an_error(site, stored):
    for path in (stored, cache.sources_folder() / "toy.csv"):
        path.write_bytes(b"junk")
    site.replies.clear()
    with pytest.raises(MissingDataError, match=r"toy\.csv: wrong contents; .*HTTP 404"):
        rb.load("toy")


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_full_or_read_only_cache_still_gives_the_data(site, toy, code, monkeypatch, files_left):
    def fail(_):
        raise OSError(code, "the system's reason")

    monkeypatch.setattr(os, "fsync", fail)  # By then the private file has content.
    with pytest.warns(UserWarning, match="the system's reason.*REGBOOK_CACHE") as caught:
        assert_frame_equal(rb.load("toy"), site.table)
    assert caught[0].filename == __file__
    assert files_left() == set()


def test_a_file_in_place_of_the_cache_folder_is_left_alone(site, toy):
    cache_folder().write_bytes(b"mine")
    with pytest.warns(UserWarning, match="loaded but not kept"):
        assert_frame_equal(rb.load("toy"), site.table)
    assert cache_folder().read_bytes() == b"mine"


def test_an_interrupted_write_leaves_nothing(toy, monkeypatch, files_left):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        rb.load("toy")
    assert files_left() == set()


def test_two_kernels_load_at_once(site, toy, files_left):
    both_asking = Barrier(2, timeout=120)
    site.replies["toy.csv"] = lambda handler: (both_asking.wait(), handler.send(site.csv))
    script = f"""
from regbook.datastore import catalogue, download, loading
from regbook.datastore.catalogue import Dataset, Source
download.TIMEOUT = 120
catalogue.catalogue()["toy"] = {toy!r}
print(loading.load("toy").to_json())
"""
    command = [sys.executable, "-c", script]
    kernels = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [kernel.communicate()[0].strip() for kernel in kernels] == [site.table.to_json()] * 2
    assert files_left() == KEPT
    assert_frame_equal(cache.read(toy), site.table)
