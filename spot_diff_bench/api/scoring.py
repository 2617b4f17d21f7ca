"""Score a run folder, and compare two."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from spot_diff_bench.api.reporting import report_beside_score
from spot_diff_bench.case import Case
from spot_diff_bench.errors import InputError
from spot_diff_bench.files.writing import write_json
from spot_diff_bench.runs.exchange.predictions import write_predictions
from spot_diff_bench.runs.storage.stored import SCORE_FILE, StoredRun, read_run
from spot_diff_bench.scoring.comparison import Comparison, compare_runs
from spot_diff_bench.scoring.index import DEFAULT_PROFILE, ProfileSource, load_profile
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.scorer import score_run


def score(folder: Path | str, profile: ProfileSource | None = None, *, cases: Iterable[Case] = ()) -> Score:
    """Score a run's stored replies, and write score.json and report.html. It needs no images and no model.

    The index is given under each of the suite's profiles, and under `profile` if that is a user's own.
    The report takes its images from `cases` where they are in no split.
    """
    extra_profile = None if profile is None else load_profile(profile)
    scored = score_run(read_run(folder), extra_profile)
    write_json(scored.stored.folder / SCORE_FILE, scored.score.model_dump())
    write_predictions(scored.stored)
    report_beside_score(scored, extra_profile, cases)
    return scored.score


def compare(
    a: Path | str, b: Path | str, *, profile: ProfileSource = DEFAULT_PROFILE, tracks: Sequence[str] = ()
) -> Comparison:
    """Run A against run B, paired by case, on `tracks` or on all. Both must hold the same cases."""
    weights = load_profile(profile)
    first, second = (score_run(_only(read_run(folder), tracks), weights) for folder in (a, b))
    return compare_runs(first, second, weights)


def _only(run: StoredRun, tracks: Sequence[str]) -> StoredRun:
    held = dict.fromkeys(case.track for case in run.cases)
    if missing := [name for name in tracks if name not in held]:
        raise InputError(f"{run.folder} has no track '{missing[0]}'. Its tracks are: {', '.join(held)}.")
    return replace(run, cases=[case for case in run.cases if case.track in tracks]) if tracks else run
