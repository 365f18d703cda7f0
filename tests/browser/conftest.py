"""A real Chromium, the servers that it visits, and a way to work an explorer in it."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from axe_playwright_python.sync_playwright import Axe
from nbformat import v4, write
from playwright.sync_api import expect, sync_playwright

PATIENCE = 90  # seconds, for any one step on a busy machine
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
NO_NETWORK = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
ADDRESS = re.compile(r"http://127\.0\.0\.1:(\d+)\S*token=\w+")
NO_NEWS = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
QUIET_LAB = {
    "LabApp": {
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "news_url": None,
        "extension_manager": "readonly",
        "expose_app_in_browser": True,
    },
    "ServerApp": {"allow_root": True, "jpserver_extensions": {"jupyter_lsp": False}},
}


@pytest.fixture(scope="module")
def browser():
    """Start Chromium. Playwright holds the event loop, so it must not outlast the module."""
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"needs one of {', '.join(BROWSERS)} on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=NO_NETWORK)


@pytest.fixture(scope="module")
def visit(browser):
    """Give `with visit(address) as page`, which fails if the page asks for the network."""

    @contextmanager
    def visiting(address, width=1280, height=1000, **options):
        hosts = set()
        with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
            context.set_default_timeout(PATIENCE * 1000)
            context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
            page = context.new_page()
            page.goto(address)
            yield page
        assert hosts <= {None, "127.0.0.1"}

    return visiting


@dataclass
class Server:
    process: psutil.Popen
    address: str
    log: Path

    def kernels(self):
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                found += [child] * ("ipykernel_launcher" in child.cmdline())
        return found


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.1)
    return result


@pytest.fixture(scope="session")
def until():
    """Give a function that polls a condition, for a bounded time, and returns its result."""
    return wait_until


def address_once_listening(process, log):
    text = log.read_text(encoding="utf-8", errors="replace")
    assert process.poll() is None, text
    if found := ADDRESS.search(text):
        with suppress(OSError), socket.create_connection(("127.0.0.1", int(found[1]))):
            return found[0]


@pytest.fixture(scope="session")
def serve(tmp_path_factory):
    """Give `with serve("lab") as server`: a regbook command, with Jupyter settings of its own."""

    @contextmanager
    def serving(*words):
        home = tmp_path_factory.mktemp("jupyter")
        (home / "jupyter_server_config.json").write_text(json.dumps(QUIET_LAB), encoding="utf-8")
        (home / "labconfig").mkdir()
        (home / "labconfig" / "page_config.json").write_text(json.dumps(NO_NEWS), encoding="utf-8")
        folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        environment = os.environ | dict.fromkeys(folders, str(home))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        command = [sys.executable, "-m", "regbook", *words, "--no-browser", "--port", str(port)]
        log = home / "log"
        with log.open("wb") as file:
            process = psutil.Popen(
                command, cwd=home, env=environment, stdout=file, stderr=subprocess.STDOUT
            )
        try:
            yield Server(process, wait_until(lambda: address_once_listening(process, log)), log)
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            for survivor in psutil.wait_procs([process], timeout=30)[1]:
                survivor.kill()

    return serving


class ShownExplorer:
    """A live explorer on a page, seen as a reader sees it."""

    def __init__(self, root):
        self.root, self.page = root, root.page
        self.handle = root.locator(".noUi-handle").first
        self.setting = root.locator(".widget-readout").first
        self.picture = root.locator("img")
        self.numbers = root.locator(".regbook-readout")

    def pixels(self):
        """Return a digest of the picture, once it is sharp enough for a dense screen."""
        return self.picture.evaluate("""async (picture) => {
            for (;;) { // A sharper one may take its place at any moment.
                await picture.decode().catch(() => {});
                if (picture.naturalWidth == 2 * picture.getAttribute("width")) break;
                await new Promise(requestAnimationFrame);
            }
            const canvas = new OffscreenCanvas(picture.naturalWidth, picture.naturalHeight);
            const pen = canvas.getContext("2d");
            pen.drawImage(picture, 0, 0);
            const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
            return new Uint8Array(await crypto.subtle.digest("SHA-1", data)).join();
        }""")

    def press(self, key):
        """Press a key, and require both the numbers and the picture to change."""
        numbers, pixels = self.numbers.text_content(), self.pixels()
        self.page.keyboard.press(key)
        expect(self.numbers).not_to_have_text(numbers)
        wait_until(lambda: self.pixels() != pixels)

    def drag_to_the_end(self, steps):
        self.handle.hover()
        track = self.root.locator(".noUi-target").first.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(track["x"] + track["width"] + 5, track["y"], steps=steps)
        self.page.mouse.up()


@pytest.fixture(scope="session")
def shown():
    """Give a function from the locator of a `.regbook-explorer` to a ShownExplorer."""
    return ShownExplorer


SLOW_RECIPROCAL = """
import time
from regbook.explore import Explorer, choice, panels, whole

figure, ax = panels()
(line,) = ax.plot([0, 1], [0, 1], animated=True)
drawn = []

def update(n, sign):
    time.sleep(0.4)
    drawn.append(n)
    line.set_ydata([0.5, 0.5 + float(sign + "0.5") / n])
    return {"draws": len(drawn), "drawn at": f"{sign}{n}."}

Explorer(figure, update, n=whole("n", 0, 200, 1), sign=choice("sign", "+-", "+"))
"""


@pytest.fixture(scope="session")
def write_notebook():
    """Give a function that writes a notebook: an explorer that is slow and fails at 0, and more."""

    def write_to(path, *more):
        cells = [v4.new_markdown_cell("### Explore: what is $1/n$?")]
        cells += [v4.new_code_cell(SLOW_RECIPROCAL), *more]
        kernel = {"name": "python3", "display_name": "Python 3"}
        write(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
        return path

    return write_to


@pytest.fixture(scope="session")
def require_recovery_and_skipping():
    """Give the checks on that explorer, which must have the focus and stand at 1."""

    def check(explorer):
        explorer.page.keyboard.press("ArrowLeft")
        expect(explorer.root.get_by_role("alert")).to_contain_text("division by zero")
        explorer.page.keyboard.press("ArrowRight")
        expect(explorer.numbers).to_contain_text("+1.")

        explorer.handle.evaluate("""(handle) => {
            window.passed = new Set();
            const note = () => passed.add(handle.getAttribute("aria-valuenow"));
            new MutationObserver(note).observe(handle, { attributes: true });
        }""")
        start = time.monotonic()
        explorer.drag_to_the_end(steps=40)
        draws_that_fit = (time.monotonic() - start) / 0.4
        expect(explorer.numbers).to_contain_text("+200.")
        expect(explorer.setting).to_have_text("200")
        draws = int(explorer.numbers.locator("b").first.text_content())
        assert explorer.page.evaluate("passed.size") >= 30
        assert draws <= draws_that_fit + 8  # up to four before the drag, and a few at its ends

    return check


WCAG_21_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}


@pytest.fixture(scope="session")
def violations():
    """Give a function that lists what axe-core finds in a page, or in one part of it."""

    def find(page, part=None):
        found = Axe().run(page, part, WCAG_21_AA).response
        assert found["passes"]
        return [
            (v["id"], node["html"][:160]) for v in found["violations"] for node in v["nodes"][:3]
        ]

    return find
