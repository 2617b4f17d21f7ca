"""A limit on calls at a time that halves when the provider pushes back, and then recovers."""

import asyncio
import logging
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_CALM_STREAK = 16
"""After this many replies with no push-back, the limit climbs quickly."""
_FILES_KEPT_FREE = 64
"""For images, imports and the worker pool."""
_FILES_OF_A_RUN = 4
"""Its lock and its journals."""
_log = logging.getLogger(__name__)


class Throttle:
    def __init__(self, ceiling: int) -> None:
        self._ceiling = ceiling
        self._limit = float(ceiling)
        self._active = 0
        self._streak = 0
        self._halved_at = self._paused_until = -float("inf")
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Wait for a turn, first come first served."""
        async with self._queue:
            while True:
                if (pause := self._paused_until - time.monotonic()) > 0:
                    await asyncio.sleep(pause)
                elif self._active >= int(self._limit):
                    self._freed.clear()
                    await self._freed.wait()
                else:
                    break
        self._active += 1
        try:
            yield
        finally:
            self._active -= 1
            self._freed.set()

    def succeeded(self) -> None:
        self._streak += 1
        step = 0.5 if self._streak > _CALM_STREAK else 0.5 / self._limit
        self._limit = min(self._ceiling, self._limit + step)

    def pushed_back(self, began: float, pause: float | None) -> None:
        now = time.monotonic()
        self._streak = 0
        # Calls that were already under way at the last cut say nothing about the new limit.
        if began > self._halved_at:
            self._limit = max(1.0, self._limit / 2)
            self._halved_at = now
        if pause is not None:
            self._paused_until = max(self._paused_until, now + pause)


def within_open_files(wanted: int, models: int) -> int:
    """The calls at a time that each of these models may have, and leave enough files to store the replies."""
    if sys.platform == "win32":
        return wanted
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY:
        return wanted
    room = max(1, (limit - min(_FILES_KEPT_FREE, limit // 2)) // models - _FILES_OF_A_RUN)
    if room < wanted:
        _log.warning("Note: %d calls at a time, not %d, as `ulimit -n` has no room for more.", room, wanted)
    return min(room, wanted)
