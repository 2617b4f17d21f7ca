"""Two runs compared: their scores case by case, and their limits."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import BaseModel

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.intervals import ALPHA
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.limits import Ratio, limit_ratios
from spot_diff_bench.scoring.lineup import Gap, Lineup, find_gap, find_gaps
from spot_diff_bench.scoring.model import ReprArgs, Result, rounded
from spot_diff_bench.scoring.own import are_own_cases
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.serving import serving_changes
from spot_diff_bench.stored.run import StoredRun

_NO_REPLY = "some cases got no reply"
_NO_SHARED_LIMIT = "An eye chart has only limits to compare, and these two runs have measured none in common."


class Row(BaseModel):
    a: float | None
    b: float | None
    gap: Gap | None
    why_none: str | None = None


class Disagreement(BaseModel):
    case_id: str
    track: str
    a: float
    b: float


class Side(BaseModel):
    folder: str
    model: str
    tools: list[str]
    signature: str
    limits: dict[str, str] = {}
    """Each in brief words, by `limit_name`, on the tracks that both runs hold."""


class Comparison(Result, BaseModel):
    format: int = FORMAT
    a: Side
    b: Side
    profile: str
    vpi: Row
    own: Row | None = None
    """On a user's own cases, the share of all that are right."""
    groups: dict[str, Row] = {}
    """The same for each of their groups. These intervals hold together."""
    tracks: dict[str, Row]
    """Empty unless the runs are on the same fixed cases."""
    limits: list[Ratio] = []
    disagreements: list[Disagreement]
    """The cases that earned different scores, the widest apart first."""
    changes: list[str] = []
    """What the provider served otherwise in B than in A, where both asked for one model."""
    warnings: list[str]

    def __repr_args__(self) -> ReprArgs:
        return [("a", self.a.folder), ("b", self.b.folder)]


def compare_runs(
    a: ScoredRun, b: ScoredRun, profile: Profile, shown: Callable[[Path], str] = str
) -> Comparison:
    """`shown` names a run's folder in a message."""
    lineup, limits = Lineup({"A": a, "B": b}), list(limit_ratios(a, b))
    steered = a.score.eyechart or b.score.eyechart
    if steered or lineup.tracks_with_other_cases():
        unpaired = "an eye chart has no scores" if steered else different_cases(a, b, shown)
        if not limits and not (steered and _side(a, b).limits and _side(b, a).limits):
            raise InputError(
                _NO_SHARED_LIMIT if steered else f"The two runs are on different cases: {unpaired}"
            )
        why_none = unpaired if steered else "the runs are on different cases"
        notes = [] if steered else [f"Only the limits are compared, since the cases differ: {unpaired}"]
        return Comparison(
            a=_side(a, b),
            b=_side(b, a),
            profile=profile.name,
            vpi=Row(a=None, b=None, gap=None, why_none=why_none),
            tracks={},
            limits=limits,
            disagreements=[],
            changes=serving_changes(a, b),
            warnings=notes
            + _warnings(lineup, {limit.track for limit in limits} or a.cases.keys() & b.cases.keys()),
        )
    why_no_index = a.score.vpi_details[profile.name].why_null or b.score.vpi_details[profile.name].why_null
    gaps, index_gap = lineup.gaps("A", "B", None if why_no_index else profile.weights)
    disagreements = [
        Disagreement(case_id=x.case.id, track=name, a=rounded(x.score), b=rounded(y.score))
        for name in a.cases
        for x, y in zip(a.cases[name], b.cases[name], strict=True)
        if x.score is not None and y.score is not None and rounded(x.score) != rounded(y.score)
    ]
    own, groups = _own_rows(lineup)
    return Comparison(
        a=_side(a, b),
        b=_side(b, a),
        profile=profile.name,
        vpi=Row(
            a=a.score.vpi[profile.name], b=b.score.vpi[profile.name], gap=index_gap, why_none=why_no_index
        ),
        own=own,
        groups=groups,
        tracks={
            name: Row(
                a=a.score.tracks[name].score,
                b=b.score.tracks[name].score,
                gap=gaps.get(name),
                why_none=None if name in gaps else _NO_REPLY,
            )
            for name in a.cases
        },
        limits=limits,
        disagreements=sorted(disagreements, key=lambda case: -rounded(abs(case.a - case.b))),
        changes=serving_changes(a, b),
        warnings=_warnings(lineup),
    )


