"""Grades for one reply, and the figures over many."""

from collections.abc import Mapping, Sequence
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.diffspot.locating import box_locates, quote_locates
from spot_diff_bench.tracks.diffspot.operators import FINE_LEVELS, FINE_TIERS, TIERS, right_names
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
