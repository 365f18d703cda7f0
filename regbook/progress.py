"""The progress bar that every long computation shows."""

import os
from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm


def progress(steps: Iterable[Any] | None = None, *, label: str, **options: Any) -> tqdm:
    """Return a tqdm bar that appears after a second and vanishes when done.

    `TQDM_DISABLE=1` in the environment turns it off, which keeps stored outputs repeatable.
    """
    off = bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar ignores the variable.
    return tqdm(steps, desc=label, delay=1, leave=False, disable=off, **options)
