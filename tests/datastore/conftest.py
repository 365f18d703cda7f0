"""A server on loopback, and a catalogue of small made-up files that points only at it."""

import hashlib
import io
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import pandas as pd
import pytest

from regbook.datastore import download
from regbook.datastore.catalogue import Dataset, Source, catalogue
from regbook.datastore.integrity import fingerprint


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path[1:])
        reply = self.server.replies.get(self.path[1:])
        if reply is None:
            self.send_error(404)
        elif callable(reply):
            reply(self)
        else:
            self.send(reply)

    def send(self, body, promised=None):
        self.send_response(200)
        self.send_header("Content-Length", str(promised or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    """Serves `replies`: by path, bytes or a function of the handler. Records what is `asked`."""

    request_queue_size = 64
    csv = b"x,label\n1.5,a\n,b\n-3,a\n"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = {}
        self.asked = []
        self.closing = Event()
        self.table = pd.DataFrame({"x": [1.5, None, -3.0], "label": ["a", "b", "a"]})

    def offer(self, *paths, name="toy", **fields):
        """Put a data set in the catalogue. A path is `file` or `archive#member`."""
        sources = [
            Source(f"http://127.0.0.1:{self.server_port}/{file}", member or None)
            for file, _, member in (path.partition("#") for path in paths)
        ]
        entry = {
            "file": f"{name}.csv",
            "sha256": hashlib.sha256(self.csv).hexdigest(),
            "fingerprint": fingerprint(self.table),
            "sources": tuple(sources),
        }
        catalogue()[name] = Dataset(name, "A toy", "1", 3, 2, "Us", "None", **entry | fields)
        return catalogue()[name]

    @staticmethod
    def archive(file, members):
        buffer = io.BytesIO()
        if file.endswith(".zip"):
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in members.items():
                    archive.writestr(name, content)
        else:
            with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
                for name, content in members.items():
                    info = tarfile.TarInfo(name)
                    info.size = len(content)
                    archive.addfile(info, io.BytesIO(content))
        return buffer.getvalue()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Start the server, with an empty catalogue, an empty cache and no REGBOOK_DATA."""
    monkeypatch.setenv("REGBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("REGBOOK_DATA", raising=False)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    monkeypatch.setattr(download, "RETRY", download.RETRY.new(backoff_max=0))
    catalogue().clear()
    with Site() as server:
        Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()
    catalogue.cache_clear()


@pytest.fixture
def files_left(tmp_path):
    """Give a function that lists every file in the cache, the scratch folder and beside them."""
    return lambda: {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*") if p.is_file()}
