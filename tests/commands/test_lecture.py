import queue
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from regbook.commands import lecture


def test_the_browser_gets_the_token_from_a_file_that_is_gone_afterwards(monkeypatch, capsys):
    opened, pages = queue.Queue(), {}

    def open_and_stop(server):
        server.launch_browser()
        page = Path(url2pathname(urlsplit(opened.get(timeout=30)).path))
        pages[page] = page.read_text(encoding="utf-8")

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(lecture._Server, "listen", open_and_stop)
    assert lecture.lecture("start", 8866, open_browser=True) == 0
    address = capsys.readouterr().out.splitlines()[0].split()[-1]
    ((page, redirect),) = pages.items()
    assert address.startswith("http://127.0.0.1:8866/?token=") and len(address) > 60
    assert address in redirect and not page.exists()
