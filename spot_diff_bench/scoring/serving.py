"""Signs that a provider serves one model otherwise than it did. They cost no call, and are no verdict."""

from collections.abc import Iterator
from statistics import fmean
from typing import TypeAlias

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.messages import counted, one_line
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.stored.records import Key

_MOST_NAMED = 3
_SAME_TOKENS = 0.02
"""A provider's own preamble may hold the date, which moves a count by a token or two."""
_Asked: TypeAlias = tuple[str, Size, int]
"""A prompt, and the size and number of its images. Their tokens do not depend on what they show."""


def serving_changes(a: ScoredRun, b: ScoredRun) -> list[str]:
    """From A to B, a sentence for each. Runs that asked for different models are expected to differ."""
    if a.score.model != b.score.model:
        return []
    return [*_served_changes(a, b), *_token_changes(a, b)]


def _served_changes(a: ScoredRun, b: ScoredRun) -> Iterator[str]:
    """One model may be served under several fingerprints at once, so only a new value is a change."""
    before, after = _served(a), _served(b)
    for name, was in before.items():
        if (now := after.get(name, set())) - was:
            yield f"The {name} that was served changed from {_listed(was)} to {_listed(now)}."


def _served(run: ScoredRun) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for line in run.stored.model_calls:
        for name, value in () if line.failed else line.served.items():
            found.setdefault(name, set()).add(value)
    return found


def _listed(values: set[str]) -> str:
    names = [one_line(value, 80) for value in sorted(values)]
    more = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
    return " and ".join([*names[:_MOST_NAMED], *more])


def _token_changes(a: ScoredRun, b: ScoredRun) -> Iterator[str]:
    """Only where the user sent the images alike. Behind a tool, each case brings further images."""
    ours = ("variant", "detail", "processor_options")
    if a.score.tools or b.score.tools or any(getattr(a.score, n) != getattr(b.score, n) for n in ours):
        return
    before, after = _input_tokens(a), _input_tokens(b)
    calls = [(before[asked], count) for asked in after if asked in before for count in after[asked]]
    fewer = [(fmean(usual), count) for usual, count in calls if count < min(usual) * (1 - _SAME_TOKENS)]
    more = [(fmean(usual), count) for usual, count in calls if count > max(usual) * (1 + _SAME_TOKENS)]
    for verb, changed, hint in (
        ("fell", fewer, " The provider may be shrinking the images."),
        ("rose", more, ""),
    ):
        if changed:
            was, now = map(fmean, zip(*changed, strict=True))
            yield (
                f"The input tokens for the same prompt and size of image {verb} from {was:,.0f} to "
                f"{now:,.0f} a call, in {len(changed):,} of {counted(len(calls), 'call')}.{hint}"
            )


def _input_tokens(run: ScoredRun) -> dict[_Asked, list[int]]:
    found: dict[_Asked, list[int]] = {}
    for result in (result for cases in run.cases.values() for case in cases for result in case.results):
        case = result.case
        line = run.stored.responses.get(Key(case.id, result.repeat, result.rotation))
        if line and not line.failed and line.usage.input_tokens:
            found.setdefault((result.prompt, case.size, len(case.images)), []).append(line.usage.input_tokens)
    return found
