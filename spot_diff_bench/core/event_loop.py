"""Run asynchronous work from ordinary code, and end it gently on Ctrl-C or SIGTERM."""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_DEFAULT_HANDLERS: dict[int, Any] = {
    signal.SIGINT: signal.default_int_handler,
    signal.SIGTERM: signal.SIG_DFL,
}


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.exit_code = 128 + number


def run_to_end(work: Coroutine[Any, Any, _Result], wind_down: Callable[[], None] | None = None) -> _Result:
    """`asyncio.run`, which also works where a loop is already running, as in a notebook.

    With `wind_down`, a first signal calls that in the loop and lets the work end, and a second cancels the
    work. Either way `Interrupted` is raised.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    received: list[int] = []

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(wind_down if wind_down and len(received) == 1 else task.cancel)

    try:
        with _handling_signals(on_signal):
            result = _finish_in_thread(task) if _loop_is_running() else _finish(task)
    except (Exception, asyncio.CancelledError):
        if not received:
            raise
    if received:
        raise Interrupted(received[0])
    return result


@contextmanager
def _handling_signals(handler: Callable[[int, object], None]) -> Iterator[None]:
    """Python gives signals to the main thread alone. A handler that the program has set is left in place."""
    in_main = threading.current_thread() is threading.main_thread()
    taken = [
        number
        for number, default in _DEFAULT_HANDLERS.items()
        if in_main and signal.getsignal(number) is default
    ]
    for number in taken:
        signal.signal(number, handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, _DEFAULT_HANDLERS[number])


def _finish(task: asyncio.Task[_Result]) -> _Result:
    # On the way out, a runner cancels whatever the work left behind and closes the loop.
    with asyncio.Runner(loop_factory=task.get_loop):
        return task.get_loop().run_until_complete(task)


def _finish_in_thread(task: asyncio.Task[_Result]) -> _Result:
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_finish, task).result()
        finally:
            # If the program's own handler raised, the work is still going. Otherwise its loop is closed.
            with suppress(RuntimeError):
                task.get_loop().call_soon_threadsafe(task.cancel)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
