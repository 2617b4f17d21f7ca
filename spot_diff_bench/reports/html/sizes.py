"""Recall against the number of changed pixels."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import StatisticsError, correlation, fmean, median

from spot_diff_bench.reports.html.cases import recorded
from spot_diff_bench.reports.html.runs import ShownRun
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.tracks import Track


@dataclass(frozen=True)
class Strip:
    """One operator's cases, along a logarithmic axis of changed pixels from 0 to 1."""

    label: str
    cases: list[tuple[float, CaseResult]]
    recall: float


@dataclass(frozen=True)
class SizeChart:
    run: ShownRun
    ticks: list[tuple[float, str]]
    strips: list[Strip]
    correlation: float | None


def size_charts_of(track: Track, runs: Sequence[ShownRun]) -> Iterator[SizeChart]:
    """Recall against changed pixels, for a track whose truths give an operator and a count of pixels."""
    for run in runs:
        groups: dict[str, list[tuple[float, CaseResult]]] = {}
        for result in run.scored.cases[track.name]:
            operator, pixels = (recorded(result.case, name) for name in ("operator", "changed_pixels"))
            if operator and isinstance(pixels, int) and pixels > 0 and result.score is not None:
                groups.setdefault(str(operator), []).append((math.log10(pixels), result))
        if groups:
            yield _size_chart(run, groups)


def _size_chart(run: ShownRun, groups: Mapping[str, Sequence[tuple[float, CaseResult]]]) -> SizeChart:
    powers = [power for group in groups.values() for power, _ in group]
    least, most = math.floor(min(powers)), math.floor(max(powers)) + 1
    strips = [
        Strip(
            name,
            [((power - least) / (most - least), result) for power, result in groups[name]],
            fmean(result.score or 0 for _, result in groups[name]),
        )
        for name in sorted(groups, key=lambda name: median(power for power, _ in groups[name]))
    ]
    ticks = [
        ((power - least) / (most - least), f"{10 ** (power % 3)}{' kMG'[min(power // 3, 3)]}".strip())
        for power in range(least, most + 1)
    ]
    try:
        r = correlation(powers, [result.score or 0 for group in groups.values() for _, result in group])
    except StatisticsError:
        r = None
    return SizeChart(run, ticks, strips, r)
