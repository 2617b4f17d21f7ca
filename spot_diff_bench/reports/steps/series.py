"""What is drawn against the step, and what a reader must know of it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted, one_line
from spot_diff_bench.reports.chart.rows import Row, limit_rows
from spot_diff_bench.scoring.index import Profile
from spot_diff_bench.scoring.lineup import Lineup
from spot_diff_bench.scoring.model import Interval, Threshold
from spot_diff_bench.scoring.scorer import ScoredRun

FROM_NAMES = "names"
_NUMBER = r"([0-9]+(?:_[0-9]{3})+(?![0-9])|[0-9]+(?:\.[0-9]+)?)(k(?![a-z]))?"
_LABELLED = re.compile(rf"(?:step|checkpoint|ckpt|iter|epoch)[a-z]*[-_=. ]?{_NUMBER}")
_LAST = re.compile(rf"(?:^|[-_= ]){_NUMBER}$")


@dataclass(frozen=True)
class Scores:
    title: str
    floor: float
    points: dict[float, tuple[float, Interval]]
    """By step, the earliest first."""


@dataclass(frozen=True)
class Limits:
    row: Row
    points: dict[float, Threshold]


@dataclass(frozen=True)
class Course:
    """The runs of a model's checkpoints."""

    runs: list[tuple[float, ScoredRun]]
    """Each with its step, the earliest first."""
    overall: Scores | None
    tracks: list[Scores]
    limits: list[Limits]
    verdict: str
    notes: list[str]


def step_in_words(step: float) -> str:
    return f"{step:,.15g}"


def trace_course(stepped: Sequence[tuple[float, ScoredRun]], profile: Profile) -> Course:
    """A step may have a run on fixed cases and an eye chart, whose limits are then the ones drawn."""
    runs = sorted(stepped, key=lambda pair: (pair[0], bool(pair[1].score.eyechart)))
    for (step, _), n in Counter((step, bool(run.score.eyechart)) for step, run in runs).items():
        if n > 1:
            raise InputError(f"Several runs have the step {step_in_words(step)}. Give each its own.")
    fixed = {step: run for step, run in runs if not run.score.eyechart}
    whole = {step: run for step, run in fixed.items() if run.score.complete}
    names = list(dict.fromkeys(name for run in fixed.values() for name in run.cases))
    tracks = [scores for name in names if (scores := _track(name, fixed)).points]
    limits = [
        Limits(row, {step: limit for (step, _), limit in zip(runs, row.limits, strict=True) if limit})
        for row in limit_rows([run for _, run in runs])
    ]
    if not (tracks or limits):
        raise InputError("None of these runs has a score or a limit to draw. Finish them first.")
    mean, verdict = None, ""
    if whole and set.intersection(*(set(run.cases) for run in whole.values())):
        mean, verdict = _overall(whole, profile)
    return Course(runs, mean, tracks, limits, verdict, list(_notes(runs)))


def _track(name: str, runs: dict[float, ScoredRun]) -> Scores:
    held = {step: run.score.tracks[name] for step, run in runs.items() if name in run.cases}
    points = {step: (t.score, t.ci95) for step, t in held.items() if t.score is not None and t.ci95}
    return Scores(name, max(track.floor for track in held.values()), points)


def _overall(runs: dict[float, ScoredRun], profile: Profile) -> tuple[Scores, str]:
    names = {step: _step_name(step, run) for step, run in runs.items()}
    overall = Lineup({names[step]: run for step, run in runs.items()}).overall(profile)
    scores = Scores(
        overall.name.capitalize(), overall.floor, {step: overall.means[names[step]] for step in runs}
    )
    start, end = min(runs), max(runs)
    if start == end:
        return scores, ""
    words = (
        f"From {names[start]} to {names[end]} the {overall.name} went from "
        f"{scores.points[start][0]:.3f} to {scores.points[end][0]:.3f}"
    )
    ends = Lineup({"end": runs[end], "start": runs[start]})
    if ends.tracks_with_other_cases():
        return scores, f"{words}, on different cases."
    gaps, gap = ends.gaps_in(overall, "end", "start")
    assert gap is not None
    words += f": {gap.verdict} ({gap.ci[0]:+.2f} to {gap.ci[1]:+.2f})."
    if worse := [name for name in gaps if gaps[name].verdict == "worse"]:
        words += f" It got worse on {', '.join(worse)}."
    return scores, words


def _step_name(step: float, run: ScoredRun) -> str:
    return f"step {step_in_words(step)}" + (" (eye chart)" if run.score.eyechart else "")


def _notes(runs: Sequence[tuple[float, ScoredRun]]) -> Iterator[str]:
    yield from Lineup({_step_name(step, run): run for step, run in runs}).notes()
    if partial := [step_in_words(step) for step, run in runs if not run.score.complete]:
        yield f"Some cases got no reply at step {', '.join(partial)}. Their tracks have no point there."


def read_steps(steps: str | Sequence[float], folders: Sequence[Path]) -> list[float]:
    """`steps` is a number for each folder, those as one text, or "names"."""
    if isinstance(steps, str) and steps.strip().lower() == FROM_NAMES:
        return [_step_in_name(folder) for folder in folders]
    given = steps.replace(",", " ").split() if isinstance(steps, str) else list(steps)
    if len(given) != len(folders):
        raise InputError(
            f"There are {counted(len(folders), 'run')} and {counted(len(given), 'step')}. Give one for each, "
            f"in the runs' order, or '{FROM_NAMES}' to read them from the folders' names."
        )
    return list(map(_number, given))


def _number(step: str | float) -> float:
    try:
        number = float(step)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number <= 1e18:
        raise InputError(f"A step must be a number from 0 up, not {one_line(repr(step), 40)}.")
    return number


def _step_in_name(folder: Path) -> float:
    name = folder.resolve().name.lower()
    found = _LABELLED.findall(name) or _LAST.findall(name)
    if len(found) != 1:
        raise InputError(
            f"The name {folder.resolve().name} does not hold one clear step, as step-200 does. "
            "Rename the folder, or give the steps as in --steps 0,200,400."
        )
    digits, thousands = found[0]
    return _number(digits) * (1000 if thousands else 1)
