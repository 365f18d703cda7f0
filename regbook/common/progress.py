"""The progress bar that every long computation shows."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any, ClassVar
from weakref import WeakSet

from tqdm import tqdm

from regbook.common.outputs import MARK, in_notebook, is_unattended


def _is_watched() -> bool:
    """Say whether a person would see a bar. In a log it would bury the warnings."""
    if os.environ.get("TQDM_DISABLE"):
        return False
    return not is_unattended() if in_notebook() else bool(sys.stderr and sys.stderr.isatty())


class _Bar(tqdm):
    """Within another bar it shows nothing of its own, and keeps that one's clock running."""

    _open: ClassVar[WeakSet["_Bar"]] = WeakSet()

    def __init__(self, steps: Iterable[Any] | None = None, **options: Any) -> None:
        # A shell keeps its last error, and with it any bar that the error cut short.
        self._last_error = id(getattr(sys, "last_value", None))
        with self.get_lock():
            running = (b for b in self._open if not b.disable and b._last_error == self._last_error)
            self._outer = next(running, None)
            is_off = self._outer is not None or not _is_watched()
            super().__init__(steps, **{"disable": is_off, "miniters": 0} | options)
            self._open.add(self)

    def __iter__(self) -> Iterator[Any]:
        with self:
            for step in self.iterable:
                yield step
                self.update()

    def update(self, n: float | None = 1) -> bool | None:
        with self.get_lock():
            return super().update(n) if self._outer is None else self._outer.update(0)


def progress(steps: Iterable[Any] | None = None, *, label: str, **options: Any) -> tqdm:
    """Return a tqdm bar that appears after a second and vanishes when done.

    It shows only in a notebook or on a terminal, and not with `TQDM_DISABLE=1` in the environment.
    """
    if in_notebook():
        options = {"file": _Line(), "position": 0, "ncols": 80, "ascii": False} | options
    return _Bar(steps, desc=label, delay=1, leave=False, **options)


@contextmanager
def clock(label: str) -> Iterator[None]:
    """Show the time passing during work that cannot report its own progress."""
    done = Event()

    def tick() -> None:
        with progress(label=label, bar_format="{desc} {elapsed}") as bar:
            while not done.wait(0.25):
                bar.update()

    ticker = Thread(target=tick)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()


class _Line:
    """A line of a notebook's output. A widget would leave an error there for the next day."""

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        data = {"text/plain": text.strip()} if text.strip() else {}
        options: dict[str, Any] = {"raw": True, "metadata": {MARK: "progress"}}
        if self._handle is not None and "\r" in text:
            self._handle.update(data, **options)
        elif data:
            self._handle = display(data, display_id=True, **options)
