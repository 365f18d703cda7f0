import queue
import socket
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from regbook.course import serving


def test_the_browser_gets_the_token_from_a_file_that_is_gone_afterwards(monkeypatch, capsys):
    opened, pages = queue.Queue(), {}

    def open_and_stop(_):
        page = Path(url2pathname(urlsplit(opened.get(timeout=30)).path))
        pages[page] = page.read_text(encoding="utf-8")
        raise KeyboardInterrupt

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(serving._Server, "serve_forever", open_and_stop)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        serving.serve("page", port := busy.getsockname()[1], open_browser=True)
    address = capsys.readouterr().out.splitlines()[0].split()[-1]
    ((page, redirect),) = pages.items()
    assert urlsplit(address).port > port and len(urlsplit(address).query) > 48
    assert address in redirect and not page.exists()
