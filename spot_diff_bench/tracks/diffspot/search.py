"""Finding, on one open page, an edit that passes the grounding check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from PIL import Image

from spot_diff_bench.tracks.diffspot.amounts import shows_amount
from spot_diff_bench.tracks.diffspot.browser import VIEWPORT, Tab
from spot_diff_bench.tracks.diffspot.edits import Edit, propose_edits
from spot_diff_bench.tracks.diffspot.elements import LARGEST_TARGET, read_layout
from spot_diff_bench.tracks.diffspot.grounding import pixel_change, rejection
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS
from spot_diff_bench.tracks.kit.boxes import area

_BATCH = 8
_MOST_EDITS = 240
_MOST_SCREENSHOTS = 10
_OVERHANG = 3
"""Pixels that a letter or a smoothed edge may reach beyond its box."""


@dataclass(frozen=True)
class Found:
    edit: Edit
    before: Image.Image
    after: Image.Image
    box: list[int]
    changed_pixels: int
    new_text: str
    other_text: Sequence[str]


def find_change(tab: Tab, operator: str, tier: str, rng: Random, rejected: Counter[str]) -> Found | None:
    """The first edit that passes, with the page left as it was. `rejected` counts the others by reason.

    A screenshot costs as much as a hundred trials of layout, so in_page.js screens each edit first.
    """
    layout = read_layout(tab.call("measure"), VIEWPORT)
    proposals = islice(propose_edits(layout, operator, tier, rng), _MOST_EDITS)
    before, waiting, screenshots = None, list[Edit](), 0
    while screenshots < _MOST_SCREENSHOTS and (waiting := waiting or list(islice(proposals, _BATCH))):
        before = before or tab.screenshot()
        trial = tab.call("attempt", [edit.for_page() for edit in waiting])
        rejected.update(trial["rejected"])
        waiting = waiting[len(trial["rejected"]) :]
        if not (applied := trial["applied"]):
            continue
        edit = waiting.pop(0)
        after = tab.screenshot()
        screenshots += 1
        tab.call("undo")
        change = pixel_change(before, after)
        reason = rejection(change, operator, tier, applied["box"], applied["reach"] + _OVERHANG)
        if change and not reason and tier in FINE_TIERS:
            reason = None if shows_amount(edit, operator, tier, change, before, after) else "off_tier"
        if change and not reason:
            box = change.joined_with(applied["box"])
            box[2:] = map(min, box[2:], VIEWPORT)
            if area(box) <= LARGEST_TARGET * VIEWPORT[0] * VIEWPORT[1]:
                text = "\n".join(applied["lines"])
                return Found(edit, before, after, box, change.count, text, applied["other_lines"])
        rejected[reason or "too_large"] += 1
        # Its other edits would most likely fail in the same way.
        waiting = [other for other in waiting if other.element is not edit.element]
    return None
