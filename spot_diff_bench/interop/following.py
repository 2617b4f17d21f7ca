"""A limit that moves, as a learner's does: the eye chart's choice of levels, from the latest cases alone."""

from collections.abc import Sequence

import numpy as np

from spot_diff_bench.runs.steering import next_levels
from spot_diff_bench.scoring import curves
from spot_diff_bench.scoring.evidence import Observation, observe
from spot_diff_bench.scoring.thresholds import Scale
from spot_diff_bench.tracks import Axis, Trial

_LIKELY = (0.2, 0.8)
"""Levels stay between these quantiles of the limit. An eye chart also tries far ones, which teach nothing."""


class MovingLimit:
    def __init__(self, axis: Axis, memory: int) -> None:
        self._axis, self._memory = axis, memory
        self._by_case: dict[str, list[Observation]] = {}
        self._round: list[float] = []

    def record(self, case_id: str, trial: Trial) -> None:
        """A case may be answered several times, as in a GRPO group."""
        if trial.level > self._axis.origin:
            self._by_case.setdefault(case_id, []).extend(observe([trial]))
        if len(self._by_case) > self._memory:
            del self._by_case[next(iter(self._by_case))]

    def next_level(self) -> float:
        self._round = self._round or self._next_round()
        return self._round.pop(0)

    def estimate(self) -> float | None:
        """The level, within the axis, at which success is halfway from chance to certain."""
        return self._quantiles([0.5])[0] if self._by_case else None

    def _next_round(self) -> list[float]:
        low, high = sorted(self._quantiles(_LIKELY))
        # An eye chart stops once the limit lies beyond the axis. A learner stays at that end instead.
        levels = next_levels(self._axis, self._trials(), len(self._by_case)) or [low]
        return [min(max(level, low), high) for level in levels]

    def _quantiles(self, shares: Sequence[float]) -> list[float]:
        scale = Scale.of_axis(self._axis)
        cells = ((scale.position(trial.level), trial.chance, trial.success) for trial in self._trials())
        below = np.cumsum(curves.posterior(cells, scale.length).sum(axis=0))
        positions = np.clip(curves.THRESHOLDS[np.searchsorted(below, shares)], 0, 1)
        return [self._axis.nearest(scale.level(float(position))) for position in positions]

    def _trials(self) -> list[Observation]:
        return [trial for trials in self._by_case.values() for trial in trials]
