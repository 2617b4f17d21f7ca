"""A score in the words that every report shares: its findings, its settings, its cost and its latency."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from spot_diff_bench.core.config import SETTINGS, Sampling, settings_of
from spot_diff_bench.core.files import to_json
from spot_diff_bench.core.messages import counted, dollars, one_line
from spot_diff_bench.datasets.freeze import FIRST_VERSION, load_freeze
from spot_diff_bench.scoring.floors import could_be_guessing, index_floor
from spot_diff_bench.scoring.index import DEFAULT_PROFILE
from spot_diff_bench.scoring.limit_words import tally_limits
from spot_diff_bench.scoring.model import OwnScore, PerCase, Score, Threshold
from spot_diff_bench.scoring.own_words import percent
from spot_diff_bench.scoring.signing import SHOWN_HASH_LENGTH
from spot_diff_bench.tracks import FIRST_TRACKS, OWN

GUESSING = "no better than guessing"
UNKNOWN = "unknown"
TOO_EASY = 0.95
_NAMED_TRACKS = _NAMED_SEEDS = 3
_QUOTED_LENGTH = 120
_FEW_CASES = 10
"""With fewer in a track, even right answers throughout may not clear its floor."""


def index_label(profile: str) -> str:
    return "Index" if profile == DEFAULT_PROFILE else f"Index, weighted as {profile}"


def no_index(profile: str, why: str | None) -> str:
    named = "" if profile == DEFAULT_PROFILE else f" for {profile}"
    return f"There is no overall index{named}: {why}."


def index_is_guessing(score: Score, profile: str) -> bool:
    return could_be_guessing(score.vpi_details[profile].ci95, index_floor(score, profile))


def findings(score: Score) -> Iterator[str]:
    """What a reader would otherwise have to find in the table of tracks."""
    if score.eyechart:
        yield _limits_found(score)
        return
    if score.stopped_at_cap and not score.complete:
        yield "The run stopped early. Cases that it did not ask are counted under no reply."
    scores = {name: track.score for name, track in score.tracks.items() if track.score is not None}
    guessed = [
        name for name in scores if could_be_guessing(score.tracks[name].ci95, score.tracks[name].floor)
    ]
    if score.own:
        yield from _own_findings(score.own, [name for name in guessed if score.tracks[name].n >= _FEW_CASES])
        return
    others = sorted((name for name in scores if name not in guessed), key=scores.__getitem__)
    if guessed and all(score.tracks[name].n < _FEW_CASES for name in scores):
        yield _tally(score, scores)
        return
    if few := [name for name in guessed if score.tracks[name].n < _FEW_CASES]:
        yield f"Too few cases to judge {', '.join(few)}."
        scores = {name: scores[name] for name in scores if name not in few}
        guessed = [name for name in guessed if name not in few]
    if len(guessed) == len(score.tracks) > 1:
        yield "It is not clearly better than guessing on any track."
    elif 0 < len(others) < len(guessed) and len(scores) == len(score.tracks):
        yield f"It is clearly better than guessing only on {', '.join(others)}."
    elif guessed:
        yield f"It is not clearly better than guessing on {', '.join(guessed)}."
    elif len(others) > _NAMED_TRACKS and (low := [name for name in others if scores[name] < 0.995]):
        lowest = (f"{name} ({scores[name]:.2f})" for name in low[:_NAMED_TRACKS])
        yield f"It scores lowest on {', '.join(lowest)}."
    limits = [
        limit for name, track in score.tracks.items() if name not in OWN for limit in track.threshold or ()
    ]
    if any(limit.crossing == "worse_than" for limit in limits):
        yield "Failing the easiest level may mean that it misunderstood the task. `eyechart` checks that."


def _own_findings(own: OwnScore, guessed: list[str]) -> Iterator[str]:
    if could_be_guessing(own.ci95, own.floor) and own.floor:
        yield f"That is not clearly better than guessing, which gets {percent(own.floor)}."
    elif guessed:
        yield f"It is not clearly better than guessing on {', '.join(guessed)}."


def without_label(text: str, track: str) -> str:
    """A limit in words, for a row that already names its track."""
    return text.removeprefix(f"{track.replace('_', ' ')}: ")


def why_unable(score: Score, track: str, limit: Threshold) -> str:
    """What happened, if the model could not do the task of this limit."""
    if limit.crossing != "unable" or score.eyechart is None:
        return ""
    if limit.n:
        return "It failed even the easiest level of the chart. The report shows its replies."
    records = (each for each in score.eyechart.limits if (each.track, each.series) == (track, limit.series))
    practice = next((each.practice for each in records), None)
    if practice is None:
        return "It missed too many of the warm-up's easy cases."
    tally = (
        f"In the warm-up it got {practice.right} of {counted(practice.asked, 'easy case')} right, "
        "which is too few, so no more were asked."
    )
    if practice.reply is None:
        return tally
    return f"{tally} Where {_ending(practice.expected)} was right, it said {_ending(practice.reply)}."


def _ending(reply: str) -> str:
    """A long reply's answer comes last."""
    cut = "..." if len(reply) > _QUOTED_LENGTH else ""
    return f'"{cut}{one_line(reply[-_QUOTED_LENGTH:])}"'


