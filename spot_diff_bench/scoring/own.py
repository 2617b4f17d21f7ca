"""A user's own cases as one figure: how many are right. Each counts once, whatever its kind of answer."""

from collections.abc import Iterable, Mapping, Sequence
from math import fsum

from spot_diff_bench.scoring.index import weighted_mean
from spot_diff_bench.scoring.intervals import estimate
from spot_diff_bench.scoring.model import OwnScore, Tally, TrackScore, rounded
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.scoring.summary import interval, sample_of
from spot_diff_bench.tracks import OWN, track_of

NO_GROUP = "no group"
"""That of an empty cell, in a sheet that gives some."""


def are_own_cases(tracks: Iterable[str]) -> bool:
    names = set(tracks)
    return bool(names) and names.issubset(OWN)


def own_score(
    graded: Mapping[str, Sequence[CaseResult]], tracks: Mapping[str, TrackScore]
) -> OwnScore | None:
    if not are_own_cases(graded):
        return None
    cases, floors = pooled(graded), {name: track.floor for name, track in tracks.items()}
    return OwnScore(
        **dict(_tally(cases)),
        floor=rounded(weighted_mean(floors, {name: track.n for name, track in tracks.items()})),
        groups={name: _tally(group) for name, group in by_group(cases).items()},
    )


def pooled(graded: Mapping[str, Sequence[CaseResult]]) -> list[CaseResult]:
    return [case for cases in graded.values() for case in cases]


def by_group(cases: Iterable[CaseResult]) -> dict[str, list[CaseResult]]:
    """In the order of their names. Empty if no case has a group."""
    groups: dict[str, list[CaseResult]] = {}
    for result in cases:
        groups.setdefault(str(result.case.attributes.get("group", NO_GROUP)), []).append(result)
    return {} if groups.keys() == {NO_GROUP} else dict(sorted(groups.items()))


def _tally(cases: Sequence[CaseResult]) -> Tally:
    whole = [case for case in cases if all(attempt.status != "error" for attempt in case.attempts)]
    # Every kind of answer has the same clusters, so two questions on one photo go together across kinds.
    found = estimate([sample_of(track_of(cases[0].case), cases)]) if len(whole) == len(cases) else None
    return Tally(
        right=rounded(fsum(case.score or 0.0 for case in whole)),
        n=len(cases),
        errors=len(cases) - len(whole),
        score=rounded(found.mean) if found else None,
        ci95=interval(found) if found else None,
    )
