"""What a run cost and how long its model took, from what was recorded with each call."""

from collections.abc import Collection
from math import fsum
from statistics import fmean
from typing import NamedTuple

import numpy as np

from spot_diff_bench.scoring.model import Cost, PerCase, rounded
from spot_diff_bench.stored.records import GIVEN_UP, Response
from spot_diff_bench.stored.run import StoredRun

_COST_DIGITS = 9


class Spent(NamedTuple):
    """On one repeat of one case. None is unknown."""

    cost: float | None
    """With the judge's verdict."""
    seconds: float | None
    """Of the model alone."""


def spent_by_case(run: StoredRun) -> dict[tuple[str, int], Spent]:
    """By case id and repeat, for those that have a reply."""
    groups: dict[tuple[str, int], list[Response]] = {}
    for key, line in sorted(run.responses.items()):
        if not line.failed and line.finish_reason != GIVEN_UP:
            groups.setdefault((key.case_id, key.repeat), []).append(line)
    spent = {}
    for name, lines in groups.items():
        calls = [line for line in lines if line.calls != 0]
        verdicts = [run.verdicts[line.key] for line in lines if line.key in run.verdicts]
        timed = all(line.seconds for line in calls)
        spent[name] = Spent(
            _total([*calls, *verdicts]), sum(line.seconds for line in calls) if timed else None
        )
    return spent


def cost_of_run(run: StoredRun) -> Cost | None:
    # A leaderboard entry keeps only the replies that count.
    held = [line for line in run.responses.values() if line.calls != 0]
    calls = [*(run.model_calls or held), *run.judge_calls]
    if all(line.usage.cost is None for line in calls):
        return None
    costs = [spent.cost for spent in spent_by_case(run).values()]
    known = [cost for cost in costs if cost is not None]
    return Cost(
        total=rounded(_total(calls), _COST_DIGITS),
        unpriced_calls=sum(line.unpriced for line in calls),
        per_case=_per_case(known, _COST_DIGITS) if len(known) == len(costs) else None,
        sources=sorted({line.cost_source for line in calls if line.cost_source}),
    )


def latency_of_run(run: StoredRun) -> PerCase | None:
    seconds = [spent.seconds for spent in spent_by_case(run).values() if spent.seconds is not None]
    return _per_case(seconds, 3) if any(seconds) else None


def _total(lines: Collection[Response]) -> float | None:
    return None if any(line.unpriced for line in lines) else fsum(line.usage.cost or 0.0 for line in lines)


def _per_case(values: list[float], digits: int) -> PerCase | None:
    if not values:
        return None
    mean, median, p95 = rounded([fmean(values), *np.percentile(values, [50, 95]).tolist()], digits)
    return PerCase(mean=mean, median=median, p95=p95, n=len(values))
