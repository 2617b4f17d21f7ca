"""A run's progress: a bar on a terminal, and a line a minute in a log."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import progress
from rich.console import Console

from spot_diff_bench.core.case import Usage
from spot_diff_bench.core.messages import counted, dollars, visible
from spot_diff_bench.stored.records import Response, total_usage

LOG_SECONDS = 60
_DISPLAY_LOCK = threading.Lock()
_displays: list[progress.Progress] = []


class Meter:
    def __init__(self, bar: progress.Progress, task: progress.TaskID) -> None:
        self._bar = bar
        self._task = task
        self._errors = 0
        self._usage = Usage()
        self._logged = time.monotonic()

    def count(self, response: Response) -> None:
        self._errors += response.failed
        self._usage = total_usage([self._usage, response.usage])
        self._bar.update(self._task, advance=1, figures=self._figures())
        if self._bar.disable and time.monotonic() - self._logged > LOG_SECONDS:
            self._logged = time.monotonic()
            task = next(task for task in self._bar.tasks if task.id == self._task)
            left = "" if task.time_remaining is None else f", {task.time_remaining / 60:.0f} min left"
            self._bar.console.out(
                f"{task.description} {task.completed}/{task.total}, {self._figures()}{left}"
            )

    def _figures(self) -> str:
        usage = self._usage
        figures = [counted(self._errors, "error")]
        if tokens := (usage.input_tokens or 0) + (usage.output_tokens or 0):
            figures.append(f"{tokens:,} tokens")
        if usage.cost is not None:
            figures.append(dollars(usage.cost))
        return ", ".join(figures)


@contextmanager
def open_meter(label: str, total: int, folder: Path) -> Iterator[Meter]:
    """Runs in other threads each have a row of one display, under their folder's name."""
    if threading.current_thread() is not threading.main_thread():
        label = f"{visible(folder.name)}: {label}"
    with _DISPLAY_LOCK:
        if not _displays:
            _displays.append(_new_display())
            _displays[0].start()
        bar = _displays[0]
        task = bar.add_task(label, total=total, figures="")
    try:
        yield Meter(bar, task)
    finally:
        with _DISPLAY_LOCK:
            bar.remove_task(task)
            if not bar.tasks and not _displays.pop().disable:
                bar.stop()


def _new_display() -> progress.Progress:
    console = Console(stderr=True, highlight=False)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.fields[figures]}", markup=False),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        # A slow model may take minutes over one reply.
        speed_estimate_period=1800,
        disable=not console.is_terminal,
    )
