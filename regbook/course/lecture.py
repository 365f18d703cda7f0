"""`regbook lecture`: a notebook's explorers as one page, one to a screen."""

from html import escape
from pathlib import Path

from regbook.course.chapters import shipped_notebook
from regbook.course.recordings import mathjax, screens_of
from regbook.course.screen import Screen
from regbook.course.serving import serve
from regbook.explore.engine.pages import ASSETS, player, whole_page

_BAR = """<nav>
<button data-key="PageUp" title="Page Up" aria-label="Previous screen">‹</button><output></output>
<button data-key="PageDown" title="Page Down" aria-label="Next screen">›</button>
<span>← → move · Shift: faster · ↑ ↓ next control</span>
<button data-key="t"><u>T</u>ry this</button><button data-key="d"><u>D</u>ark</button>
<button data-key="f"><u>F</u>ull screen</button><button data-save="png">PNG</button>
<button data-save="svg">SVG</button><button data-save="pdf">PDF</button>
</nav>"""
_MATHJAX = "MathJax = {startup: {typeset: false}, options: {enableMenu: false}};"


def lecture(name: str, port: int, open_browser: bool, export: Path | None = None) -> int:
    """Serve the explorers of a chapter, or of the notebook at a path; or write them to a file."""
    path = find_notebook(name)
    if export is not None and (
        export.suffix.lower() not in (".html", ".htm") or not export.expanduser().parent.is_dir()
    ):
        raise ValueError(f"--export needs an .html file, in a folder that exists; got {export}.")
    screens = screens_of([path])[path]
    if not screens:
        raise ValueError(
            f"{path.name} has no explorer. One is a cell that ends in a call such as "
            "rb.explore.knn(...), under a heading such as '### Explore: how large should k be?'."
        )
    failed = [(n, screen) for n, screen in enumerate(screens, start=1) if screen.failure]
    for number, screen in failed:
        print(f"Screen {number} could not be made. {screen.failure}")
    page = lecture_page(path.stem, screens)
    if export is None:
        serve(page, port, open_browser)
        return 0
    export.expanduser().write_text(page, encoding="utf-8")
    print(f"Wrote {export}. It needs only a browser.")
    return 1 if failed else 0


def find_notebook(name: str) -> Path:
    """Return the notebook that a chapter's number, `a`, `start` or a path stands for."""
    if not name.lower().endswith(".ipynb"):
        return shipped_notebook(name)
    path = Path(name).expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"There is no notebook {path}.")
    return path


def lecture_page(title: str, screens: list[Screen]) -> str:
    """Return the whole lecture as one page."""
    body = "".join(map(_section, screens)) + _BAR
    if 'class="math' in body:
        body += f"<script>{_MATHJAX}</script><script>{mathjax().read_text('utf-8')}</script>"
    return whole_page(
        title, body, ASSETS / "player", Path(__file__).with_name("assets") / "lecture"
    )


def _section(screen: Screen) -> str:
    stage = player(screen.recording, screen.alt)
    if screen.failure:
        reason = f"<p>This explorer could not be made.</p><pre>{escape(screen.failure)}</pre>"
        stage = f'<div class="failure" role="alert">{reason}</div>'
    notes = f'<aside tabindex="-1">{screen.notes}</aside>' if screen.notes else ""
    return f"<section hidden><h1>{screen.question}</h1>{stage}{notes}</section>"
