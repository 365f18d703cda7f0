"""The kernel's side of a lecture: an explorer that takes its size from the page, and is saved."""

import os
import re
from base64 import b64encode
from io import BytesIO
from typing import Any

import ipywidgets as widgets
from IPython import get_ipython

from regbook.explore._engine import Explorer

FORMATS = {"png": "image/png", "svg": "image/svg+xml", "pdf": "application/pdf"}


def begin(folder: str) -> None:
    """Work in the source notebook's folder, and show each explorer from now on as a screen."""
    os.chdir(folder)
    shell: Any = get_ipython()
    shell.display_formatter.mimebundle_formatter.for_type(
        Explorer, lambda explorer: screen_of(explorer)._repr_mimebundle_()
    )


def screen_of(explorer: Explorer) -> widgets.VBox:
    """Add three hidden widgets, through which page/lecture.js asks for a size or a file."""
    size = widgets.Text().add_class("size")
    wanted = widgets.Text().add_class("wanted")
    link = widgets.HTML().add_class("link")

    def offer(change: Any) -> None:
        ending, request = change.new.split()
        link.value = f"{download_link(explorer, ending)}<!-- {int(request)} -->"

    size.observe(lambda change: explorer.resize(*map(int, change.new.split())), "value")
    wanted.observe(offer, "value")
    hidden = widgets.Box([size, wanted, link], layout={"display": "none"})
    return widgets.VBox([explorer.widget, hidden])


def download_link(explorer: Explorer, ending: str) -> str:
    """Return a link that holds the picture as a file, named after the settings."""
    file = BytesIO()
    explorer.save(file, format=ending)
    words = [
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in explorer.settings.items()
    ]
    name = re.sub(r"[^\w.-]+", "_", " ".join(words))
    content = f"data:{FORMATS[ending]};base64,{b64encode(file.getvalue()).decode()}"
    return f'<a download="{name}.{ending}" href="{content}"></a>'
