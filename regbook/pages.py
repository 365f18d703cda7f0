"""The HTML that plays recorded explorers. Its scripts and styles are in page/."""

from html import escape
from pathlib import Path

ASSETS = Path(__file__).with_name("page")


def asset(name: str) -> str:
    """Return a script or a style sheet."""
    return (ASSETS / name).read_text(encoding="utf-8")


def player(recording: str, alt: str = "") -> str:
    """Return an explorer that holds its own recording."""
    held = f'<script type="text/plain">{recording}</script>'
    return f'<div class="regbook-player" data-alt="{escape(alt)}">{held}</div>'


def whole_page(title: str, body: str, *names: str) -> str:
    """Return a page that needs no other file. It has the scripts and styles of the `names`."""
    styles = "".join(asset(f"{name}.css") for name in names)
    scripts = "".join(f"<script>{asset(f'{name}.js')}</script>" for name in names)
    return (
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{styles}</style>'
        f"</head><body>{body}{scripts}</body></html>"
    )
