"""Score a run folder, and compare two."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from spot_diff_bench.api.cases import named_tracks
from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.api.grading import score_stored
from spot_diff_bench.api.opening import open_run
from spot_diff_bench.api.reporting import report_beside_score
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_json
from spot_diff_bench.datasets.freeze import by_track
from spot_diff_bench.datasets.load import first_of_each
from spot_diff_bench.interop.exchange.predictions import write_predictions
from spot_diff_bench.interop.parquet.published import is_published
from spot_diff_bench.leaderboard.entries import is_entry, shown_folder
from spot_diff_bench.scoring.comparison import Comparison, compare_runs
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource, load_profile, weighted_index
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.run import SCORE_FILE, StoredRun


def score(
    folder: Path | str,
    profile: ProfileSource | None = None,
    *,
    tracks: Sequence[str] = (),
    limit: int | None = None,
    cases: Iterable[Case] = (),
) -> Score:
    """Score a run's stored replies, and write score.json and report.html. It needs no images and no model.

    The index is given under each of its split's profiles, and under `profile` if that is a user's own.
    `tracks` and `limit` score a part of the run, as they choose cases in `run`. Nothing is then written,
    nor for a leaderboard entry, given by its folder or as "board:NAME".
    The report takes its images from `cases` where they are in no split.
    """
    scored, weights = score_stored(read_part(folder, tracks, limit), profile)
    if tracks or limit or is_entry(scored.stored.folder):
        return scored.score
    write_json(scored.stored.folder / SCORE_FILE, scored.score.model_dump())
    write_predictions(scored.stored)
    report_beside_score(scored, weights, cases)
    return scored.score


def compare(
    a: Path | str,
    b: Path | str,
    *,
    profile: ProfileSource = DEFAULT_PROFILE,
    tracks: Sequence[str] = (),
    limit: int | None = None,
) -> Comparison:
    """Run A against run B, within `tracks` and `limit`: scores paired by case, and their limits' ratios.

    Runs on different cases, such as two eye charts, are compared by their limits alone.
    """
    (first, weights), (second, _) = (score_stored(read_part(f, tracks, limit), profile) for f in (a, b))
    return compare_runs(first, second, weights, shown_folder)


def composite_index(
    scores: Mapping[str, float | None], profile: ProfileSource = DEFAULT_PROFILE, *, split: str | None = None
) -> float | None:
    """The weighted mean of track scores from 0 to 1. None if a track with weight has no score.

    A profile's name is one of `split`, which is `lite` by default.
    """
    return weighted_index(scores, load_profile(profile, load_freeze().split(split)).weights)


def read_part(folder: Path | str, tracks: Sequence[str], limit: int | None) -> StoredRun:
    def choose(cases: list[Case]) -> list[Case]:
        held, names = by_track(cases), [track.name for track in named_tracks(tracks)]
        if missing := [name for name in names if name not in held]:
            raise InputError(f"{folder} has no track '{missing[0]}'. Its tracks are: {', '.join(held)}.")
        chosen = [case for name in names or held for case in held[name]]
        if limit and any(map(is_published, chosen)):
            raise InputError(
                "--limit cannot pick from a run on the published DiffSpot data: its first rows may all be of "
                "one tier. Leave it out, or run with --limit into a new folder."
            )
        return first_of_each(chosen, limit)

    run = open_run(folder, choose, tracks)
    if limit and run.settings.eyechart:
        raise InputError(
            f"{folder} is an eye chart, whose first cases are no sample of it. Leave out --limit."
        )
    return run
