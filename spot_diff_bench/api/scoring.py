"""Score a run, compare two, rank any number, and write their results as tables."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from spot_diff_bench.api.opening import open_run, score_stored
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_json
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.interop.parquet.published import write_predictions
from spot_diff_bench.reports.chart.drawing import PICTURE_SUFFIXES
from spot_diff_bench.reports.ranking.standings import Ranking, rank_runs
from spot_diff_bench.reports.spreadsheets import write_tables
from spot_diff_bench.runs.opening import is_entry, run_folders, shown_folder
from spot_diff_bench.scoring.comparison import Comparison, compare_runs
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource, load_profile, weighted_index
from spot_diff_bench.scoring.lineup import run_names
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.run import SCORE_FILE, StoredRun
from spot_diff_bench.tracks import Tracks


def score(
    folder: Path | str,
    profile: ProfileSource | None = None,
    *,
    tracks: Tracks = (),
    limit: int | None = None,
    cases: Iterable[Case] = (),
) -> Score:
    """Score a run's stored replies, and write score.json and report.html. It needs no images and no model.

    The index is given under each of its split's profiles, and under `profile` if that is a user's own.
    `tracks` and `limit` score a part of the run, as they choose cases in `run`. Nothing is then written,
    nor for a leaderboard entry, given by its folder or as "board:NAME".
    The report takes its images from `cases` where they are in no split.
    """
    scored, weights = score_stored(open_run(folder, tracks, limit), profile)
    if tracks or limit or is_entry(scored.stored.folder):
        return scored.score
    # The pages are slow to import, and `compare` needs none of them.
    from spot_diff_bench.reports.html.page import report_beside_score

    write_json(scored.stored.folder / SCORE_FILE, scored.score.model_dump())
    write_predictions(scored.stored)
    report_beside_score(scored, weights, cases)
    return scored.score


def compare(
    a: Path | str,
    b: Path | str,
    *,
    profile: ProfileSource = DEFAULT_PROFILE,
    tracks: Tracks = (),
    limit: int | None = None,
) -> Comparison:
    """Run A against run B, within `tracks` and `limit`: scores paired by case, and their limits' ratios.

    Runs on different cases, such as two eye charts, are compared by their limits alone.
    """
    (first, weights), (second, _) = (score_stored(open_run(f, tracks, limit), profile) for f in (a, b))
    return compare_runs(first, second, weights, shown_folder)


def composite_index(
    scores: Mapping[str, float | None], profile: ProfileSource = DEFAULT_PROFILE, *, split: str | None = None
) -> float | None:
    """The weighted mean of track scores from 0 to 1. None if a track with weight has no score.

    A profile's name is one of `split`, which is `lite` by default.
    """
    return weighted_index(scores, load_profile(profile, load_freeze().split(split)).weights)


def rank(
    folders: str | PathLike[str] | Sequence[str | PathLike[str]],
    out: str | PathLike[str] | None = None,
    *,
    profile: ProfileSource = DEFAULT_PROFILE,
    tracks: Tracks = (),
    limit: int | None = None,
) -> Ranking:
    """Rank runs on the cases that all have answered, within `tracks` and `limit`, with ties as in `compare`.

    Runs that share no case, such as eye charts, are compared by their limits. A sweep's folder stands for
    its runs. `out`, a name that ends in .html, gets the ranking as a page to read or print. One that
    ends in .svg, .png or .pdf gets its picture of score against cost.
    """
    path = None if out is None else Path(out).expanduser()
    if path and path.suffix.lower() not in (".html", ".htm", *PICTURE_SUFFIXES):
        raise InputError(f"The file's name must end in .html, .svg, .png or .pdf, and {path} does not.")
    runs = [open_run(folder, tracks, limit) for folder in run_folders(folders)]
    ranking = rank_stored(dict(zip(run_names(runs), runs, strict=True)), profile)
    if path:
        from spot_diff_bench.reports.ranking.page import write_page

        write_page(path, ranking)
    return ranking


def tables(
    folders: str | PathLike[str] | Sequence[str | PathLike[str]], out: str | PathLike[str]
) -> list[Path]:
    """Write the runs as cases.csv, tracks.csv and limits.csv in the folder `out`, and return those paths."""
    runs = [run for folder in run_folders(folders) if (run := open_run(folder)).cases]
    named = ((name, score_stored(run)[0]) for name, run in zip(run_names(runs), runs, strict=True))
    return write_tables(Path(out).expanduser(), named)


def rank_stored(runs: Mapping[str, StoredRun], profile: ProfileSource) -> Ranking:
    return rank_runs(runs, lambda run: score_stored(run, profile))
