"""What a generation reports: the browser, and how many edits were rejected."""

from collections import Counter
from collections.abc import Sequence

from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.diffspot.operators import OPERATORS


def generation_notes(cases: Sequence[Case]) -> list[str]:
    versions = sorted({case.attributes["chromium"] for case in cases if "chromium" in case.attributes})
    notes = [f"Rendered by Chromium {' and '.join(versions)}."] if versions else []
    changed = [case for case in cases if "rejected" in case.attributes]
    if changed:
        notes.append("Edits that the grounding check rejected:")
    for operator in OPERATORS:
        if accepted := [case for case in changed if case.truth["operator"] == operator]:
            notes.append(_rejections(operator, accepted))
    missing = Counter(
        case.attributes["stands_in_for"] for case in changed if "stands_in_for" in case.attributes
    )
    if missing:
        counts = ", ".join(f"{operator} ({count})" for operator, count in sorted(missing.items()))
        notes.append(f"Your pages offered no target for some cases, which got another operator: {counts}.")
    return notes


def _rejections(operator: str, accepted: Sequence[Case]) -> str:
    reasons = sum((Counter(case.attributes["rejected"]) for case in accepted), Counter[str]())
    tried = reasons.total() + len(accepted)
    line = f"  {operator:<14} {reasons.total() / tried:4.0%} of {tried}"
    why = ", ".join(f"{reason.replace('_', ' ')} {count}" for reason, count in reasons.most_common())
    return f"{line} ({why})" if why else line
