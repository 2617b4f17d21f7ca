"""A run's progress: a bar on a terminal, and a line a minute in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from spot_diff_bench.case import Usage
from spot_diff_bench.phrasing import counted, dollars
from spot_diff_bench.runs.storage.records import Response, total_usage

LOG_SECONDS = 60


class Meter:
    def __init__(self, bar: progress.Progress, label: str, total: int) -> None:
        self._bar = bar
        self._task = bar.add_task(label, total=total, figures="")
        self._errors = 0
        self._usage = Usage()
        self._logged = time.monotonic()

    def count(self, response: Response) -> None:
        self._errors += response.failed
        self._usage = total_usage([self._usage, response.usage])
        self._bar.update(self._task, advance=1, figures=self._figures())
        if self._bar.disable and time.monotonic() - self._logged > LOG_SECONDS:
            self._logged = time.monotonic()
            task = self._bar.tasks[0]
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
def open_meter(label: str, total: int) -> Iterator[Meter]:
    console = Console(stderr=True, highlight=False)
    with progress.Progress(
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
    ) as bar:
        yield Meter(bar, label, total)
