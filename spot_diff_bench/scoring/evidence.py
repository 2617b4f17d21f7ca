"""Which replies are evidence about sight. The steering of a chart and every threshold go by this.

A reply that was cut off or filtered is never a miss. A finished reply with no answer is a miss only from a
model that reliably answers at easy levels, since it is then saying that it cannot see. The rest are doubtful.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spot_diff_bench.scoring.curves import Floats
from spot_diff_bench.scoring.model import Cause
from spot_diff_bench.tracks import Axis, Outcome, Trial

_RELIABLE = 10
"""A model answers reliably if its easiest 10 replies hold an answer, or 19 of 20, 28 of 30 and so on."""
_LEAST_EVIDENCE = 4
"""A log likelihood ratio. By luck, replies that lack an answer at random seldom gather this much."""
_PLACEHOLDER = re.compile(r"<[^<>]+>")


@dataclass(frozen=True)
class Observation(Trial):
    """A trial, with what became of its reply."""

    no_answer: Cause | None = None
    cluster: Hashable = None
    share: float = 1.0
    """Of its reply, where one reply makes several trials."""


def observe(
    trials: Iterable[Trial], no_answer: Cause | None = None, cluster: Hashable = None
) -> list[Observation]:
    """The trials of one reply."""
    trials = list(trials)
    return [
        Observation(
            trial.level, trial.success, trial.chance, trial.series, no_answer, cluster, 1 / len(trials)
        )
        for trial in trials
    ]


def why_no_answer(outcome: Outcome) -> Cause | None:
    if outcome.filtered:
        return "filtered"
    if outcome.status != "answered":
        return outcome.status
    # A quoted copy of the prompt's <placeholder> is read as a text, but it is no attempt at one.
    answer = outcome.answer
    echoed = isinstance(answer, str) and _PLACEHOLDER.fullmatch(answer) and answer in outcome.case.prompt
    return "unparsed" if echoed and outcome.grade.score < 1 else None


def count_replies(observations: Iterable[Observation]) -> int:
    return round(sum(each.share for each in observations))


def main_cause(doubtful: Sequence[Observation]) -> Cause | None:
    return Counter(each.no_answer for each in doubtful).most_common(1)[0][0]


def split_doubtful(
    axis: Axis, observations: Sequence[Observation], is_plain: Callable[[float], bool] = lambda level: False
) -> tuple[list[Observation], list[Observation]]:
    """The trials that count as hits and misses, and those that could have gone either way.

    At a level that `is_plain` to this model, no reply is taken to say that it cannot see.
    """
    finished = [each for each in observations if each.no_answer in (None, "unparsed")]
    says_so = any(each.no_answer for each in finished) and _says_when_it_cannot_see(axis, finished)
    counted: list[Observation] = []
    doubtful: list[Observation] = []
    for each in observations:
        is_miss = says_so and each.no_answer == "unparsed" and not is_plain(each.level)
        (counted if each.no_answer is None or is_miss else doubtful).append(each)
    if not (unseen := sum(each.no_answer is not None for each in counted)):
        return counted, doubtful
    # A model that does not guess cannot be lucky, so chance counts only as often as it does guess.
    guesses = sum(
        1 / (1 - min(each.chance, 0.99)) for each in counted if not (each.success or each.no_answer)
    )
    guessing = guesses / (guesses + unseen)
    return [replace(each, chance=each.chance * guessing, no_answer=None) for each in counted], doubtful


def tally_by_level(axis: Axis, observations: Sequence[Observation]) -> tuple[Floats, Floats, Floats]:
    """The levels, easiest first; the replies at each or an easier one; and how many of those lack answers."""
    sign = -1 if axis.greater_is_easier else 1
    levels, places = np.unique([sign * each.level for each in observations], return_inverse=True)
    shares = np.array([each.share for each in observations])
    unanswered = shares * [each.no_answer is not None for each in observations]
    replies, lacking = (np.bincount(places, weights).cumsum().round(9) for weights in (shares, unanswered))
    return sign * levels, replies, lacking


def _says_when_it_cannot_see(axis: Axis, finished: Sequence[Observation]) -> bool:
    """Whether it reliably answers down to some level, and clearly less often from there on."""
    _, easy, easy_lacking = tally_by_level(axis, finished)
    hard, hard_lacking = easy[-1] - easy, easy_lacking[-1] - easy_lacking
    apart = _log_likelihood(easy_lacking, easy) + _log_likelihood(hard_lacking, hard)
    evidence = (apart - apart[-1]).round(9)
    reliable = easy >= _RELIABLE * (easy_lacking + 1)
    return bool((reliable & (hard_lacking * easy > easy_lacking * hard) & (evidence > _LEAST_EVIDENCE)).any())


def _log_likelihood(some: Floats, total: Floats) -> Floats:
    """Of a binomial count, at its own rate."""
    from scipy.special import xlogy

    rest = np.maximum(total - some, 0)
    return np.asarray(xlogy(some, some) + xlogy(rest, rest) - xlogy(total, total))
