"""Every way that a download can go ends in the right data or a clear error, and no bad file."""

import contextlib
import errno
import gzip
import io
from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal
from tqdm import tqdm

import regbook as rb
from regbook.datastore import download
from regbook.datastore.catalogue import Source, catalogue
from regbook.datastore.missing import MissingDataError

KEPT = {"cache/sources/toy.csv", "cache/tables/toy.parquet"}
SIGN_IN = b"<!DOCTYPE html>\n<html><body><form>Sign in, please; then retry</form></body></html>"


def cut(handler):
    handler.send(handler.server.csv[:10], promised=len(handler.server.csv))


def cut_unannounced(handler):
    handler.send_response(200)
    handler.end_headers()
    handler.wfile.write(handler.server.csv[:-5])


def stall(handler):
    handler.server.closing.wait(30)


def stall_midway(handler):
    cut(handler)
    stall(handler)


FAULTS = {
    "cut connection": (cut, "the connection was cut"),
    "cut with no length given": (cut_unannounced, "wrong contents"),
    "stalled at once": (stall, "no answer"),
    "stalled midway": (stall_midway, "no answer"),
    "hung up": (lambda handler: None, "no answer"),
    "not found": (None, "HTTP 404"),
    "server error": (lambda handler: handler.send_error(503), "HTTP 503"),
    "sign-in page": (SIGN_IN, "wrong contents"),
    "one wrong digit": (b"x,label\n1.6,a\n,b\n-3,a\n", "wrong contents"),
    "binary junk": (bytes(range(256)), "wrong contents"),
    "empty": (b"", "wrong contents"),
}
ACCEPTED_BY = {"checksum": {}, "fingerprint": {"sha256": None, "reader": "uci_text"}}


@pytest.fixture(params=FAULTS)
def fault(request, site, monkeypatch):
    """Make `bad/toy.csv` fail, and give the words that should report it."""
    site.replies["bad/toy.csv"], words = FAULTS[request.param]
    if request.param.startswith("stalled"):
        monkeypatch.setattr(download, "TIMEOUT", (3, 0.4))
    return words


def test_downloads_once_and_silently(site, files_left, capsys):
    site.replies["toy.csv"] = site.csv
    site.offer("toy.csv", "spare/toy.csv")
    assert_frame_equal(rb.load("toy"), site.table)
    assert_frame_equal(rb.load("toy"), site.table)
    assert site.asked == ["toy.csv"]
    assert files_left() == KEPT
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("accepted_by", ACCEPTED_BY)
def test_a_fault_gives_a_clear_error_and_leaves_nothing(site, fault, accepted_by, files_left):
    site.offer("bad/toy.csv", **ACCEPTED_BY[accepted_by])
    with pytest.raises(MissingDataError) as caught:
        rb.load("toy")
    for words in (fault, "'toy'", "toy.csv", "REGBOOK_DATA", "regbook fetch --from DIR"):
        assert words in str(caught.value)
    assert files_left() == set()


def test_a_fault_passes_on_to_the_next_source(site, fault, files_left):
    site.replies["toy.csv"] = site.csv
    site.offer("bad/toy.csv", "toy.csv")
    assert_frame_equal(rb.load("toy"), site.table)
    assert list(dict.fromkeys(site.asked)) == ["bad/toy.csv", "toy.csv"]
    assert files_left() == KEPT


@pytest.mark.parametrize("falter", [cut, stall_midway, stall])
def test_a_download_that_falters_twice_is_begun_again(site, falter, monkeypatch, files_left):
    monkeypatch.setattr(download, "TIMEOUT", (3, 1))
    replies = iter([falter, falter, lambda handler: handler.send(site.csv)])
    site.replies["toy.csv"] = lambda handler: next(replies)(handler)
    site.offer("toy.csv")
    assert_frame_equal(rb.load("toy"), site.table)
    assert files_left() == KEPT


def test_a_download_that_is_always_cut_is_given_up(site):
    site.replies["toy.csv"] = cut
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match="the connection was cut"):
        rb.load("toy")
    assert site.asked == ["toy.csv"] * 3


