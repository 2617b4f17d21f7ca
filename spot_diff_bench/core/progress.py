"""A progress bar for long work. It draws on stderr, and only on a terminal."""

import threading
from collections.abc import Iterable, Iterator
from typing import TypeVar

_Item = TypeVar("_Item")


def with_progress(items: Iterable[_Item], label: str, total: int | None = None) -> Iterator[_Item]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        # Bars of several threads would draw over each other.
        disable=not console.is_terminal or threading.current_thread() is not threading.main_thread(),
    ) as bar:
        yield from bar.track(items, total=total, description=label)
