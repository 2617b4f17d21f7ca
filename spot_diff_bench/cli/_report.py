"""The last line of each command that scores a run."""

from pathlib import Path

from spot_diff_bench.cli import echo


def echo_report_path(folder: Path | None) -> None:
    from spot_diff_bench.runs.storage.stored import REPORT_FILE

    if folder and (folder / REPORT_FILE).is_file():
        echo(f"Report     {folder / REPORT_FILE}")
