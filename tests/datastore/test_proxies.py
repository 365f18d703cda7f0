"""A download's error names its real cause. The proxy is the test's own server."""

import socket

import pytest

from regbook.datastore.catalogue import Source
from regbook.datastore.download import HostError, download


@pytest.fixture
def failure(site, tmp_path, monkeypatch):
    def asking_for_a_password(handler):
        handler.send_error(407)

    monkeypatch.setattr(
        site.RequestHandlerClass, "do_CONNECT", asking_for_a_password, raising=False
    )
    monkeypatch.setenv("no_proxy", "x")

    def with_settings(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        with pytest.raises(HostError) as raised:
            download(Source(f"https://127.0.0.1:{site.server_port}/f", None), tmp_path / "f")
        return str(raised.value)

    return with_settings


def test_a_proxy_that_wants_a_password(site, failure):
    assert "wants a password" in failure(https_proxy=f"http://127.0.0.1:{site.server_port}")


def test_a_socks_proxy_is_tried_and_its_password_is_not_shown(failure):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        reason = failure(https_proxy=f"socks5://me:hush@127.0.0.1:{deaf.getsockname()[1]}")
    assert "through your proxy" in reason and "hush" not in reason


def test_a_stale_bundle_of_certificates(failure, tmp_path):
    settings = {"no_proxy": "127.0.0.1", "REQUESTS_CA_BUNDLE": str(tmp_path / "gone.pem")}
    assert "REQUESTS_CA_BUNDLE" in failure(**settings)
