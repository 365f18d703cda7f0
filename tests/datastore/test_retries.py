"""A busy or slow server is tried again. One that cannot be reached is not."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Semaphore
from types import SimpleNamespace

import pytest
import requests

import regbook as rb
from regbook.datastore import download
from regbook.datastore.missing import MissingDataError


def refuse(handler, status=429, wait="7"):
    handler.send_response(status)
    handler.send_header("Retry-After", wait)
    handler.end_headers()


def sleep_by(monkeypatch, sleep):
    monkeypatch.setattr("urllib3.util.retry.time", SimpleNamespace(sleep=sleep))


@pytest.mark.parametrize(("status", "asked", "waited"), [(429, "7", 7), (503, "3600", 30)])
def test_it_waits_as_asked_within_reason(site, monkeypatch, status, asked, waited):
    def once(handler):
        site.replies["toy.csv"] = site.csv
        refuse(handler, status, asked)

    sleep_by(monkeypatch, (waits := []).append)
    site.replies["toy.csv"] = once
    site.offer("toy.csv")
    assert rb.load("toy").equals(site.table)
    assert waits == [waited]


def test_it_backs_off_and_then_gives_up(site, monkeypatch):
    monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_max=60, backoff_jitter=0))
    sleep_by(monkeypatch, (waits := []).append)
    site.replies["toy.csv"] = lambda handler: handler.send_error(503)
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match="too busy"):
        rb.load("toy")
    assert waits == [1, 2, 4, 8]


def test_a_server_that_hangs_up_is_asked_again(site):
    site.replies["toy.csv"] = lambda _: site.replies.update({"toy.csv": site.csv})
    site.offer("toy.csv")
    assert rb.load("toy").equals(site.table)


def test_thirty_clients_get_through_a_limit_of_ten_at_a_time(site, monkeypatch, tmp_path):
    """The server's allowance is renewed only when all whom it refused are waiting."""
    allowance = Semaphore(10)
    rounds = {n: Barrier(n, lambda: allowance.release(10), timeout=120) for n in (20, 10)}
    sleep_by(monkeypatch, lambda _: rounds[10 if len(site.asked) > 30 else 20].wait())
    site.replies["toy.csv"] = lambda handler: (
        handler.send(site.csv) if allowance.acquire(blocking=False) else refuse(handler)
    )
    source, paths = site.offer("toy.csv").sources[0], [tmp_path / str(n) for n in range(30)]
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(lambda path: download.download(source, path), paths))
    assert {path.read_bytes() for path in paths} == {site.csv}


def test_no_connection_is_tried_once(site, monkeypatch):
    def no_network(address, *_, **__):
        tried.append(address)
        raise socket.gaierror

    tried = []
    monkeypatch.setattr("urllib3.util.connection.create_connection", no_network)
    for name in ("toy", "two"):
        site.offer(f"{name}.csv", name=name)
    with pytest.raises(MissingDataError, match=r"'two' \(.*no answer"):
        rb.require("toy", "two")
    assert len(tried) == 1


def test_a_lapsed_certificate_is_named(site, monkeypatch):
    def lapsed(*_, **__):
        raise requests.exceptions.SSLError(ssl.SSLError(1, "certificate has expired"))

    monkeypatch.setattr("requests.adapters.HTTPAdapter.send", lapsed)
    site.offer("toy.csv")
    with pytest.raises(MissingDataError, match=r"(?s)certificate has expired.*A browser will warn"):
        rb.load("toy")