def test_a_failed_handshake_is_named(site):
    toy = site.offer("toy.csv")
    secure = Source(toy.sources[0].url.replace("http:", "https:"))
    site.RequestHandlerClass = lambda request, *_: (request.recv(4096), request.sendall(SIGN_IN))
    catalogue()["toy"] = replace(toy, sources=(secure,))
    with pytest.raises(MissingDataError, match="no secure connection"):
        rb.load("toy")


def test_an_endless_download_is_stopped(site, monkeypatch, files_left):
    def endless(handler):
        handler.send_response(200)
        handler.end_headers()
        with contextlib.suppress(OSError):
            while not site.closing.is_set():
                handler.wfile.write(bytes(4096))

    monkeypatch.setattr(download, "MAX_BYTES", 50_000)
    site.replies["toy.csv"] = endless
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match="far too large"):
        rb.load("toy")
    assert files_left() == set()


def test_a_disk_that_fills_during_the_download_is_named(site, monkeypatch, files_left):
    def fill(*_):
        yield site.csv[:5]
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("requests.Response.iter_content", fill)
    site.replies["toy.csv"] = site.csv
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match="cannot save it: No space left"):
        rb.load("toy")
    assert files_left() == set()


def test_a_reply_compressed_in_transit_is_accepted(site):
    def compressed(handler):
        handler.send_response(200)
        handler.send_header("Content-Encoding", "gzip")
        handler.end_headers()
        handler.wfile.write(gzip.compress(site.csv))

    site.replies["toy.csv"] = compressed
    site.offer("toy.csv")
    assert_frame_equal(rb.load("toy"), site.table)


def test_the_bar_counts_the_bytes(site, tmp_path, monkeypatch):
    bars = []

    def visible(label, **options):
        bars.append(tqdm(desc=label, file=io.StringIO(), disable=False, **options))
        return bars[-1]

    monkeypatch.setattr(download, "progress", visible)
    site.replies["toy.csv"] = bytes(100_000)
    download.download(site.offer("toy.csv").sources[0], tmp_path / "toy.csv")
    assert [(bar.desc, bar.n, bar.total) for bar in bars] == [("Downloading toy.csv", 1e5, 1e5)]


@pytest.mark.parametrize("file", ["all.zip", "all.tar.gz"])
class TestArchives:
    def test_one_download_serves_every_member(self, site, file):
        site.replies[file] = site.archive(file, {"in/toy.csv": site.csv, "in/two.csv": site.csv})
        for name in ("toy", "two"):
            site.offer(f"{file}#in/{name}.csv", name=name)
            assert_frame_equal(rb.load(name), site.table)
        assert site.asked == [file]

    def test_a_name_that_climbs_out_is_never_written(self, site, file, files_left):
        members = {"../stray.txt": b"x", "../../stray.txt": b"x", "toy.csv": site.csv}
        site.replies[file] = site.archive(file, members)
        site.offer(f"{file}#toy.csv")
        assert_frame_equal(rb.load("toy"), site.table)
        assert files_left() == {f"cache/sources/{file}", "cache/tables/toy.parquet"}

    def test_a_bad_archive_is_refused(self, site, file, files_left):
        site.offer(f"{file}#toy.csv")
        for reply in (
            SIGN_IN,
            site.archive(file, {"toy.csv": site.csv})[:60],
            site.archive(file, {"../toy.csv": site.csv}),
            site.archive(file, {"toy.csv": site.csv + b"4,c\n"}),
        ):
            site.replies[file] = reply
            with pytest.raises(MissingDataError, match="wrong contents"):
                rb.load("toy")
            assert files_left() == set()


@pytest.mark.parametrize(
    "form",
    [
        b'"x";"label"\r\n1.5;"a"\r\n;"b"\r\n-3;"a"\r\n',
        b'"","x","label"\n"1",1.50,"a"\n"2",NA,"b"\n"3",-3,"a"\n',
        b'"x","label"\n"1",1.5,"a"\n"2",NA,"b"\n"3",-3,"a"\n',
    ],
    ids=["semicolons", "a column of row numbers", "row numbers with no heading"],
)
def test_a_fingerprint_accepts_the_same_table_in_another_form(site, form):
    site.replies["toy.csv"] = form
    site.offer("toy.csv", **ACCEPTED_BY["fingerprint"])
    assert_frame_equal(rb.load("toy"), site.table)
