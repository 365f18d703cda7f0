"""`regbook lecture`: serve a notebook's explorers with Voilà, one to a screen."""

import logging
import os
import threading
import webbrowser
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from tornado.web import RequestHandler
from traitlets.config import Config
from voila.app import Voila

from regbook.book.running import absolute_path_settings
from regbook.commands.deck import deck_of, find_notebook

PAGE = Path(__file__).with_name("page")


def lecture(name: str, port: int, open_browser: bool) -> int:
    """Serve the explorers of a chapter, or of the notebook at a path, until Ctrl+C."""
    deck = deck_of(find_notebook(name))
    os.environ.update(absolute_path_settings())
    with TemporaryDirectory(prefix="regbook-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "lecture.ipynb")
        nbformat.write(deck, path)
        server = _Server(config=_settings(port))
        server.wants_browser = open_browser
        server.initialize([str(path)])
        server.template_paths.insert(0, str(PAGE))
        server.start()
    return 0


def _settings(port: int) -> Config:
    return Config(
        Voila={
            "ip": "127.0.0.1",
            "port": port,
            "auto_token": True,
            "config_file_paths": [],
            "log_level": logging.ERROR,
            # With no pings to miss, the page stays connected while a laptop sleeps.
            "tornado_settings": {"allow_remote_access": False, "ws_ping_interval": 0},
        },
        KernelManager={"transport_encryption": "auto"},
        VoilaConfiguration={
            "allow_template_override": "NO",
            "extension_allowlist": [
                "@jupyter-widgets/jupyterlab-manager",
                "@voila-dashboards/widgets-manager8",
            ],
            "file_allowlist": [],
            "kernel_spec_manager_class": _ThisInterpreter,
            "prelaunch_hook": _set_xsrf_cookie,
            "show_tracebacks": True,
        },
        VoilaExecutor={"allow_errors": True},  # One bad cell must not cost the later screens.
    )


def _set_xsrf_cookie(handler: RequestHandler, **_: object) -> None:
    """A page needs this cookie to stop its kernel as it closes. Asking for the token sets it."""
    handler.xsrf_token  # noqa: B018


class _ThisInterpreter(KernelSpecManager):
    """With no folders to search, the only kernel is ipykernel's own, which has regbook."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


class _Server(Voila):
    wants_browser = True

    def launch_browser(self) -> None:
        """Announce the address, and open it with the token, which Voilà's own method leaves out."""
        address = f"{self.connection_url}?token={self.identity_provider.token}"
        print(f"The lecture is at {address}\nPress Ctrl+C to end it.", flush=True)
        if self.wants_browser:
            # Through a private file, as Jupyter does: other users can read a command line.
            page = Path(self.root_dir, "open.html")
            redirect = f'<meta http-equiv="refresh" content="0;url={escape(address)}">'
            page.write_text(redirect, encoding="utf-8")
            threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
