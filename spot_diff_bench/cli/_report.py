"""The last lines of each command that scores a run."""

from pathlib import Path

from spot_diff_bench.cli import echo


def echo_report_path(folder: Path | None) -> None:
    from spot_diff_bench.stored.run import CHART_FILES, REPORT_FILE

    for label, name in (("Chart", CHART_FILES[0]), ("Report", REPORT_FILE)):
        if folder and (folder / name).is_file():
            echo(f"{label:9}  {folder / name}")
