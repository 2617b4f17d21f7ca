"""The last lines of each command that scores a run."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from spot_diff_bench.cli import echo

if TYPE_CHECKING:
    from spot_diff_bench.scoring.model import Score

NO_REPLY = 3


def end_with_score(score: "Score", folder: Path | None) -> None:
    """Print the summary of a run that was just asked or imported, and exit 3 if it lacks replies."""
    from spot_diff_bench.api.opening import split_of
    from spot_diff_bench.reports.terminal.score import print_score

    print_score(score, split=split_of(score))
    echo_report_path(folder)
    exit_if_unanswered(score)


def exit_if_unanswered(score: "Score") -> None:
    if not score.complete or score.stopped_at_cap:
        raise click.exceptions.Exit(NO_REPLY)


def echo_report_path(folder: Path | None) -> None:
    from spot_diff_bench.stored.run import CHART_FILES, REPORT_FILE, SHRINK_PICTURES

    for label, name in (("Chart", CHART_FILES[0]), ("Chart", SHRINK_PICTURES[0]), ("Report", REPORT_FILE)):
        if folder and (folder / name).is_file():
            echo(f"{label:9}  {folder / name}")
