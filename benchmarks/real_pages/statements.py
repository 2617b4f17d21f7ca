"""Hold each statement of a region against the browser's truth. Whether it is useful is not asked here."""

from collections.abc import Iterator

import numpy as np

from real_pages import measures, styles
from real_pages.truth import REACH, Box, Truth, near
from spot_diff_bench.diff import Region

OVERLAYS = {"backdrop", "darker_overlay"}
# The edits of which each property is true, where only those can be.
EDITS_OF = {
    "text": {"text", "longer_text"},
    "gradient": set(),
    **{name: {name} for name in ("line_height", "font_size", "font_weight", "letter_spacing")},
    **{name: {name} for name in ("rounded", "shadow", "border")},
}
# The edits that paint or clear something, though no element comes or goes.
PAINTING = {
    "appeared": {"fill", "border", "shadow", "scrollbar"},
    "disappeared": {"shadow", "modal", "scrollbar"},
}
DIRECTIONS = {"rounder": "border-radius", "darker": "box-shadow", "bolder": "font-weight"}
AMOUNTS = {"pushed": 1, "row": 1, "pushed_sideways": 0, "column": 0}
"""Each has its axis."""


def untrue(truth: Truth, region: Region) -> list[str]:
    """The parts of what the region says that the browser contradicts."""
    checks = [*_of_the_whole(truth, region)]
    for place in region.places:
        checks += _of_a_place(truth, region, place)
    return list(dict.fromkeys(part for part, is_true in checks if not is_true))


def _of_the_whole(truth: Truth, region: Region) -> Iterator[tuple[str, bool]]:
    facts, sign = region.details, -1 if region.kind == "disappeared" else 1
    for name, axis in AMOUNTS.items():
        if name in facts and name.startswith("pushed"):
            yield name, measures.pushed(truth, region.box, axis, facts[name])
        elif name in facts:
            yield (
                name,
                any(measures.took_up(truth, place, axis, sign * facts[name]) for place in region.places),
            )
    if "element" in facts:
        yield "element", any(styles.is_called(truth, place, facts["element"]) for place in region.places)
    for name in ("font", "turned"):
        yield name, name not in facts
    match region.kind:
        case "image_size":
            sizes = [list(image.shape[1::-1]) for image in truth.images]
            yield "sizes", [list(facts["from"]), list(facts["to"])] == sizes
        case "brightness" | "tint":
            yield region.kind, _is_dimmed(truth, region)
        case "noise" | "blur":
            yield region.kind, False


def _of_a_place(truth: Truth, region: Region, place: Box) -> Iterator[tuple[str, bool]]:
    facts = region.details
    edits = {edit.edit for edit in truth.edits if truth.is_at(edit, place)}
    for change in facts.get("changes", ()):
        yield change["name"], styles.changed(truth, place, change)
    for name, style in DIRECTIONS.items():
        if name in facts:
            yield name, facts[name] in styles.grew(truth, place, style)
    if region.property in EDITS_OF:
        yield region.property, bool(edits & EDITS_OF[region.property])
    if "dx" in facts or "dy" in facts:
        yield "move", measures.moved(truth, place, facts.get("dx", 0), facts.get("dy", 0))
    if region.kind == "recoloured" or region.property in ("color", "opacity"):
        yield "recoloured", bool(styles.repainted(truth, place) or edits & {"border", "backdrop"})
    match region.kind:
        case "recoloured" if "from" in facts:
            yield "colours", styles.had_colours(truth, place, facts["from"], facts["to"])
        case "appeared" | "disappeared":
            yield region.kind, _was_painted(truth, region, place) or _came_or_went(truth, region, place)
        case "resized" if "from" in facts:
            yield "sizes", _has_sizes(truth, region, place)
        case "resized" if "changes" not in facts:
            resized = np.abs(truth.shift[:, 2:] - truth.shift[:, :2]).max(axis=1) > 0
            yield "resized", bool((resized & truth.things_at(place)).any())


def _was_painted(truth: Truth, region: Region, place: Box) -> bool:
    boxes = [box for edit in truth.edits if edit.edit in PAINTING[region.kind] for box in edit.boxes]
    return all(
        near(boxes, (*corner, *corner), REACH * truth.scale).any() for corner in (place[:2], place[2:])
    )


def _came_or_went(truth: Truth, region: Region, place: Box) -> bool:
    """A thing that only moved is neither new nor gone, unless it crossed an edge that both images share."""
    here, there = (truth.now, truth.was) if region.kind == "appeared" else (truth.was, truth.now)
    height, width, _ = np.maximum(*(image.shape for image in truth.images))
    alone = ~near(there, (0, 0, width, height), -1)
    # Of a word that was replaced, only the part by which it is the longer counts.
    surplus = (here[:, 2] - here[:, 0]) - (there[:, 2] - there[:, 0])
    alone |= truth.is_reworded & (place[2] - place[0] <= surplus + 4 * truth.scale)
    moved = ~alone & truth.shift.any(axis=1)
    # The place of what went may be given in the image after.
    for each in (place, np.subtract(place, (0, region.details.get("shifted", 0)) * 2)):
        words = measures.words_in(truth, here, each)
        if near(here[alone], each, 2 * truth.scale).any() and (words & moved).sum() <= (words & alone).sum():
            return True
    return False


def _has_sizes(truth: Truth, region: Region, place: Box) -> bool:
    old, new = region.details["from"], region.details["to"]
    if "changes" in region.details:
        return measures.resized(truth, place, old, new)
    growth = np.subtract(new, old)
    if region.property in ("line_height", "letter_spacing", "font_size"):
        # These say which way the text went. Only the last gives sizes in words.
        if (growth.sum() > 0) not in styles.grew(truth, place, region.property.replace("_", "-")):
            return False
        if region.property != "font_size":
            return True
    if region.property in ("spacing", "justify"):
        return (
            measures.is_empty(truth, place)
            and growth.any()
            and all(measures.opened(truth, place, axis, by) for axis, by in enumerate(growth) if by)
        )
    return measures.resized(truth, place, old, new)


def _is_dimmed(truth: Truth, region: Region) -> bool:
    if not any(edit.edit in OVERLAYS for edit in truth.edits):
        return False
    before, after = truth.images
    change, outside = after - before, np.ones(before.shape[:2], np.bool_)
    for x1, y1, x2, y2 in (edit.after[0] for edit in truth.edits if edit.edit == "modal"):
        outside[round(y1) : round(y2), round(x1) : round(x2)] = False
    # The mean may be taken with a dialog or without it, and brightness may weigh the channels in any way.
    means = np.array([change.mean(axis=(0, 1)), change[outside].mean(axis=0)])
    if region.kind == "brightness":
        return bool(means.min() - 1 <= region.details["change"] <= means.max() + 1)
    stated = [region.details[name] for name in ("red", "green", "blue")]
    return bool(((means.min(axis=0) - 1 <= stated) & (stated <= means.max(axis=0) + 1)).all())
