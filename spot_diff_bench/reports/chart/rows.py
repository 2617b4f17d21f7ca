"""The runs' thresholds, gathered into one row for each limit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from spot_diff_bench.scoring.model import Score, Threshold
from spot_diff_bench.scoring.results import CaseResult
from spot_diff_bench.scoring.thresholds import Scale
from spot_diff_bench.tracks import Axis, Track, get_track


class Charted(Protocol):
    """What a picture needs of a `ScoredRun`."""

    @property
    def score(self) -> Score: ...

    @property
    def cases(self) -> Mapping[str, Sequence[CaseResult]]: ...

    def track(self, name: str, series: str | None = None) -> Track: ...


@dataclass(frozen=True)
class Row:
    track: Track
    axis: Axis
    series: str
    limits: list[Threshold | None]
    """One for each run. None where a run did not measure it."""

    @property
    def subject(self) -> str:
        return self.axis.title or f"{self.track.name}: {self.axis.name}"

    @property
    def title(self) -> str:
        return f"{self.subject}, {self.series}" if self.series else self.subject

    @property
    def is_simple(self) -> bool:
        return self.series == get_track(self.track.name).simple_series

    @property
    def scale(self) -> Scale:
        return Scale.of_axis(self.axis)


def limit_rows(runs: Sequence[Charted]) -> list[Row]:
    """Empty if no run has a threshold."""
    rows: dict[tuple[str, int, str], Row] = {}
    for place, run in enumerate(runs):
        for name, score in run.score.tracks.items():
            for limit in score.threshold or ():
                track = run.track(name, limit.series)
                if track.axis and limit.crossing != "no_fit":
                    # A user's track may have the name of one of ours, and another axis.
                    key = name, id(track.axis), limit.series
                    blank = Row(track, track.axis, limit.series, [None] * len(runs))
                    rows.setdefault(key, blank).limits[place] = limit
    return list(rows.values())
