"""`diff`: the changed regions of two images or two folders."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._review import review_files, review_options, review_settings

if TYPE_CHECKING:
    from spot_diff_bench.diff.folders import FileDifference
    from spot_diff_bench.review.acceptance import Review


def _boxes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[list[float]]:
    try:
        return [[float(edge) for edge in text.strip("[]() ").split(",")] for text in texts]
    except ValueError:
        raise click.BadParameter("Write a box as four numbers, X1,Y1,X2,Y2, such as 0,0,200,40.") from None


@click.command()
@click.argument("before", type=click.Path(exists=True, path_type=Path))
@click.argument("after", type=click.Path(exists=True, path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write an overlay (FILE.png) or a page (FILE.html). For folders, a page.",
)
@click.option(
    "--threshold",
    type=float,
    default=0.0,
    help="Overlook colour differences up to this: 0 (exact, the default) to 1. Try 0.1.",
)
@click.option("--ignore-antialiasing", is_flag=True, help="Overlook pixels that only smooth an edge.")
@click.option(
    "--ignore", multiple=True, metavar="X1,Y1,X2,Y2", callback=_boxes, help="Overlook a box. Repeatable."
)
@click.option("--gap", type=int, metavar="PX", help="Group changes by this distance alone.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Pairs at once. Default: one a core.")
@review_options
@click.pass_context
def command(
    context: click.Context,
    /,
    before: Path,
    after: Path,
    as_json: bool,
    out: Path | None,
    threshold: float,
    ignore_antialiasing: bool,
    ignore: list[list[float]],
    gap: int | None,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Explain what changed between two images, or two folders of images.

    Exits with 0 if they are the same, 1 if they differ, and 2 if one cannot be read. With --model, a
    difference passes if the model finds every region acceptable.
    """
    # Starting BLAS's threads takes longer than comparing a screenshot, and they would have no work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from spot_diff_bench.diff.compare import compare
    from spot_diff_bench.diff.folders import FileDifference, compare_folders
    from spot_diff_bench.diff.output import check_output, write_output
    from spot_diff_bench.diff.tolerance import Tolerance

    tolerance = Tolerance(threshold, ignore_antialiasing, ignore, gap)
    settings = review_settings(flags)
    folders = before.is_dir()
    if folders != after.is_dir():
        raise click.UsageError("Give two images or two folders, not one of each.")
    if out:
        out = check_output(out, before, after)
    if folders:
        files = compare_folders(before, after, tolerance, jobs)
    else:
        files = [FileDifference(after.name, before, after, compare(before, after, tolerance))]

    if not as_json:
        echo(_as_text(files, folders))
    reviews = review_files(files, settings) if settings else {}
    if as_json:
        echo(json.dumps({"format": 1, **_as_data(files, folders, reviews)}))
    else:
        for name, review in reviews.items():
            echo(f"\n{name}: {review.describe()}" if folders else f"\n{review.describe()}")
    if out:
        write_output(out, before, after, files, {name: review.describe() for name, review in reviews.items()})
        echo(f"Wrote {out}", err=True)
    accepted = {name for name, review in reviews.items() if review.acceptable}
    statuses = {file.status for file in files if file.name not in accepted}
    context.exit(2 if "unreadable" in statuses else int(bool(statuses - {"same"})))


def _as_data(files: list[FileDifference], folders: bool, reviews: dict[str, Review]) -> dict[str, Any]:
    from spot_diff_bench.diff.folders import tally

    def reviewed(file: FileDifference) -> dict[str, Any]:
        return {"review": reviews[file.name].to_dict()} if file.name in reviews else {}

    if not folders and files[0].difference:
        return files[0].difference.to_dict() | reviewed(files[0])
    return {
        "same": all(file.status == "same" for file in files),
        "counts": tally(files),
        "files": [file.to_dict() | reviewed(file) for file in files],
    }


def _as_text(files: list[FileDifference], folders: bool) -> str:
    from spot_diff_bench.diff.folders import summarise

    if not folders and files[0].difference:
        return files[0].difference.describe()
    return "\n".join([*(file.describe() for file in files if file.status != "same"), summarise(files)])
