"""Charts of success by level. Each x runs from 0 (easiest) to 1 (hardest), and each y is a score."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from urllib.parse import quote

import numpy as np

from spot_diff_bench.core.case import Case, Level
from spot_diff_bench.reports.html.cases import level_label, series_of
from spot_diff_bench.reports.html.runs import ShownRun
from spot_diff_bench.scoring.curves import above_chance
from spot_diff_bench.scoring.evidence import Observation, observe, split_doubtful, why_no_answer
from spot_diff_bench.scoring.floors import case_floor
from spot_diff_bench.scoring.intervals import Sample, estimate
from spot_diff_bench.scoring.model import Interval, Threshold
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.tracks import Axis, Track, Trial, get_track, track_of
from spot_diff_bench.tracks.probes.series import is_image_set

_CURVE_STEPS = 48
_MOST_TICKS = 10
_CHARACTER_WIDTH = 0.024
"""Of a tick's label, as a share of the axis."""
_Trials = list[tuple[Trial, Case]]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    ci95: Interval
    n: int
    """Trials, of which a case may give several."""
    label: str
    level: str | None = None
    """The level of the cases behind it, or their range, as in "0.5..0.7"."""
    ids: str = ""
    """Their ids, URL-quoted and between spaces, where other cases have those levels too."""
    cases: int | None = None
    """How many cases gave the trials. None is one for each."""


@dataclass(frozen=True)
class Line:
    run: ShownRun
    points: list[Point]
    path: list[tuple[float, float]] = field(default_factory=list)
    threshold: Point | None = None
    """Its interval runs along x."""
    caption: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x_name: str
    ticks: list[tuple[float, str]]
    floors: list[tuple[float, float, float]]
    """What guessing earns: from x, to x, y."""
    lines: list[Line]
    series: str = ""


def charts_of(track: Track, runs: Sequence[ShownRun]) -> list[Chart]:
    """Each form of a track has charts of its own, since it has its own axis."""
    forms = [track]
    if get_track(track.name).other_forms:
        forms = [track_of(result.case) for run in runs for result in run.scored.cases[track.name]]
    return [chart for form in dict.fromkeys(forms) for chart in _charts_of_form(form, runs)]


def _results(form: Track, run: ShownRun) -> Sequence[CaseResult]:
    results = run.scored.cases[form.name]
    if not get_track(form.name).other_forms:
        return results
    return [result for result in results if track_of(result.case) is form]


def _charts_of_form(track: Track, runs: Sequence[ShownRun]) -> list[Chart]:
    """The score by level, then a psychometric curve for each series.

    Where both would show the same points, only the curve is kept.
    """
    # The scores by level of a run that holds both forms would mix their levels.
    unmixed = [run for run in runs if len(_results(track, run)) == len(run.scored.cases[track.name])]
    by_level = _by_level(track, [run for run in unmixed if not run.score.eyechart])
    curves = list(_psychometric(track, track.axis, runs)) if track.axis else []
    if not by_level.ticks or (len(curves) == 1 and _heights(curves[0]) == _heights(by_level)):
        return curves
    return [by_level, *curves]


def _heights(chart: Chart) -> list[tuple[float, int]]:
    return [(round(point.y, 4), point.n) for line in chart.lines for point in line.points]


def _by_level(track: Track, runs: Sequence[ShownRun]) -> Chart:
    axis = track.axis
    levels: dict[str, Level] = {
        key: level.level for run in runs for key, level in run.score.tracks[track.name].levels.items()
    }
    numeric = sorted(
        (key for key, level in levels.items() if not isinstance(level, str)),
        key=float,
        reverse=axis is not None and axis.greater_is_easier,
    )
    keys = list(dict.fromkeys([*numeric, *levels]))
    places = {key: (place + 0.5) / len(keys) for place, key in enumerate(keys)}
    chances: dict[str, list[float]] = {}
    lines = []
    for run in runs:
        points = [
            Point(places[key], level.score, level.ci95, level.n, level_label(track, key), key)
            for key, level in run.score.tracks[track.name].levels.items()
        ]
        lines.append(Line(run, points, [(point.x, point.y) for point in points if point.level in numeric]))
        for result in run.scored.cases[track.name]:
            chances.setdefault(str(result.case.level), []).append(case_floor(result.case, run.score.tools))
    ticks = [(places[key], axis.show(float(key)) if axis and key in numeric else key) for key in keys]
    floors = [(x - 0.5 / len(keys), x + 0.5 / len(keys), fmean(chances[key])) for key, x in places.items()]
    series = track.series[0] if track is get_track(track.name).simple_form else ""
    return Chart(
        _titled("Score by level", series),
        _x_name(axis) if axis else "level",
        _thinned(ticks),
        floors,
        lines,
        series,
    )


def _counted_trials(track: Track, axis: Axis, results: Sequence[CaseResult]) -> Iterator[tuple[Trial, Case]]:
    """Those that the fit counts. A reply that was cut off is no miss, and must not pull a dot down."""
    cases: dict[Hashable, Case] = {result.case.id: result.case for result in results}
    series: dict[str, list[Observation]] = {}
    for outcome in (outcome for result in results for outcome in result.outcomes):
        for trial in observe(track.trials(outcome), why_no_answer(outcome), outcome.case.id):
            if trial.level > axis.origin:
                series.setdefault(trial.series, []).append(trial)
    for trials in series.values():
        counted, _ = split_doubtful(axis, trials)
        yield from ((trial, cases[trial.cluster]) for trial in counted)


