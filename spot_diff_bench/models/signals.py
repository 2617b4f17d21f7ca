"""Ctrl-C and SIGTERM. The first lets paid calls finish, in every thread. The second leaves at once."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_DEFAULTS: dict[int, Any] = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
_received: list[int] = []
_listeners: list[Callable[["Interrupted", bool], None]] = []


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.exit_code = 128 + number


@contextmanager
def graceful_stop() -> Iterator[None]:
    """While the main thread is inside, a signal stops the runs of all threads, and each raises `Interrupted`.

    So does this block, when it ends. Python gives signals to the main thread alone, so a program that runs
    models in other threads waits for them in here. A handler that the program has set is left alone.
    """
    in_main = threading.current_thread() is threading.main_thread()
    taken = [
        number for number, default in _DEFAULTS.items() if in_main and signal.getsignal(number) is default
    ]
    for number in taken:
        signal.signal(number, _on_signal)
    try:
        raise_if_interrupted()
        yield
        raise_if_interrupted()
    finally:
        for number in taken:
            signal.signal(number, _DEFAULTS[number])
        if taken:
            _received.clear()


def raise_if_interrupted() -> None:
    if _received:
        raise Interrupted(_received[0])


@contextmanager
def listening(listener: Callable[[Interrupted, bool], None]) -> Iterator[None]:
    """The listener is called in the main thread at each signal, with whether to leave at once."""
    _listeners.append(listener)
    try:
        if _received:
            listener(Interrupted(_received[0]), len(_received) > 1)
        yield
    finally:
        _listeners.remove(listener)


def _on_signal(number: int, _frame: object) -> None:
    _received.append(number)
    for listener in list(_listeners):
        listener(Interrupted(number), len(_received) > 1)
    if len(_received) > 1:
        raise Interrupted(number)
