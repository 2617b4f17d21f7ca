"""Finding, on one open page, an edit that passes the grounding check."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from PIL import Image

from spot_diff_bench.tracks.diffspot.browser import VIEWPORT, Tab
from spot_diff_bench.tracks.diffspot.edits import EDITS_BY_OPERATOR, Edit, EditRequest
from spot_diff_bench.tracks.diffspot.elements import LARGEST_TARGET, Element, Layout, read_layout
from spot_diff_bench.tracks.diffspot.fine import shows_amount, shrink
from spot_diff_bench.tracks.diffspot.grounding import pixel_change, rejection
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS
from spot_diff_bench.tracks.diffspot.shades import is_vivid
from spot_diff_bench.tracks.kit.boxes import area

_BATCH = 8
_MOST_EDITS = 240
_MOST_SCREENSHOTS = 10
_OVERHANG = 3
"""Pixels that a letter or a smoothed edge may reach beyond its box."""
_EDITS_PER_ELEMENT = 3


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


def propose_edits(page: Layout, operator: str, tier: str, rng: Random) -> Iterator[Edit]:
    """Edits in the order to try them: the elements by a weighted shuffle, and a few edits of each."""
    request = EditRequest("hard" if tier in FINE_TIERS else tier, rng, page.text)
    weighted = [(element, weight * _favour(element, operator)) for element, weight in page.targets]
    for element, _ in sorted(weighted, key=lambda target: rng.expovariate(target[1])):
        edits = list(EDITS_BY_OPERATOR[operator](element, request))
        if tier in FINE_TIERS:
            edits = list(shrink(edits, operator, tier))
        yield from rng.sample(edits, min(len(edits), _EDITS_PER_ELEMENT))


def _favour(element: Element, operator: str) -> int:
    """Most elements are plain words in black, white or grey, which would otherwise be nearly every target."""
    if operator == "text":
        return 4 if any(map(str.isdigit, element.text)) else 1
    if operator in ("justify", "spacing"):
        return 4 if element.parts > 1 or element.rows > 1 else 1
    if operator == "color":
        return 8 if is_vivid(element.fill) or is_vivid(element.ink) else 1
    return 2 if element.painted else 1
