import json
import os
import re
import socket
import subprocess
import sys
import time
from threading import Timer
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from regbook.paths import NOTEBOOKS


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listening_on(server):
    """Wait for the server to open its port, which it does after printing the address."""
    process = psutil.Process(server.pid)
    while server.poll() is None:
        sockets = [c for c in process.net_connections() if c.status == "LISTEN"]
        if sockets:
            return {connection.laddr.ip for connection in sockets}
        time.sleep(0.05)
    pytest.fail("JupyterLab stopped before it listened")


@pytest.fixture
def address(tmp_path):
    """Start `regbook lab` in an empty folder, and give the address that it prints."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | {name: str(tmp_path / name) for name in names}
    command = [sys.executable, "-m", "regbook", "lab", "--no-browser", "--allow-root"]
    command += ["--port", str(free_port())]
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            links = (re.search(r"http://127\.0\.0\.1:\S+", line) for line in server.stderr)
            link = next(filter(None, links))[0]
            assert listening_on(server) <= {"127.0.0.1", "::1"}
            yield link
        finally:
            server.terminate()


@pytest.mark.skipif(os.name == "nt", reason="there a venv's python serves from a child process")
def test_it_serves_the_copies_from_the_start_page_behind_a_token(address, tmp_path):
    host, token = re.fullmatch(r"(.*)/lab/tree/00-start-here\.ipynb\?(token=\w+)", address).groups()
    fetch = build_opener(ProxyHandler({})).open
    with fetch(f"{host}/api/contents?{token}", timeout=60) as response:
        served = {entry["name"] for entry in json.load(response)["content"]}
    copies = {path.name for path in (tmp_path / "regbook-notebooks").glob("*.ipynb")}
    assert served >= copies == {path.name for path in NOTEBOOKS.glob("*.ipynb")}
    with pytest.raises(HTTPError, match="403"):
        fetch(f"{host}/api/contents", timeout=60)


@pytest.mark.skipif(os.name == "nt", reason="there a venv's python serves from a child process")
def test_the_start_pages_kernel_is_ready_before_any_browser_asks(address):
    sessions = address.replace("lab/tree/00-start-here.ipynb", "api/sessions")
    for _ in range(600):
        with build_opener(ProxyHandler({})).open(sessions, timeout=60) as response:
            if found := json.load(response):
                break
        time.sleep(0.1)
    assert [(s["path"], s["kernel"]["name"]) for s in found] == [("00-start-here.ipynb", "python3")]


def test_it_says_what_data_it_could_not_get_and_goes_on_serving(tmp_path):
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "REGBOOK_CACHE", "REGBOOK_DATA")
    command = [sys.executable, "-m", "regbook", "lab", "--no-browser", "--allow-root"]
    command += ["--port", str(free_port())]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        offline = {"https_proxy": f"http://127.0.0.1:{deaf.getsockname()[1]}", "no_proxy": "x"}
        environment = os.environ | offline | {name: str(tmp_path / name) for name in names}
        with subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
        ) as server:
            watchdog = Timer(300, server.terminate)
            watchdog.start()
            try:
                assert any("'baseball'" in line and "no answer" in line for line in server.stdout)
                assert server.poll() is None
            finally:
                watchdog.cancel()
                server.terminate()
