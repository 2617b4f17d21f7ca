"""A threshold in words. The terminal, the pictures, the pages and the tables all take theirs from here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from spot_diff_bench.core.messages import counted
from spot_diff_bench.scoring.model import Cause, FittedLevel, Threshold
from spot_diff_bench.tracks import Axis

UNABLE = "could not do this task"
NOT_MEASURED = "not measured"
_CAUSES: dict[Cause, str] = {
    "truncated": "were cut off",
    "filtered": "were filtered",
    "unparsed": "got no readable answer",
}


@dataclass(frozen=True)
class LimitWords:
    brief: str
    """For a cell or a label, such as "4.7 px" or "at least 12 px; finer cases were cut off"."""
    interval: str
    """Such as "4.1 to 5.3". Empty unless the limit has a value."""
    reliable: str
    """Such as "9 in 10 right at 6.1 px", or "never 9 in 10 right". Empty where that is not known."""
    reliable_interval: str
    long: str
    """All of the above as a sentence that names its subject. It is `Threshold.text`."""

    @property
    def both(self) -> str:
        """The limit and the level for 9 in 10, without their intervals."""
        return "; ".join(filter(None, (self.brief, self.reliable)))


def word_limit(axis: Axis, limit: Threshold) -> LimitWords:
    """`axis` is that of the limit's series."""
    brief, interval = _brief(axis, limit), _interval(axis, limit)
    reliable = _reliable(axis, limit.reliable) if limit.reliable else ""
    reliable_interval = _interval(axis, limit.reliable) if limit.reliable else ""
    if limit.value is None:
        subject = f"{axis.name}, {limit.series}" if limit.series else axis.name
        long = f"{subject}: {brief}{_detail(axis, limit)}"
    else:
        phrase = " ".join(axis.phrase.format(series=limit.series, level=brief).split())
        long = phrase + _bracketed(interval)
    if reliable:
        long += f"; {reliable}{_bracketed(reliable_interval)}"
    return LimitWords(brief, interval, reliable, reliable_interval, long)


def tally_limits(limits: Iterable[Threshold]) -> list[str]:
    """A sentence for each kind of limit that has no value. A bound in doubt is counted apart."""
    counts = Counter(_kind(limit) for limit in limits if limit.value is None)
    return [sentence.format(counted(n, "limit")) for sentence, n in counts.most_common()]


def _kind(limit: Threshold) -> str:
    if limit.crossing == "unable":
        return "For {} it could not do the task, which says nothing of its sight."
    if limit.bound is None:
        return "{} could not be measured."
    if limit.cause:
        return "For {} there is only a bound, as some replies held no answer."
    what = "passes {}the hardest" if limit.crossing == "better_than" else "fails {}the easiest"
    return f"For {{}} it {what.format('even ') if limit.is_sure else 'probably ' + what.format('')} level."


def _brief(axis: Axis, limit: Threshold) -> str:
    if limit.crossing == "unable":
        return UNABLE
    if limit.value is not None:
        return axis.in_words(limit.value)
    if limit.bound is None:
        return f"{NOT_MEASURED}; cases {_CAUSES[limit.cause]}" if limit.cause else NOT_MEASURED
    level = axis.in_words(limit.bound)
    if limit.cause:
        harder = "finer" if axis.greater_is_easier else "harder"
        return f"at least {level}; {harder} cases {_CAUSES[limit.cause]}"
    verb = "passes" if limit.crossing == "better_than" else "fails"
    return f"{verb} even at {level}" if limit.is_sure else f"probably {verb} at {level}"


def _detail(axis: Axis, limit: Threshold) -> str:
    """What the long words add to the brief ones of a limit with no value."""
    if limit.crossing == "unable":
        return ", which says nothing of its sight"
    if limit.bound is None or limit.cause:
        return _bracketed(limit.why_null or "")
    which, verb = ("hardest", "passes") if limit.crossing == "better_than" else ("easiest", "fails")
    end = f", the {which} level"
    clear = [level for level in limit.ci95 or () if level is not None]
    if not clear or axis.show(clear[0]) == axis.show(limit.bound):
        return end
    return f"{end}, and with 95% confidence {verb} at {axis.in_words(clear[0])}"


def _reliable(axis: Axis, level: FittedLevel) -> str:
    if level.value is not None:
        return f"9 in 10 right at {axis.in_words(level.value)}"
    if level.bound is None:
        return ""
    if level.crossing == "worse_than":
        verdict = "never 9 in 10 right" if level.is_sure else "not shown to reach 9 in 10"
        return f"{verdict}, even at {axis.in_words(level.bound)}"
    doubt = "" if level.is_sure else "probably "
    return f"{doubt}9 in 10 right even at {axis.in_words(level.bound)}"


def _interval(axis: Axis, level: FittedLevel) -> str:
    """An end is open where the interval runs past the levels that could be tested."""
    if level.value is None or level.ci95 is None:
        return ""
    low, high = (None if end is None else _number(axis, end) for end in level.ci95)
    if low and high:
        return f"{low} to {high}"
    return f"{low} or more" if low else f"{high} or less" if high else "could be any level"


def _number(axis: Axis, level: float) -> str:
    # A bare 1.2 after a percentage would read as a ratio.
    return axis.show(level) + ("" if axis.shown_unit.startswith(" ") else axis.shown_unit)


def _bracketed(words: str) -> str:
    return f" ({words})" if words else ""
