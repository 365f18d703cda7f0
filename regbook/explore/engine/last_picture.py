"""Each live explorer's latest picture, which the kernel leaves for the Jupyter server to save.

It goes through Jupyter's private runtime folder, because an output would interrupt a drag.
"""

import json
import os
import time
from base64 import b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from jupyter_core.paths import jupyter_runtime_dir

_KEPT_SECONDS = 7 * 24 * 3600


def _folder() -> Path:
    return Path(jupyter_runtime_dir(), "regbook")


def keep_last_picture(widget: str, png: bytes, width: int, words: str) -> None:
    """Note how an explorer looks now. If that fails, a save keeps its first picture."""
    kernel = psutil.Process()
    last = {"picture": b64encode(png).decode(), "width": width, "words": words}
    last["kernel"] = [kernel.pid, kernel.create_time(), os.environ.get("JPY_SESSION_NAME", "")]
    with suppress(OSError):
        _folder().mkdir(0o700, parents=True, exist_ok=True)
        # Not `write_whole`, whose wait for the disk would slow a drag.
        (partial := _folder() / f"{widget}.part").write_text(json.dumps(last), encoding="utf-8")
        partial.replace(_folder() / widget)


def last_picture(widget: str) -> dict[str, Any] | None:
    """Return what was noted for a widget's id, if anything."""
    with suppress(OSError, ValueError):
        if widget.isalnum():
            return json.loads((_folder() / widget).read_text(encoding="utf-8"))
    return None


def is_live(widget: str, notebook: Path) -> bool:
    """Say whether an explorer is still open, in a running kernel that is this notebook's own."""
    with suppress(psutil.Error, KeyError, OSError):
        pid, started, owner = (last_picture(widget) or {})["kernel"]
        kernel = psutil.Process(pid)
        is_running = abs(kernel.create_time() - started) < 2 and kernel.status() != "zombie"
        return is_running and notebook.samefile(owner)
    return False


def forget_picture(widget: str) -> None:
    """Note that an explorer has been closed."""
    with suppress(OSError):
        (_folder() / widget).unlink()


def forget_old_pictures() -> None:
    """Delete those that are over a week old."""
    for path in _folder().glob("*"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
