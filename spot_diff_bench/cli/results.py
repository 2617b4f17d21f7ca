"""The commands that read finished runs: `score`, `compare`, `report` and `tables`."""

from pathlib import Path
from typing import Any, NoReturn

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._report import NO_REPLY, echo_report_path, exit_if_unanswered
from spot_diff_bench.core.messages import counted

_CHECK_OPTIONS = ("max_age", "markdown", "junit")


@click.command("score")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--profile",
    metavar="NAME|FILE.yaml",
    help="Show the index under one of the suite's profiles, or under your own 'track: weight' lines.",
)
@click.option("--track", "tracks", metavar="NAME", multiple=True, help="Only this track. Repeatable.")
@click.option("--limit", type=int, help="Only the first N cases of each track.")
@click.option("--details", is_flag=True, help="Also show each track's metrics, levels and breakdowns.")
@click.option("--json", "as_json", is_flag=True, help="Print score.json instead of the summary.")
@click.option(
    "--give-up",
    is_flag=True,
    help="Count each question whose last call failed as unanswered, at 0. The folder records it, for good.",
)
def score_command(
    folder: Path,
    profile: str | None,
    tracks: tuple[str, ...],
    limit: int | None,
    details: bool,
    as_json: bool,
    give_up: bool,
) -> None:
    """Score a run's stored replies again.

    It needs no images and no model, and writes DIR/score.json and DIR/report.html, unless --track or --limit
    chooses a part of the run. It exits 3 if some cases got no reply.
    """
    from spot_diff_bench.api.opening import split_of
    from spot_diff_bench.api.scoring import score
    from spot_diff_bench.core.files import to_json
    from spot_diff_bench.reports.terminal.score import print_score

    if give_up:
        from spot_diff_bench.api import running

        if tracks or limit:
            raise click.UsageError("--give-up is for the whole folder. Leave out --track and --limit.")
        running.give_up(folder)
    result = score(folder, profile, tracks=tracks, limit=limit)
    if as_json:
        echo(to_json(result.model_dump(), indent=2))
    else:
        # A user's own profile is the last in the score.
        shown = profile if profile is None or profile in result.vpi else list(result.vpi)[-1]
        print_score(result, profile=shown, details=details, split=split_of(result))
        echo_report_path(None if tracks or limit else folder)
    exit_if_unanswered(result)


@click.command("compare")
@click.argument("folders", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--profile", metavar="NAME|FILE.yaml", default="balanced", show_default=True, help="The index's weights."
)
@click.option(
    "--track", "tracks", metavar="NAME", multiple=True, help="Compare only this track. Repeat for more."
)
@click.option("--limit", type=int, help="Compare only the first N cases of each track.")
@click.option("--rank", "as_table", is_flag=True, help="Print the ranking for two runs too.")
@click.option(
    "--out", metavar="FILE", help="Write the ranking as an .html page, or its picture as .svg, .png or .pdf."
)
@click.option(
    "--all",
    "details",
    is_flag=True,
    help="Of two runs, list every case that they scored differently. In a ranking, each track and limit.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the whole comparison as JSON.")
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help="Of BASELINE and NEW, exit 1 if NEW is shown to be worse in a score or a limit.",
)
@click.option(
    "--max-age",
    type=float,
    metavar="HOURS",
    help="With --fail-if-worse, how long ago NEW may have been begun.  [default: 12]",
)
@click.option("--markdown", metavar="FILE", help="With --fail-if-worse, write a summary to this file.")
@click.option("--junit", metavar="FILE", help="With --fail-if-worse, write JUnit XML.")
def compare_command(
    folders: tuple[Path, ...],
    as_table: bool,
    out: str | None,
    details: bool,
    as_json: bool,
    fail_if_worse: bool,
    **choice: Any,
) -> None:
    """Say which of two runs is better, or rank any number.

    Scores are compared on the same cases, and limits between any runs that have them. A sweep's folder
    stands for its runs. It exits 0 whatever the verdict, and 3 if missing replies leave a track without one,
    or a run out of the ranking. With --fail-if-worse it exits 1 for a loss, and 3 if the evidence is missing,
    failed or stale.
    """
    from spot_diff_bench.api.scoring import compare, rank
    from spot_diff_bench.core.files import to_json
    from spot_diff_bench.reports.terminal.comparison import print_comparison
    from spot_diff_bench.runs.opening import run_folders

    of_check = {name: value for name in _CHECK_OPTIONS if (value := choice.pop(name)) is not None}
    if fail_if_worse:
        if len(folders) != 2 or as_table or out:
            raise click.UsageError(
                "--fail-if-worse takes two runs, BASELINE and NEW, and no --rank or --out."
            )
        _check_for_loss(folders[0], folders[1], as_json=as_json, **choice, **of_check)
    if of_check:
        raise click.UsageError("--max-age, --markdown and --junit need --fail-if-worse.")
    runs = [run for folder in folders for run in run_folders(folder)]
    if len(folders) == len(runs) == 2 and not (as_table or out):
        comparison = compare(*runs, **choice)
        if as_json:
            echo(to_json(comparison.model_dump(), indent=2))
        else:
            print_comparison(comparison, all_cases=details)
        lacking = any(row.gap is None for row in comparison.tracks.values())
    else:
        from spot_diff_bench.reports.terminal.ranking import print_ranking

        ranking = rank(runs, out, **choice)
        if as_json:
            echo(to_json(ranking.model_dump(), indent=2))
        else:
            print_ranking(ranking, details=details)
        if out:
            echo(f"Wrote {out}", err=as_json)
        lacking = bool(ranking.left_out)
    if lacking:
        raise click.exceptions.Exit(NO_REPLY)


def _check_for_loss(baseline: Path, new: Path, *, as_json: bool, **options: Any) -> NoReturn:
    from spot_diff_bench.api.checking import check
    from spot_diff_bench.core.files import to_json
    from spot_diff_bench.reports.terminal.check import print_check

    found = check(baseline, new, **options)
    if as_json:
        echo(to_json(found.model_dump(), indent=2))
    else:
        print_check(found)
    raise click.exceptions.Exit({"passed": 0, "worse": 1}.get(found.status, NO_REPLY))


@click.command("report")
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
def report_command(folders: tuple[Path, ...], **options: Any) -> None:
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


@click.command("tables")
@click.argument("folders", metavar="RUN...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, metavar="DIR", help="The folder for the three files, which it replaces."
)
def tables_command(folders: tuple[Path, ...], out: str) -> None:
    """Write results as CSV, for pandas and spreadsheets.

    cases.csv has a row for each repeat of each case, tracks.csv for each track, and limits.csv for each
    limit. A sweep's folder stands for its runs.
    """
    from spot_diff_bench.api.scoring import tables

    for path in tables(folders, out):
        echo(f"Wrote {path}")
