"""Cost and latency per case, in the words that every report uses. What is unknown is never shown as 0."""

import math
from collections.abc import Callable

from spot_diff_bench.core.messages import counted, dollars
from spot_diff_bench.scoring.model import PerCase, Score

UNKNOWN = "unknown"


def cost_per_case(score: Score) -> PerCase | None:
    return score.cost.per_case if score.cost else None


def price(cost: float | None) -> str:
    """One case can cost less than the four decimals that suit a whole run."""
    if cost is None:
        return UNKNOWN
    return f"${cost:.{1 - math.floor(math.log10(cost))}f}" if 0 < cost < 0.001 else dollars(cost)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    return f"{seconds * 1000:.0f} ms" if 0 < seconds < 1 else f"{seconds:,.{int(seconds < 100)}f} s"


def cost_in_words(score: Score) -> str:
    if score.cost is None:
        return UNKNOWN
    total, each = score.cost.total, score.cost.per_case
    if total is None:
        whole = f"the total is {UNKNOWN}: {counted(score.cost.unpriced_calls, 'call')} had no price"
    else:
        whole = f"{price(total)} in all"
    return f"{_spread(each, price)}; {whole}" if each else whole


def latency_in_words(score: Score) -> str:
    return _spread(score.latency, duration) if score.latency else UNKNOWN


def _spread(figures: PerCase, show: Callable[[float], str]) -> str:
    return f"median {show(figures.median)} a case, 95th percentile {show(figures.p95)}"
