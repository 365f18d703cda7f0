"""Work that waits until the hand has stopped moving."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

_SECONDS = 0.25


class Rest:
    """A timer on the kernel's own loop, so that it never draws while a move does."""

    def __init__(self) -> None:
        self._timer: asyncio.TimerHandle | None = None

    def then(self, work: Callable[[], object], seconds: float = _SECONDS) -> None:
        """Do the work soon, unless this is called again first."""
        self.cancel()
        with suppress(RuntimeError):  # Outside a kernel there is no loop, and no screen.
            self._timer = asyncio.get_running_loop().call_later(seconds, work)

    def cancel(self) -> None:
        """Forget any waiting work."""
        if self._timer is not None:
            self._timer.cancel()
