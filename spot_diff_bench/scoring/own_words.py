"""Counts of right answers, and differences between them, in the words that every report shares."""

import math

from spot_diff_bench.core.messages import counted
from spot_diff_bench.scoring.model import Interval, OwnScore, Tally


def out_of(right: float, n: int) -> str:
    """Such as "20 of 30". Boxes and repeats can make it "19.4 of 30"."""
    # A count that is worked out from a stored share is off in its last digits.
    whole = abs(right - round(right)) <= 1e-6 * n
    return f"{round(right):,} of {n:,}" if whole else f"{math.floor(right * 10 + 1e-6) / 10:,.1f} of {n:,}"


def right_in_words(tally: Tally) -> str:
    return f"{out_of(tally.right, tally.n - tally.errors)} right{' so far' if tally.errors else ''}"


def share_in_words(tally: Tally) -> str:
    if tally.score is None or tally.ci95 is None:
        return f"No score yet: no reply for {counted(tally.errors, 'more case')}."
    return f"{percent(tally.score)}, with a 95% interval of {share_between(tally.ci95)}."


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if 0.995 <= share < 1:
        return f"{math.floor(share * 1000) / 10}%"
    return f"{math.ceil(share * 1000) / 10}%" if 0 < share <= 0.005 else f"{share:.0%}"


def share_between(interval: Interval) -> str:
    return " to ".join(map(percent, interval))


def points(difference: float) -> str:
    """A point is a hundredth of the whole scale."""
    number = _hundredths(difference)
    return f"{number} point{'' if number == '1' else 's'}"


def points_at_most(difference: float) -> str:
    """Rounded up, so that it promises no more than was shown."""
    steps = 100 if difference >= 0.1 else 1000
    return points(math.ceil(round(max(difference, 0) * steps, 6)) / steps)


def points_between(interval: Interval) -> str:
    return " to ".join(map(_hundredths, interval))


def _hundredths(difference: float) -> str:
    return f"{round(difference * 100, 0 if abs(difference) >= 0.1 else 1) + 0.0:g}"


def worst_first(own: OwnScore) -> list[str]:
    """The names of its groups."""
    return sorted(own.groups, key=lambda name: own.groups[name].score or 0)
