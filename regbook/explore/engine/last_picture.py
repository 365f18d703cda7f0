"""Each live explorer's latest picture, which the kernel leaves for the Jupyter server to save.

It goes through Jupyter's private runtime folder, because an output would interrupt a drag.
"""

import json
import time
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

_KEPT_SECONDS = 7 * 24 * 3600


def _folder() -> Path:
    return Path(jupyter_runtime_dir(), "regbook")


def keep_last_picture(widget: str, png: bytes, width: int, words: str) -> None:
    """Note how an explorer looks now. If that fails, a save keeps its first picture."""
    last = {"picture": b64encode(png).decode(), "width": width, "words": words}
    with suppress(OSError):
        _folder().mkdir(0o700, parents=True, exist_ok=True)
        (_folder() / widget).write_text(json.dumps(last), encoding="utf-8")


def last_picture(widget: str) -> dict[str, Any] | None:
    """Return what was noted for a widget's id, if anything."""
    with suppress(OSError, ValueError):
        if widget.isalnum():
            return json.loads((_folder() / widget).read_text(encoding="utf-8"))
    return None


def forget_old_pictures() -> None:
    """Delete those that are over a week old."""
    for path in _folder().glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