def _own_rows(lineup: Lineup) -> tuple[Row | None, dict[str, Row]]:
    a, b = (run.score.own for run in lineup.runs.values())
    if a is None or b is None:
        return None, {}
    if a.errors or b.errors:
        return Row(a=a.score, b=b.score, gap=None, why_none=_NO_REPLY), {}
    whole = find_gap([lineup.own_differences("A", "B")], [1], ALPHA)
    gaps = find_gaps(lineup.group_differences("A", "B"), None).tracks
    groups = {name: Row(a=a.groups[name].score, b=b.groups[name].score, gap=gaps[name]) for name in gaps}
    return Row(a=a.score, b=b.score, gap=whole), groups


def different_cases(a: ScoredRun, b: ScoredRun, shown: Callable[[Path], str]) -> str:
    """How they differ, and the remedy."""
    first, second = shown(a.stored.folder), shown(b.stored.folder)
    if a.split and b.split and a.split.version != b.split.version:
        return (
            f"{first} is of the split {a.split.name} and {second} of {b.split.name}, which share no case. "
            "Run both with the same --split."
        )
    ours, theirs = ({case.id: case.digest() for case in run.stored.cases} for run in (a, b))
    faults = {
        f"only in {first}": [name for name in ours if name not in theirs],
        f"only in {second}": [name for name in theirs if name not in ours],
        "with one id and different content": [
            name for name in ours if ours[name] != theirs.get(name, ours[name])
        ],
    }
    found = "; ".join(
        f"{len(names):,} {fault} (such as {names[0]})" for fault, names in faults.items() if names
    )
    return f"{found}. {how_to_share_cases([a.stored, b.stored])}"


def how_to_share_cases(runs: Sequence[StoredRun]) -> str:
    """The remedy for runs on different cases."""
    sizes = {(case.id, case.size) for run in runs for case in run.cases}
    ids = [{case.id for case in run.cases} for run in runs]
    if all(are_own_cases(case.track for case in run.cases) for run in runs) and (
        all(each == ids[0] for each in ids) and len(sizes) > len(ids[0])
    ):
        return (
            "Their images were imported at different sizes. Import the cases once, at full size, "
            "and give each run its size with `run --max-side N`."
        )
    if set.intersection(*({case.digest() for case in run.cases} for run in runs)):
        return (
            "Run them on the same dataset, tracks and limit, "
            "or compare the cases that they share with --rank, or with --track and --limit."
        )
    return "Run them on the same dataset and tracks."


def limit_name(track: str, series: str) -> str:
    return f"{track}:{series}" if series else track


def _side(run: ScoredRun, other: ScoredRun) -> Side:
    score = run.score
    limits = {
        limit_name(name, limit.series): word_limit(axis, limit).both
        for name, track in score.tracks.items()
        for limit in track.threshold or ()
        if name in other.cases
        and (limit.crossing != "no_fit" or limit.cause)
        and (axis := run.track(name, limit.series).axis)
    }
    return Side(
        folder=str(run.stored.folder),
        model=score.model,
        tools=score.tools,
        signature=score.signature,
        limits=limits,
    )


def _warnings(lineup: Lineup, tracks: set[str] | None = None) -> list[str]:
    """`tracks` are those compared, where that is not all."""
    own = [
        f"{label}: {warning}"
        for label, run in lineup.runs.items()
        for warning in (run.score.warnings if tracks is None else run.warnings_on(tracks))
    ]
    return [*lineup.notes_on_asking(), *own]
