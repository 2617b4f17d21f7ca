"""`report DIR...`"""

from pathlib import Path
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.core.messages import counted


@click.command()
@click.argument("folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out",
    metavar="FILE",
    help="FILE.svg, .png or .pdf is the picture of the limits alone.  "
    "[default: DIR/report.html, or ./report.html for several runs]",
)
@click.option("--dataset", metavar="PATH", help="Where the images are, for cases that are in no split.")
@click.option(
    "--images",
    metavar="MB|all|none",
    help="How much of the images to put inside the file, wrong answers first.  [default: 16]",
)
@click.option("--public", is_flag=True, help="Link to no image file, and name no run's folder.")
@click.option("--profile", metavar="NAME|FILE.yaml", help="The index to lead with.  [default: balanced]")
@click.option(
    "--steps",
    metavar="N,N,...|names",
    help="Draw scores and limits against each run's training step. 'names' reads it from the folder's name.",
)
def command(folders: tuple[Path, ...], **options: Any) -> None:
    """Write a run, or several side by side, as one HTML file.

    It works offline, and has the scores, the curves and a browser of every case.
    """
    from spot_diff_bench.api.reporting import report

    written = report(folders, **{name: value for name, value in options.items() if value is not None})
    echo(f"Wrote {written.path} ({written.path.stat().st_size / 1e6:.1f} MB).")
    fates = {
        "inside it": written.embedded,
        "linked on this disk": written.linked,
        "left out": written.left_out,
    }
    if said := [f"{count:,} {fate}" for fate, count in fates.items() if count]:
        echo(f"Cases' images: {', '.join(said)}.")
    if written.missing:
        echo(
            f"The images of {counted(written.missing, 'case')} were not found, or have been altered. "
            "Give the dataset that the run used as --dataset.",
            err=True,
        )
