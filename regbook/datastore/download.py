"""Download one address, with patience for a busy server, and put any failure into a few words."""

from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy
from urllib3.util import Retry

from regbook.common.progress import clock, progress
from regbook.datastore.catalogue import Source
from regbook.datastore.integrity import MAX_BYTES, SourceError

# Seconds to wait for a connection or its TLS handshake, and then for each piece of the file.
TIMEOUT = (3, 20)
RETRIES_AFTER_A_BREAK = 2
# No second try at connecting, so that a machine with no network is told at once.
RETRY = Retry(
    connect=0,
    other=0,
    read=RETRIES_AFTER_A_BREAK,
    status=5,
    status_forcelist=(429, 500, 502, 503, 504),
    backoff_factor=0.5,
    backoff_jitter=1,
    retry_after_max=30,
    raise_on_status=False,
)
_PROXY_PASSWORD = "your proxy wants a password; set HTTPS_PROXY to http://USER:PASSWORD@HOST:PORT"


class HostError(SourceError):
    """A failure that the host's other files would meet too."""


def download(source: Source, path: Path) -> None:
    """Save what `source` serves at `path`, unverified; raise SourceError if that fails."""
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY))
            _save_whole(session, source, path)
    except requests.exceptions.SSLError as error:
        raise HostError(_insecure(error)) from error
    except requests.exceptions.ChunkedEncodingError as error:
        raise SourceError("the connection was cut") from error
    except requests.RequestException as error:
        raise HostError(_unanswered(source, error)) from error
    except OSError as error:
        if "CA certificate bundle" in str(error):  # requests has no class for it.
            reason = "REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE names a missing file; mend or unset it"
            raise HostError(reason) from error
        raise SourceError(f"cannot save it: {error.strerror or error}") from error


def _save_whole(session: requests.Session, source: Source, path: Path) -> None:
    """Begin again if the file breaks off: urllib3's retries end where the file begins."""
    for tries_left in range(RETRIES_AFTER_A_BREAK, -1, -1):
        with clock(f"Waiting for {source.host}"):
            response = session.get(source.url, stream=True, timeout=TIMEOUT)
        try:
            with response:
                return _save(response, path)
        except requests.RequestException:
            if not tries_left:
                raise


def _save(response: requests.Response, path: Path) -> None:
    if response.status_code == 407:
        raise HostError(_PROXY_PASSWORD)
    if response.status_code in (429, 503):
        raise HostError(f"HTTP {response.status_code}, too busy")
    if not response.ok:
        raise SourceError(f"HTTP {response.status_code}")
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() else None
    bar = progress(label=f"Downloading {path.name}", total=total, unit="B", unit_scale=True)
    with bar, path.open("wb") as file:
        for piece in response.iter_content(2**14):
            bar.update(file.write(piece))
            if file.tell() > MAX_BYTES:
                raise SourceError("far too large")


def _unanswered(source: Source, error: requests.RequestException) -> str:
    """Never quote the proxy's address, which may hold a password."""
    if "Tunnel connection failed: 407" in str(error):
        return _PROXY_PASSWORD
    if select_proxy(source.url, get_environ_proxies(source.url)):
        return "no answer through your proxy; check HTTPS_PROXY and ALL_PROXY"
    return "no answer"


def _insecure(error: requests.exceptions.SSLError) -> str:
    if "certificate has expired" in str(error):
        return "the site's security certificate has expired"
    return "no secure connection"
