"""Serving one page to this machine alone, behind a token."""

import secrets
import signal
import threading
import webbrowser
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

_PORTS_TRIED = 50


def serve(page: str, port: int, open_browser: bool) -> None:
    """Serve until Ctrl+C. A browser that has the page needs nothing more from here."""
    content, path = page.encode(), f"/?token={secrets.token_hex(24)}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not secrets.compare_digest(self.path.encode(), path.encode()):
                self.send_error(403, "Use the whole address that regbook printed")
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Referrer-Policy", "no-referrer")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: Any) -> None:
            pass

    # Ubuntu's browsers can read Jupyter's runtime folder, but not the system's temporary one.
    Path(jupyter_runtime_dir()).mkdir(0o700, parents=True, exist_ok=True)
    private = TemporaryDirectory(prefix="regbook-", dir=jupyter_runtime_dir())
    with private as folder, _listening(port, Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}{path}"
        print(f"The lecture is at {address}\nPress Ctrl+C to end it.", flush=True)
        if open_browser:
            # Through a private file, as Jupyter does: other users can read a command line.
            door = Path(folder, "open.html")
            door.write_text(f'<meta http-equiv="refresh" content="0;url={address}">', "utf-8")
            threading.Thread(target=webbrowser.open, args=[door.as_uri()], daemon=True).start()
        for stop in (signal.SIGINT, signal.SIGTERM):  # A background job is born deaf to SIGINT.
            signal.signal(stop, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


class _Server(ThreadingHTTPServer):
    allow_reuse_address = False  # On Windows, it would share a port that is in use.


def _listening(first: int, handler: type[BaseHTTPRequestHandler]) -> ThreadingHTTPServer:
    for port in range(first, min(first + _PORTS_TRIED, 65536)):
        with suppress(OSError):
            return _Server(("127.0.0.1", port), handler)
    raise OSError(f"No port from {first} on is free. Give another with --port.")