def _tally(score: Score, scores: Mapping[str, float]) -> str:
    cases = sum(score.tracks[name].n for name in scores)
    earned = round(sum(mean * score.tracks[name].n for name, mean in scores.items()), 1)
    # Partial credit and repeats make a sum that is no count of cases.
    right_or_wrong = all(
        mean in (0, 1) or (score.tracks[name].metric == "accuracy" and score.repeats == 1)
        for name, mean in scores.items()
    )
    tally = f"Right on {earned:g} of" if right_or_wrong else f"Scored a total of {earned:g} on"
    where = "" if len(scores) == len(score.tracks) else f" in {', '.join(scores)}"
    return f"{tally} {counted(cases, 'case')}{where}. They are too few to say more."


def _limits_found(score: Score) -> str:
    limits = [limit for track in score.tracks.values() for limit in track.threshold or ()]
    found = sum(limit.value is not None for limit in limits)
    cases = counted(sum(track.n for track in score.tracks.values()), "fresh case")
    return " ".join(
        [f"Found {found} of {counted(len(limits), 'limit')}, from {cases}.", *tally_limits(limits)]
    )


def too_easy(score: Score) -> str | None:
    names = [
        name
        for name, track in score.tracks.items()
        if (track.score or 0) >= TOO_EASY and track.n >= _FEW_CASES and name not in OWN
    ]
    if not names:
        return None
    if score.dataset.version == FIRST_VERSION and set(names) & set(FIRST_TRACKS):
        remedy = "Run it with --split hard, or find its limits with `spot_diff_bench eyechart`."
    else:
        remedy = "`spot_diff_bench eyechart` makes harder cases until it finds the limits."
    which = (
        "Every track is"
        if len(names) == len(score.tracks) > 1
        else f"{', '.join(names)} {'is' if len(names) == 1 else 'are'}"
    )
    return f"{which} too easy for this model ({TOO_EASY} or more), and may not show its limit. {remedy}"


def run_settings(score: Score) -> Iterator[str]:
    """A phrase for each setting that can move a score, then the date."""
    if score.adapter != score.model:
        yield f"adapter {score.adapter}"
    for name, tags in settings_of(Sampling):
        value = getattr(score, name)
        if isinstance(value, dict):
            yield from (f"{key}={to_json(item)}" for key, item in value.items())
        elif value is not None:
            yield (tags.shown or f"{name} {{}}").format(value)
    if score.tools:
        yield f"tools {' '.join(score.tools)}"
    yield from variant_settings(score)
    if score.repeats > 1:
        yield f"mean of {score.repeats} repeats"
    yield score.date


def variant_settings(score: Score) -> Iterator[str]:
    """A phrase for each signed setting that is not the usual one. The signature shows the hashes."""
    for name, value in score.variant.model_dump(exclude_defaults=True).items():
        if value and not name.endswith("sha256"):
            shown = SETTINGS[name].shown if name in SETTINGS else None
            yield (shown or (name if value is True else f"{name} {{}}")).format(value)


def provenance(scores: Sequence[Score]) -> str:
    """Which cases these are, and how many calls they took, such as "eye chart, seed 7, 336 scored calls"."""
    named = list(dict.fromkeys(map(_cases_named, scores)))
    if len(named) > _NAMED_SEEDS:
        named[_NAMED_SEEDS:] = [f"{len(named) - _NAMED_SEEDS} more"]
    counts = (track.status for score in scores for track in score.tracks.values())
    replied = sum(sum(status.values()) - status["error"] for status in counts)
    # With rotations or behind the diff tool, a case is not one call.
    noun = "scored case" if any(score.variant.circular or score.tools for score in scores) else "scored call"
    return f"{'; '.join(named)}, {counted(replied, noun)}"


def _cases_named(score: Score) -> str:
    """The seed of a user's own dataset may be a secret, so that goes by its digest."""
    dataset = score.dataset
    if score.eyechart:
        return f"eye chart, seed {score.eyechart.seed}"
    if dataset.split == "custom":
        return f"dataset {dataset.digest[:SHOWN_HASH_LENGTH]}"
    seed = next(split.seed for split in load_freeze().splits.values() if split.version == dataset.version)
    return f"{dataset.split}, seed {seed}"


def with_aid(name: str, score: Score) -> str:
    return f"{name} (tool-assisted)" if score.tools else name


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
