"""What makes a score unsafe to quote, each with its remedy."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from spot_diff_bench.core.case import COORDS, Coords, Status
from spot_diff_bench.core.messages import counted
from spot_diff_bench.scoring.model import TrackScore
from spot_diff_bench.scoring.results import CaseResult, grade_case
from spot_diff_bench.stored.records import IMPORTED, Key
from spot_diff_bench.stored.run import VERDICTS_FILE, StoredRun
from spot_diff_bench.tracks import track_of
from spot_diff_bench.tracks.grading import asks_for_boxes

NOTABLE_UNPARSED_SHARE = 0.05
NOTABLE_PROSE_SHARE = 0.1
SCREENED_MISSES = 48


def find_warnings(
    run: StoredRun, graded: Mapping[str, Sequence[CaseResult]], tracks: Mapping[str, TrackScore]
) -> list[str]:
    tracks = {name: track for name, track in tracks.items() if track.n}
    found = [*_about_errors(run, graded), *_about_statuses(run, tracks), *_about_prose(tracks)]
    found += [warning for name in tracks if (warning := _about_boxes(run, name, graded[name]))]
    if run.doubled:
        found.append(
            f"The stored replies answer {counted(len(run.doubled), 'question')} twice, such as "
            f"{run.doubled[0].case_id}. The first reply counts."
        )
    return [*found, *run.settings.warnings]


def _about_errors(run: StoredRun, graded: Mapping[str, Sequence[CaseResult]]) -> Iterator[str]:
    no_reply: Counter[str] = Counter()
    no_verdict: Counter[str] = Counter()
    for name, cases in graded.items():
        for result in (result for case in cases for result in case.results if result.status == "error"):
            response = run.responses.get(Key(result.case.id, result.repeat, result.rotation))
            (no_reply if response is None or response.failed else no_verdict)[name] += 1
    if no_reply:
        imported = run.settings.adapter == IMPORTED
        remedy = (
            "Import them into this folder" if imported else "Repeat the run command, which asks only those"
        )
        if run.settings.eyechart:
            remedy = "The same command asks those again, and goes on from there"
        yield (
            f"No reply for {counted(no_reply.total(), 'question')} ({', '.join(no_reply)}). "
            "That does not count as a wrong answer, so the "
            f"{'limits there are withheld' if run.settings.eyechart else 'scores there are partial'}. "
            f"{remedy}."
        )
    if no_verdict:
        replies = counted(no_verdict.total(), "reply", "replies")
        yield (
            f"No verdict for {replies} ({', '.join(no_verdict)}). That does not count as a wrong answer, "
            "so the scores there are partial. The same command asks only the judge again, and "
            f"{VERDICTS_FILE} holds its failures."
        )


def _about_statuses(run: StoredRun, tracks: Mapping[str, TrackScore]) -> Iterator[str]:
    def counts(status: Status, least_share: float = 0) -> dict[str, int]:
        return {
            name: track.status[status]
            for name, track in tracks.items()
            if track.status[status] and track.status[status] >= least_share * sum(track.status.values())
        }

    imported = run.settings.adapter == IMPORTED
    effect = "may leave a limit in doubt" if run.settings.eyechart else "scored 0"
    if truncated := counts("truncated"):
        cap = f" above {run.settings.max_tokens}" if run.settings.max_tokens else ""
        command = "command" if run.settings.eyechart else "run command"
        remedy = f"Raise --max-tokens{cap}: the same {command} then asks only those again"
        if imported:
            remedy = "Import longer replies to them into this folder"
        yield (
            f"The token cap cut off {counted(sum(truncated.values()), 'answer')} ({', '.join(truncated)}), "
            f"which {effect}. {remedy}."
        )
    if unparsed := counts("unparsed", NOTABLE_UNPARSED_SHARE):
        shares = (f"{name} {n / sum(tracks[name].status.values()):.0%}" for name, n in unparsed.items())
        yield (
            f"Some replies held no single clear answer ({', '.join(shares)}), which {effect}. "
            "Read them in the report: the cause may not be poor sight."
        )


def _about_prose(tracks: Mapping[str, TrackScore]) -> Iterator[str]:
    shares = {name: (track.from_prose or 0) / sum(track.status.values()) for name, track in tracks.items()}
    if notable := [f"{name} {share:.0%}" for name, share in shares.items() if share >= NOTABLE_PROSE_SHARE]:
        yield (
            f"Some replies were not in the format that was asked for ({', '.join(notable)}), so their "
            "answers were read from prose, which can go wrong. Check some of them in the report."
        )


def _about_boxes(run: StoredRun, name: str, cases: Sequence[CaseResult]) -> str | None:
    """Whether the replies would score far better if their boxes were read by another convention."""
    track, declared = track_of(cases[0].case), run.settings.variant
    if not asks_for_boxes(cases[0].case, declared):
        return None

    def rescored(some: Sequence[CaseResult], coords: Coords) -> list[float]:
        return [grade_case(run, case.case, replace(declared, coords=coords)).score or 0.0 for case in some]

    # Reading every reply three more times would double the work, so some misses pick the candidate.
    scored = [case for case in cases if case.score is not None]
    missed = [
        case
        for case in scored
        if any(o.grade.score < 1 and (o.answer is None or track.boxes(o.answer)) for o in case.outcomes)
    ]
    some = missed[:: len(missed) // SCREENED_MISSES + 1]
    totals = {coords: sum(rescored(some, coords)) for coords in COORDS if coords != declared.coords}
    coords = max(totals, key=lambda coords: totals[coords])
    if totals[coords] <= sum(case.score or 0.0 for case in some):
        return None
    before, after = [case.score or 0.0 for case in scored], rescored(scored, coords)
    won = sum(max(new - old, 0) for old, new in zip(before, after, strict=True))
    lost = sum(max(old - new, 0) for old, new in zip(before, after, strict=True))
    if won < 3 * lost or won - lost < max(1.5, 0.04 * len(scored)):
        return None
    return (
        f"{name} would score {fmean(after):.3f}, not {fmean(before):.3f}, if its boxes were read as {coords} "
        f"and not {declared.coords}. Run again into a new folder with --coords {coords}."
    )
