"""Progress of long work, on stderr: bars on a terminal, and a line a minute in a log."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

LOG_SECONDS = 60

_Item = TypeVar("_Item")
_display: Progress | None = None
"""Shared by the bars that are open, since two live displays would draw over each other."""


class ProgressBar:
    """One row of the display."""

    def __init__(self, display: Progress, task: TaskID) -> None:
        self._display = display
        self._task = task
        self._logged_at = time.monotonic()

    def advance(self, steps: int = 1, *, note: str = "") -> None:
        """Count finished work. The note stands after the count, as in "3 errors, $0.12"."""
        self._display.update(self._task, advance=steps, note=note)
        if self._display.disable and time.monotonic() - self._logged_at > LOG_SECONDS:
            self._logged_at = time.monotonic()
            self._log(note)

    def _log(self, note: str) -> None:
        task = next(task for task in self._display.tasks if task.id == self._task)
        done = f"{task.completed}" if task.total is None else f"{task.completed}/{task.total}"
        left = "" if task.time_remaining is None else f"{task.time_remaining / 60:.0f} min left"
        self._display.console.out(", ".join(filter(None, [f"{task.description} {done}", note, left])))


@contextmanager
def progress_bar(label: str, total: int | None) -> Iterator[ProgressBar]:
    """A bar that is gone when the block ends. Several may be open at once, in one thread."""
    global _display
    if _display is None:
        _display = _new_display()
        _display.start()
    display = _display
    task = display.add_task(label, total=total, note="")
    try:
        yield ProgressBar(display, task)
    finally:
        display.remove_task(task)
        if not display.tasks:
            _display = None
            # Stopping a disabled display would put an empty line in the log.
            if not display.disable:
                display.stop()


def with_progress(items: Iterable[_Item], label: str, total: int | None = None) -> Iterator[_Item]:
    """The items, with a bar that advances as each is done with."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    with progress_bar(label, total) as bar:
        for item in items:
            yield item
            bar.advance()


def _new_display() -> Progress:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[note]}", markup=False),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        # A slow model may take minutes over one reply.
        speed_estimate_period=1800,
        disable=not console.is_terminal,
    )
