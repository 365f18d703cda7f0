"""The HTML that plays recorded explorers. Its scripts and styles are in assets/."""

from html import escape
from pathlib import Path

ASSETS = Path(__file__).with_name("assets")


def asset(name: str) -> str:
    """Return a script or a style sheet."""
    return (ASSETS / name).read_text(encoding="utf-8")


def player(recording: str, alt: str = "") -> str:
    """Return an explorer that holds its own recording."""
    held = f'<script type="text/plain">{recording}</script>'
    return f'<div class="regbook-player" data-alt="{escape(alt)}">{held}</div>'


def whole_page(title: str, body: str, *assets: Path) -> str:
    """Return a page that needs no other file. Each of `assets` names a .js and a .css file."""
    styles = "".join(stem.with_suffix(".css").read_text(encoding="utf-8") for stem in assets)
    sources = [asset("typed.js"), *(stem.with_suffix(".js").read_text("utf-8") for stem in assets)]
    scripts = "".join(f"<script>{source}</script>" for source in sources)
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{styles}</style>'
        f"</head><body>{body}{scripts}</body></html>"
    )