def _psychometric(track: Track, axis: Axis, runs: Sequence[ShownRun]) -> Iterator[Chart]:
    series: dict[str, dict[int, _Trials]] = {}
    tested: set[float] = set()
    for run in runs:
        for trial, case in _counted_trials(track, axis, _results(track, run)):
            series.setdefault(trial.series, {}).setdefault(run.place, []).append((trial, case))
            own_level = isinstance(case.level, str) or is_image_set(trial.series)
            tested.add(trial.level if own_level else float(case.level))
    levels = sorted(level for level in tested if level > axis.origin)
    if len(levels) < 2:
        return
    if any(run.score.eyechart for run in runs) and len(levels) > _MOST_TICKS:
        # Nearly every steered case has a level of its own, so they are pooled around a few.
        offsets = np.geomspace(levels[0] - axis.origin, levels[-1] - axis.origin, _MOST_TICKS)
        levels = sorted({axis.nearest(axis.origin + float(f"{offset:.2g}")) for offset in offsets})
    if axis.greater_is_easier:
        levels.reverse()
    easiest, hardest = (math.log(level - axis.origin) for level in (levels[0], levels[-1]))
    margin = 0.5 / len(levels)

    def x_of(level: float) -> float:
        along = (math.log(level - axis.origin) - easiest) / (hardest - easiest)
        return min(max(margin + (1 - 2 * margin) * along, 0), 1)

    places = {level: x_of(level) for level in levels}
    ticks = _thinned([(x, axis.show(level)) for level, x in places.items()])
    for name, trials in sorted(series.items()):
        lines = [
            _fitted(run, track, axis, trials[run.place], places, x_of) for run in runs if run.place in trials
        ]
        chance = fmean(trial.chance for own in trials.values() for trial, _ in own)
        yield Chart(_titled("Limit", name), _x_name(axis), ticks, [(0, 1, chance)], lines, name)


def _fitted(
    run: ShownRun,
    track: Track,
    axis: Axis,
    trials: _Trials,
    places: Mapping[float, float],
    x_of: Callable[[float], float],
) -> Line:
    # A trial's own level may lie between those of the cases, as a change's size does.
    nearest = {
        own: min(places, key=lambda level: abs(places[level] - x_of(own)))
        for own in {trial.level for trial, _ in trials}
    }
    series = trials[0][0].series
    listed = [
        result.case for result in run.scored.cases[track.name] if series in ("", series_of(result.case))
    ]
    points = []
    for level, x in places.items():
        if near := [(trial, case) for trial, case in trials if nearest[trial.level] == level]:
            successes = [trial.success for trial, _ in near]
            found = estimate([Sample.of(successes, [track.cluster(case) for _, case in near])])
            cases = list({case.id: case for _, case in near}.values())
            ends, behind = (found.low, found.high), _case_filter(cases, listed)
            points.append(Point(x, found.mean, ends, len(near), axis.in_words(level), *behind, len(cases)))
    thresholds = run.score.tracks[track.name].threshold or []
    fit = next((fit for fit in thresholds if fit.series in (series, "")), None)
    if fit is None or fit.value is None:
        return Line(run, points, caption=fit.text if fit else "")
    chance = fmean(trial.chance for trial, _ in trials)
    least, most = min(nearest), max(nearest)
    low, high = fit.ci95 or (None, None)
    left, right = sorted((x_of(low or least), x_of(high or most)))
    marker = Point(x_of(fit.value), (1 + chance) / 2, (left, right), fit.n, fit.text)
    path = [(x_of(level), chance + (1 - chance) * seen) for level, seen in _curve(axis, fit, least, most)]
    return Line(run, points, path, marker, fit.text)


def _case_filter(cases: Sequence[Case], listed: Sequence[Case]) -> tuple[str | None, str]:
    """The `Point.level` and `Point.ids` that pick these cases out of those listed."""
    levels = {case.level for case in cases}
    numbers = sorted(level for level in levels if not isinstance(level, str))
    ids = dict.fromkeys(case.id for case in cases)
    if len(levels) > 1 and len(numbers) < len(levels):
        return None, " ".join(map(quote, ids))

    def matches(level: Level) -> bool:
        return (
            level in levels
            if isinstance(level, str)
            else bool(numbers) and numbers[0] <= level <= numbers[-1]
        )

    exact = all(case.id in ids for case in listed if matches(case.level))
    level = str(cases[0].level) if len(levels) == 1 else f"{numbers[0]}..{numbers[-1]}"
    return level, "" if exact else " ".join(map(quote, ids))


def _curve(axis: Axis, fit: Threshold, least: float, most: float) -> Iterator[tuple[float, float]]:
    """Levels over the range tested, each with the fitted share seen."""
    if fit.value and fit.spread:
        offsets = np.geomspace(least - axis.origin, most - axis.origin, _CURVE_STEPS)
        seen = above_chance(np.log(offsets), math.log(fit.value - axis.origin), fit.spread, fit.lapse or 0)
        yield from zip((offsets + axis.origin).tolist(), seen.tolist(), strict=True)


def _titled(title: str, series: str) -> str:
    return f"{title}, {series}" if series else title


def _x_name(axis: Axis) -> str:
    return f"{axis.name} ({axis.shown_unit.strip()})" if axis.shown_unit else axis.name


def _thinned(ticks: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
    kept = list(ticks[:1])
    for tick in ticks[1:]:
        labels = (len(tick[1]) + len(kept[-1][1])) / 2 * _CHARACTER_WIDTH
        if tick[0] - kept[-1][0] > max(0.55 / _MOST_TICKS, min(labels, 1.25 / _MOST_TICKS)):
            kept.append(tick)
    return kept
