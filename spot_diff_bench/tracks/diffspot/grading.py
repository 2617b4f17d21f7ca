"""Whether a reply names and locates the change, and the figures over many replies."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from spot_diff_bench.core.case import Box, Case, Size
from spot_diff_bench.tracks.diffspot.operators import FINE_LEVELS, FINE_TIERS, TIERS, right_names
from spot_diff_bench.tracks.kit.boxes import area, holds_centre, iou, overlap
from spot_diff_bench.tracks.kit.tallies import mean_by, share
from spot_diff_bench.tracks.values import Grade, Outcome

CAPTIONS = {
    "easy": "Easy",
    "medium": "Medium",
    "hard": "Hard",
    **{tier: tier.capitalize() for tier in FINE_TIERS},
    "diff": "Diff",
    "no_diff": "No-Diff",
    "overall": "Overall",
    "located": "Located",
    "located_but_misnamed": "Located, but misnamed",
    "without_location": "Changed pairs with no recorded location",
    "by_operator": "By operator",
    "by_domain": "By domain",
}


def grade_structured(case: Case, answer: Mapping[str, Any]) -> Grade:
    if case.truth is None:
        return Grade(float(not answer["changed"]))
    if not answer["changed"]:
        return Grade(0.0)
    named = answer.get("property") in right_names(case.truth["operator"], case.level)
    if not _has_location(case):
        return Grade(float(named), {"named": named})
    located = _locates(case, answer)
    return Grade(float(named and located), {"named": named, "located": located})


def summarise(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    changed = [outcome for outcome in outcomes if outcome.case.truth is not None]
    # Listed only if they were asked, so that the stored scores of other splits stay the same.
    fine = FINE_TIERS if any(outcome.case.level in FINE_LEVELS for outcome in outcomes) else ()
    figures: dict[str, Any] = {
        **{tier: share(o.grade.score for o in changed if o.case.level == tier) for tier in (*TIERS, *fine)},
        "diff": share(o.grade.score for o in changed),
        "no_diff": share(o.grade.score for o in outcomes if o.case.truth is None),
        "overall": share(o.grade.score for o in outcomes),
    }
    # A judge's verdict does not tell the place from the name.
    if not any(o.grade.details.get("judged") for o in outcomes):
        locatable = [o.grade for o in changed if _has_location(o.case)]
        located = [grade for grade in locatable if grade.details.get("located")]
        figures["located"] = len(located) / len(locatable) if locatable else None
        misnamed = sum(not grade.details["named"] for grade in located)
        figures["located_but_misnamed"] = misnamed / len(locatable) if locatable else None
        if len(locatable) < len(changed):
            figures["without_location"] = len(changed) - len(locatable)
    figures["by_operator"] = mean_by(changed, lambda case: case.truth["operator"])
    figures["by_domain"] = mean_by(outcomes, lambda case: str(case.attributes.get("domain", "other")))
    return figures


def _has_location(case: Case) -> bool:
    return bool(case.truth.get("box") or case.truth.get("text"))


def _locates(case: Case, answer: Mapping[str, Any]) -> bool:
    truth = case.truth
    if answer.get("box") and truth.get("box") and box_locates(answer["box"], truth["box"], case.size):
        return True
    texts = [text for text in (truth.get("text"), truth.get("new_text")) if text]
    return quote_locates(answer.get("text") or "", texts, case.attributes.get("other_text", ()))


MARGIN = 8
"""Pixels around an element that still count as on it."""
LEAST_ON_TARGET = 0.25
LARGE_BOX = 1 / 3
"""A box over this share of the page would hit a large element by luck, so it must fit closely."""
CLOSE_FIT = 0.8
LEAST_LIKENESS = 0.75
LEAST_FRAGMENT_BYTES = 4
"""In UTF-8, so that it asks for four letters or two Chinese characters."""


def box_locates(box: Box, target: Box, size: Size) -> bool:
    if area(box) > LARGE_BOX * size[0] * size[1]:
        return iou(box, target) >= CLOSE_FIT
    on_target = overlap(box, _grown(target, MARGIN))
    return holds_centre(_grown(target, MARGIN / 2), box) and on_target >= LEAST_ON_TARGET * area(box)


def quote_locates(quote: str, texts: Sequence[str], elsewhere: Sequence[str]) -> bool:
    """Whether a quotation fits one of the element's `texts` (before, after) and no other line of the page."""
    said = bare(quote)
    wholes = {bare(text) for text in texts}
    if not said:
        return False
    lines = {bare(line) for text in texts for line in text.splitlines()}
    rivals = {bare(line) for line in elsewhere}
    if said in wholes or said in lines - rivals:
        return True
    if any(said in rival for rival in rivals):
        return False
    if len(said.encode()) >= LEAST_FRAGMENT_BYTES and any(said in whole for whole in wholes):
        return True
    likeness = _best_likeness(said, wholes | lines)
    return likeness >= LEAST_LIKENESS and likeness > _best_likeness(said, rivals)


def bare(text: str) -> str:
    """Letters and digits alone. The quotation only has to find the element; reading is another track."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _best_likeness(said: str, texts: Iterable[str]) -> float:
    # Texts twice as long as each other are unlike, so a huge quotation costs nothing.
    comparable = (text for text in texts if len(said) / 2 <= len(text) <= len(said) * 2)
    return max((SequenceMatcher(None, said, text, autojunk=False).ratio() for text in comparable), default=0)


def _grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
