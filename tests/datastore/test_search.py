"""Working without a network: REGBOOK_DATA and `regbook fetch`."""

from threading import Event
from unittest.mock import MagicMock

import pytest
from pandas.testing import assert_frame_equal

import regbook as rb
from regbook.course.fetch import fetch
from regbook.datastore import cache, search
from regbook.datastore.missing import MissingDataError
from regbook.paths import cache_folder


@pytest.fixture
def stick(site, tmp_path):
    """A folder that holds the toy's source file."""
    folder = tmp_path / "clé USB"
    folder.mkdir()
    (folder / "toy.csv").write_bytes(site.csv)
    return folder


def test_regbook_data_comes_before_the_network(site, stick, monkeypatch):
    monkeypatch.setenv("REGBOOK_DATA", str(stick))
    site.offer("toy.csv")
    assert_frame_equal(rb.load("toy"), site.table)
    assert site.asked == []
    assert [path.name for path in stick.iterdir()] == ["toy.csv"]


def test_a_wrong_file_there_is_named_and_kept_and_passed_over(site, stick, monkeypatch):
    monkeypatch.setenv("REGBOOK_DATA", str(stick))
    (stick / "toy.csv").write_bytes(b"edited")
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match=r"USB.toy\.csv: wrong contents"):
        rb.load("toy")
    site.replies["toy.csv"] = site.csv
    assert_frame_equal(rb.load("toy"), site.table)
    assert (stick / "toy.csv").read_bytes() == b"edited"


def test_a_mistyped_folder_is_named_and_jupyter_shows_no_traceback(site, tmp_path, monkeypatch):
    monkeypatch.setenv("REGBOOK_DATA", str(tmp_path / "typo"))
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match="typo: no such folder") as caught:
        rb.load("toy")
    assert caught.value._render_traceback_() == [f"MissingDataError: {caught.value}"]


def test_a_slow_parse_moves_the_bar(site, stick, monkeypatch):
    moved = Event()
    bar = MagicMock()
    bar.__enter__.return_value.update = moved.set
    monkeypatch.setattr("regbook.common.progress.progress", lambda **_: bar)
    monkeypatch.setattr(search, "verified_table", lambda *_: moved.wait(30))
    search.search(site.offer("toy.csv"), only_in=stick)
    assert moved.is_set()
    bar.__exit__.assert_called_once()


def test_fetch_fills_a_cache_that_serves_another_machine(site, tmp_path, monkeypatch, capsys):
    site.replies = {"toy.csv": site.csv, "all.zip": site.archive("all.zip", {"two.csv": site.csv})}
    site.offer("toy.csv")
    site.offer("all.zip#two.csv", name="two")
    site.offer(name="own")
    assert fetch() == 0
    assert capsys.readouterr().out.splitlines()[:3] == [
        f"toy  cached from 127.0.0.1:{site.server_port}",
        f"two  cached from 127.0.0.1:{site.server_port}",
        "own  shipped",
    ]
    assert fetch() == 0
    assert capsys.readouterr().out.count("already cached") == 2

    copied = cache.sources_folder()
    monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path / "other machine"))
    assert fetch(copied) == 0
    assert_frame_equal(rb.load("two"), site.table)
    assert site.asked == ["toy.csv", "all.zip"]


def test_fetch_from_a_folder_goes_on_past_a_gap_and_uses_no_network(site, stick, capsys):
    site.offer("gap.csv", name="gap")
    toy = site.offer("toy.csv")
    assert fetch(stick) == 1
    said = capsys.readouterr().out
    assert "gap  MISSING gap.csv" in said
    assert "1 of 2 data sets are ready" in said
    assert_frame_equal(cache.read(toy), site.table)
    assert site.asked == []


def test_fetch_refuses_what_is_not_a_folder(stick, capsys):
    assert fetch(stick / "toy.csv") == 1
    assert "is not a folder" in capsys.readouterr().out


def test_fetch_fails_if_it_cannot_keep_the_data(site, stick, capsys):
    site.offer("toy.csv")
    cache_folder().touch()
    assert fetch(stick) == 1
    assert "REGBOOK_CACHE" in capsys.readouterr().out
