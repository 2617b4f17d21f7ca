"""Is a measured change acceptable? One call describes each region, and another decides under a rule.

The describer never sees the rule, so it cannot see what would please it. Only a clear yes is a pass.
"""

import asyncio
import re
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from spot_diff_bench.answers import denies_change, json_values, parse_reply, refuses, strip_thinking
from spot_diff_bench.core.case import Question
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.diff import Difference, Region
from spot_diff_bench.models.base import Ask, CallFailed
from spot_diff_bench.review.evidence import LEGEND, Evidence
from spot_diff_bench.review.judge import quoted

Outcome: TypeAlias = Literal["acceptable", "unacceptable", "denied", "unreadable", "failed", "not_reviewed"]

DEFAULT_RULE = (
    "Only differences of rendering, such as anti-aliasing or compression, are acceptable. "
    "Any change of content, position, size, colour or style is not."
)
MAX_REGIONS = 8

_DESCRIBE = """\
Two versions of an image were compared pixel by pixel, and they differ here: {facts}
{legend}

The difference is measured, so it is there, however slight. In one to three sentences, say what the thing is \
and exactly how it changed from BEFORE to AFTER. Quote any text or number on both sides. Do not judge \
the change."""
_DECIDE = """\
Decide whether a change between two versions of an image is acceptable under a rule.

The rule:
{rule}

The change was measured, so it is real: {facts}

A description of it, from a close-up:
{description}

Where the description and the measurement disagree, the rule must allow both. If it does not clearly allow \
the change, the change is unacceptable. Give your reason in one sentence, then end with a line of the form
Answer: <acceptable or unacceptable>"""
_DECISIONS = {"acceptable": True, "unacceptable": False, "not acceptable": False}
_DECISION_LINE = re.compile(r"(?im)^\W*(?:final )?(?:answer|verdict|decision)\W*:.*$")


@dataclass(frozen=True)
class RegionReview:
    region: Region
    outcome: Outcome
    description: str = ""
    reason: str = ""

    def describe(self) -> str:
        said = " ".join(
            filter(None, (one_line(self.description), self.reason and f"({one_line(self.reason)})"))
        )
        return f"{self.outcome.replace('_', ' ')}: {said}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "box": list(self.region.box),
            "outcome": self.outcome,
            "description": self.description,
            "reason": self.reason,
        }


@dataclass(frozen=True)
class Review:
    """One for each region of the difference, in its order."""

    regions: tuple[RegionReview, ...] = ()

    @property
    def acceptable(self) -> bool:
        return all(region.outcome == "acceptable" for region in self.regions)

    def describe(self) -> str:
        lines = [
            f"  {n}. {region.describe()}"
            for n, region in enumerate(self.regions, 1)
            if region.outcome != "not_reviewed"
        ]
        if skipped := [region for region in self.regions if region.outcome == "not_reviewed"]:
            lines.append(f"  {len(skipped):,} not reviewed: {skipped[0].reason}")
        return "\n".join([f"review: {'acceptable' if self.acceptable else 'not acceptable'}", *lines])

    def to_dict(self) -> dict[str, Any]:
        return {"acceptable": self.acceptable, "regions": [region.to_dict() for region in self.regions]}


class _NoAnswer(Exception):
    def __init__(self, outcome: Outcome, reason: str) -> None:
        self.outcome, self.reason = outcome, reason


async def review_difference(
    evidence: Evidence, difference: Difference, ask: Ask, rule: str, max_regions: int
) -> Review:
    """At most two calls for each of the first `max_regions` regions."""
    reviews = await asyncio.gather(
        *(_review_region(evidence, region, ask, rule) for region in difference.regions[:max_regions])
    )
    reason = f"past the cap of {max_regions} regions a pair. Raise --max-regions."
    rest = (
        RegionReview(region, "not_reviewed", reason=reason) for region in difference.regions[max_regions:]
    )
    return Review((*reviews, *rest))


async def _review_region(evidence: Evidence, region: Region, ask: Ask, rule: str) -> RegionReview:
    if "parts" in region.details:
        return RegionReview(region, "not_reviewed", reason="too many changes to show one by one.")
    facts = await asyncio.to_thread(evidence.facts, region)
    views = await asyncio.to_thread(evidence.close_ups, region)
    description = ""
    try:
        labels = tuple(f"{name}:" for name in views)
        question = Question(
            _DESCRIBE.format(facts=facts, legend=LEGEND), tuple(views.values()), labels=labels
        )
        description = await _words(ask, question)
        _require_belief(description)
        if refuses(description):
            raise _NoAnswer("unreadable", "the model did not describe the change")
        prompt = _DECIDE.format(rule=rule, facts=facts, description=quoted("description", description))
        decision = await _words(ask, Question(prompt))
        if (acceptable := _read_decision(decision)) is None:
            raise _NoAnswer("unreadable", f"no clear decision in: {decision}")
        if acceptable:
            _require_belief(decision)
    except _NoAnswer as failure:
        return RegionReview(region, failure.outcome, description, failure.reason)
    reason = _DECISION_LINE.sub("", decision).strip()
    return RegionReview(region, "acceptable" if acceptable else "unacceptable", description, reason)


async def _words(ask: Ask, question: Question) -> str:
    try:
        reply = await ask(question)
    except CallFailed as failure:
        raise _NoAnswer("failed", str(failure)) from failure
    if reply.finish_reason == "length":
        raise _NoAnswer("unreadable", "the reply was cut off. Raise --max-tokens.")
    if reply.finish_reason == "refusal" or not (words := strip_thinking(reply.text)):
        raise _NoAnswer("unreadable", "the model declined, or said nothing")
    return words


def _require_belief(words: str) -> None:
    if denies_change(words):
        raise _NoAnswer("denied", "the model denied a change that was measured")


def _read_decision(words: str) -> bool | None:
    """Every decision that the reply gives must be the same one."""
    fields = [value.get("acceptable") for value in json_values(words) if isinstance(value, dict)]
    said = [line.partition(":")[2] for line in _DECISION_LINE.findall(words)]
    if not said and not fields:
        said = [parse_reply("text", words) or words.rpartition("\n")[2]]
    decisions = {_DECISIONS.get(" ".join(re.findall(r"[\w?<]+", each.lower()))) for each in said}
    decisions |= {field if isinstance(field, bool) else None for field in fields}
    return decisions.pop() if len(decisions) == 1 else None
