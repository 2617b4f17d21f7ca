"""Two runs' thresholds as ratios. The runs need share no case."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import BaseModel

from spot_diff_bench.scoring.curves import above_chance
from spot_diff_bench.scoring.evidence import Observation
from spot_diff_bench.scoring.intervals import ALPHA
from spot_diff_bench.scoring.limit_words import word_limit
from spot_diff_bench.scoring.model import Threshold
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.tracks import Axis
from spot_diff_bench.tracks.probes.series import is_image_set

Call: TypeAlias = Literal["better", "worse", "too close to call"]
MEASURED = ("within", "better_than", "worse_than")
_MOST_CORRELATION = 0.7
"""It is estimated from a few dozen images, and too high a figure would leave the interval no width."""


class Fitted(NamedTuple):
    limit: Threshold
    trials: Sequence[Observation]


class Ratio(BaseModel):
    """How many times further run A sees than run B. Above 1 is better, on every axis."""

    track: str
    series: str
    ratio: float | None
    """None where either limit is only a bound."""
    ci95: tuple[float | None, float | None]
    """An end is None where the limits leave it open."""
    verdict: Call
    """On A."""
    text: str


def limit_ratios(a: ScoredRun, b: ScoredRun) -> Iterator[Ratio]:
    for name, track in a.score.tracks.items():
        if (other := b.score.tracks.get(name)) is None:
            continue
        theirs = {limit.series: limit for limit in other.threshold or () if limit.crossing in MEASURED}
        for ours in track.threshold or ():
            axis = a.track(name, ours.series).axis
            if ours.crossing not in MEASURED or ours.series not in theirs or axis is None:
                continue
            # Imported cases bring their own axis.
            if axis is b.track(name, ours.series).axis:
                yield ratio_of(name, axis, ours, theirs[ours.series])


def ratio_of(track: str, axis: Axis, a: Threshold, b: Threshold) -> Ratio:
    lead, low, high = log_lead(axis, a, b)
    verdict: Call = "better" if low > 0 else "worse" if high < 0 else "too close to call"
    point = lead if a.value is not None and b.value is not None else None
    if verdict == "better":
        text = f"A {_lead_in_words(axis, point, low, high)}"
    elif verdict == "worse":
        text = f"B {_lead_in_words(axis, point and -point, -high, -low)}"
    elif a.cause or b.cause:
        text = "too close to call: " + " and ".join(
            f"{run} reaches {word_limit(axis, limit).brief}"
            for run, limit in (("A", a), ("B", b))
            if limit.cause
        )
    elif a.crossing == b.crossing != "within":
        outcome = "pass the hardest" if a.crossing == "better_than" else "fail the easiest"
        text = f"both {'' if a.is_sure and b.is_sure else 'probably '}{outcome} level that they were asked"
    else:
        text = "too close to call" + (
            "" if point is None else f": A's sight is {times(point)} times as sharp as B's{_span(low, high)}"
        )
    ends = _ratio(low), _ratio(high)
    return Ratio(
        track=track,
        series=a.series,
        ratio=None if point is None else _ratio(point),
        ci95=ends,
        verdict=verdict,
        text=text,
    )


def log_lead(
    axis: Axis, a: Threshold, b: Threshold, alpha: float = ALPHA, correlation: float = 0.0
) -> tuple[float, float, float]:
    """How much further A sees than B, in log units, and the ends of an interval that misses `alpha`.

    Each side of the interval joins the two intervals' matching sides in squares (Zou's MOVER), less what the
    `correlation` between the two limits' errors cancels.
    """
    (ours, our_down, our_up), (theirs, their_down, their_up) = _reach(axis, a), _reach(axis, b)
    lead, stretch = ours - theirs, NormalDist().inv_cdf(alpha / 2) / NormalDist().inv_cdf(ALPHA / 2)

    def joined(x: float, y: float) -> float:
        return math.inf if math.inf in (x, y) else stretch * math.sqrt(x**2 + y**2 - 2 * correlation * x * y)

    return lead, lead - joined(our_down, their_up), lead + joined(our_up, their_down)


def error_correlation(axis: Axis, a: Fitted, b: Fitted) -> float:
    """How far two limits on the same images err together, since an image that is hard is so in both runs."""
    ours, theirs = _residuals(axis, a), _residuals(axis, b)
    if len(shared := ours.keys() & theirs.keys()) < LEAST_CLUSTERS:
        return 0.0
    together = math.fsum(ours[image] * theirs[image] for image in shared)
    found = together / (math.hypot(*ours.values()) * math.hypot(*theirs.values()))
    return min(max(found, 0), _MOST_CORRELATION)


def _residuals(axis: Axis, fitted: Fitted) -> dict[Hashable, float]:
    """For each image, how many more probes were right than the fitted curve expects."""
    limit, sums = fitted.limit, defaultdict[Hashable, float](float)
    if not (is_image_set(limit.series) and limit.value and limit.spread and limit.lapse):
        return sums
    trials = [trial for trial in fitted.trials if trial.no_answer is None]
    logs = np.log([trial.level - axis.origin for trial in trials])
    seen = above_chance(logs, math.log(limit.value - axis.origin), limit.spread, limit.lapse)
    for trial, rate in zip(trials, seen.tolist(), strict=True):
        sums[trial.cluster] += trial.success - (trial.chance + (1 - trial.chance) * rate)
    return sums


def _reach(axis: Axis, limit: Threshold) -> tuple[float, float, float]:
    """The limit in log units that grow with sight, and how far its interval goes down and up from there."""
    sign = -1 if axis.greater_is_easier else 1
    assert limit.level is not None and limit.ci95 is not None
    point = sign * math.log(limit.level - axis.origin)
    down, up = (
        math.inf if end is None else abs(sign * math.log(end - axis.origin) - point)
        for end in limit.ci95[::sign]
    )
    return point, down, up


def _lead_in_words(axis: Axis, point: float | None, low: float, high: float) -> str:
    phrase = (
        axis.lead or f"reaches a {axis.name} {{times}} {'smaller' if axis.greater_is_easier else 'greater'}"
    )
    if point is None:
        return phrase.format(times=f"at least {times(low)} times")
    return phrase.format(times=f"{times(point)} times") + _span(low, high)


def _span(low: float, high: float) -> str:
    if math.isfinite(low) and math.isfinite(high):
        return f" ({times(low)} to {times(high)})"
    return (
        f" (at least {times(low)})"
        if math.isfinite(low)
        else f" (at most {times(high)})"
        if math.isfinite(high)
        else ""
    )


def _ratio(log: float) -> float | None:
    return float(f"{math.exp(log):.3g}") if math.isfinite(log) else None


def times(log: float) -> str:
    ratio = math.exp(log)
    return f"{ratio:,.0f}" if ratio >= 9.95 else f"{ratio:.1f}" if ratio >= 0.95 else f"{ratio:.2g}"
