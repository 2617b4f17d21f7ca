"""One track's graded cases, summed up."""

from collections.abc import Collection, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from spot_diff_bench.core.case import Level
from spot_diff_bench.scoring.floors import case_floor
from spot_diff_bench.scoring.intervals import Estimate, Sample, estimate
from spot_diff_bench.scoring.model import Interval, LevelScore, TrackScore, rounded
from spot_diff_bench.scoring.results import Attempt, CaseResult, count_statuses
from spot_diff_bench.scoring.thresholds import track_thresholds
from spot_diff_bench.stored.records import EyeChart
from spot_diff_bench.tracks import Track
from spot_diff_bench.tracks.kit.tallies import share


def summarise_track(
    track: Track, cases: Sequence[CaseResult], frozen: bool, chart: EyeChart | None, tools: Collection[str]
) -> TrackScore:
    """The share of right answers on a `chart` is set by the steering, so it is left out."""
    status = count_statuses(cases)
    complete = not status["error"]
    scored = [case for case in cases if case.score is not None and not chart]
    whole = estimate([sample_of(track, scored)]) if scored else None
    return TrackScore(
        score=rounded(whole.mean) if whole and complete else None,
        n=len(cases),
        clusters=len({track.cluster(case.case) for case in cases}),
        ci95=interval(whole) if whole and complete else None,
        status=status,
        from_prose=sum(attempt.from_prose for case in cases for attempt in case.attempts),
        partial=rounded(whole.mean) if whole and not complete else None,
        metric=track.primary_metric,
        floor=rounded(fmean(case_floor(case.case, tools) for case in cases)) if cases else 0.0,
        frozen=frozen,
        agreement=rounded(_agreement(track, cases)),
        metrics=rounded(track.metrics([o for case in scored for o in case.outcomes])) if scored else {},
        levels=_by_level(track, scored),
        threshold=track_thresholds(track, cases, chart),
    )


def sample_of(track: Track, cases: Sequence[CaseResult]) -> Sample:
    """Each case counts once, with the mean of its repeats."""
    return Sample.of([case.score or 0.0 for case in cases], [track.cluster(case.case) for case in cases])


def interval(of: Estimate) -> Interval:
    return rounded(of.low), rounded(of.high)


def _by_level(track: Track, cases: Sequence[CaseResult]) -> dict[str, LevelScore]:
    groups: dict[Level, list[CaseResult]] = {}
    for case in cases:
        groups.setdefault(case.case.level, []).append(case)
    levels = {}
    for level in sorted(groups, key=lambda level: difficulty(track, level)):
        mean = estimate([sample_of(track, groups[level])])
        levels[str(level)] = LevelScore(
            level=level, score=rounded(mean.mean), n=len(groups[level]), ci95=interval(mean)
        )
    return levels


def difficulty(track: Track, level: Level) -> tuple[int, float, str]:
    """A key that sorts levels easiest first."""
    if not isinstance(level, str):
        falling = track.axis is not None and track.axis.greater_is_easier
        return 0, -level if falling else level, ""
    return (1, track.named_levels.index(level), "") if level in track.named_levels else (2, 0, level)


def _agreement(track: Track, cases: Sequence[CaseResult]) -> float | None:
    """Over pairs of repeats, so that it does not fall as the repeats grow."""
    said = ([_gist(track, a) for a in case.attempts if a.status != "error"] for case in cases)
    return share(first == second for gists in said for first, second in combinations(gists, 2))


def _gist(track: Track, attempt: Attempt) -> list[Any]:
    # Boxes and free text are never given twice alike, so they agree when they earn the same.
    return [
        result.grade.score
        if result.grade and (result.verdict or (result.answer is not None and track.boxes(result.answer)))
        else (result.answer,)
        for result in attempt.results
    ]
