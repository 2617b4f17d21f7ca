"""CPU-bound work on every core, in order and in flat memory."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, Self, TypeVar

from spot_diff_bench.core.errors import BenchError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

FEW_ITEMS = 16
"""Below this, starting processes costs more than it saves."""
GIVEN_TRACKS: dict[str, Any] = {}
"""The tracks that were passed as objects, which workers cannot import. A worker gets each one pickled."""
_QUEUED_PER_WORKER = 8
_DIED = "A worker process died, perhaps out of memory. Run the same command again."


class Pool:
    """Worker processes that start on first use. They are loky's, which need no `__main__` guard."""

    def __init__(self, workers: int | None = None) -> None:
        import loky

        self.workers: int = workers or loky.cpu_count()
        self._executor: Executor | None = None

    def map(self, work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Generator[_Result, None, None]:
        executor = self._started()
        pending: deque[Future[_Result]] = deque()
        try:
            for item in items:
                pending.append(executor.submit(work, item))
                if len(pending) >= self.workers * _QUEUED_PER_WORKER:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            raise BenchError(_DIED) from error
        finally:
            for future in pending:
                future.cancel()

    async def run(self, work: Callable[[_Item], _Result], item: _Item) -> _Result:
        import asyncio

        try:
            return await asyncio.wrap_future(self._started().submit(work, item))
        except BrokenExecutor as error:
            raise BenchError(_DIED) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown()

    def _started(self) -> Executor:
        import loky

        self._executor = self._executor or loky.ProcessPoolExecutor(
            self.workers,
            initializer=_start_worker,
            initargs=(os.getpid(), pickled_tracks()),
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"},
        )
        return self._executor


def pickled_tracks() -> dict[str, bytes]:
    """Loky's pickles hold the code of what a notebook or a script defines."""
    from loky.backend.reduction import dumps

    return {name: bytes(dumps(value)) for name, value in GIVEN_TRACKS.items()}


def _start_worker(parent: int, tracks: dict[str, bytes]) -> None:
    GIVEN_TRACKS.update(tracks)
    _follow_parent(parent)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if it is killed: a worker may hold a whole browser."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
