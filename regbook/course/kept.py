"""Work on our own pages, kept in the cache until the page or the package changes."""

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from regbook.common.files import write_whole
from regbook.paths import cache_folder


class Kept:
    """One file of the cache, which holds what was made from a `source`."""

    def __init__(self, name: str, source: bytes) -> None:
        self._path = cache_folder() / f"{name}.json"
        self._stamp = sha256(_package_digest() + source).hexdigest()

    def read(self) -> Any:
        """Return it, or None if it is missing, damaged or out of date."""
        try:
            return json.loads(self._path.read_text(encoding="utf-8"))[self._stamp]
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, made: Any) -> None:
        """Keep it, if we may: a shared cache can be read-only."""
        with suppress(OSError):
            write_whole(self._path, json.dumps({self._stamp: made}).encode())


@cache
def _package_digest() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return sha256(b"".join(path.read_bytes() for path in sources)).digest()
