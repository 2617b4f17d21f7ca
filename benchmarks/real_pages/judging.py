"""Hold each region of a difference against what the browser says the edit did."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from spot_diff_bench.diff import Region

Verdict = Literal["right", "vague", "false"]
Box = Sequence[float]

# The claim that names each edit. A claim is a region's property or, if it has none, its kind.
RIGHT = {
    "insert": {"appeared"},
    "banner": {"appeared"},
    "remove": {"disappeared"},
    "hide": {"disappeared"},
    "spacing": {"spacing"},
    "position": {"spacing", "position", "moved"},
    "longer_text": {"text", "appeared", "content_changed"},
    "text": {"text", "content_changed"},
    **{edit: {"color", "opacity"} for edit in ("color", "link_color", "opacity")},
    "fill": {"color", "opacity"},
    **{name: {name} for name in ("line_height", "font_size", "font_weight", "letter_spacing")},
    **{name: {name} for name in ("rounded", "shadow", "border")},
}
# Claims that are true of an edit, but do not name it.
ALSO_TRUE = {
    **{edit: {"recoloured"} for edit in ("color", "link_color", "opacity")},
    "fill": {"recoloured", "appeared"},
    "spacing": {"resized"},
    "line_height": {"resized", "spacing"},
    "font_size": {"resized"},
    "letter_spacing": {"resized", "spacing"},
    "border": {"appeared", "recoloured", "color"},
    "shadow": {"appeared", "disappeared"},
}
REACH = 32
"""How far outside its element an edit may show, as a shadow does."""


def judge(truth: Mapping[str, Any], regions: Sequence[Region]) -> Verdict:
    """Right: each edit is named by the largest cause at its place, and there is no cause elsewhere."""
    if not all(is_true(truth, region) for region in regions):
        return "false"
    causes = [region for region in regions if not region.consequence]
    for edit in truth["causes"]:
        here = [region for region in causes if _is_at(edit, region)]
        right = RIGHT[edit["edit"]]
        if edit["edit"] == "spacing" and all(region.kind != "image_size" for region in regions):
            # On a page that kept its height, moving what is below gives the same pixels.
            right = right | {"position"}
        if not here or claim(max(here, key=lambda region: region.changed_pixels)) not in right:
            return "vague"
    placed = all(any(_is_at(edit, region) for edit in truth["causes"]) for region in causes)
    return "right" if placed else "vague"


def claim(region: Region) -> str:
    return "font" if "font" in region.details else region.property or region.kind


def is_true(truth: Mapping[str, Any], region: Region) -> bool:
    if "pushed" in region.details and not _was_pushed(truth, region):
        return False
    if claim(region) in ("content_changed", "image_size"):
        return True
    if region.kind == "moved":
        dx, dy = region.details["dx"], region.details["dy"]
        return any(
            abs(now[0] - was[0] - dx) <= 1 and abs(now[1] - was[1] - dy) <= 1
            for was, now in truth["moves"]
            if _near(was, region.box, 2) or _near(now, region.box, 2)
        )
    if claim(region) == "resized" and any(_has_sizes(edit, region) for edit in truth["causes"]):
        return True
    return any(
        claim(region) in RIGHT[edit["edit"]] | ALSO_TRUE.get(edit["edit"], set())
        for edit in truth["causes"]
        if _is_at(edit, region)
    )


def _has_sizes(edit: Mapping[str, Any], region: Region) -> bool:
    """Whether the edited element had the sizes that are claimed, as a button has once its label is bold."""
    return _is_at(edit, region) and all(
        any(abs(x2 - x1 - size[0]) <= 2 and abs(y2 - y1 - size[1]) <= 2 for x1, y1, x2, y2 in boxes)
        for size, boxes in ((region.details["from"], edit["before"]), (region.details["to"], edit["after"]))
    )


def _was_pushed(truth: Mapping[str, Any], region: Region) -> bool:
    """Whether something below the region's top moved by as much as it says."""
    below = [now[1] - was[1] for was, now in truth["moves"] if max(was[3], now[3]) >= region.box[1]]
    return any(abs(dy - region.details["pushed"]) <= 1.5 for dy in below) or not below


def _is_at(edit: Mapping[str, Any], region: Region) -> bool:
    return all(
        any(_near(box, place, REACH) for box in (*edit["before"], *edit["after"])) for place in region.places
    )


def _near(a: Box, b: Box, reach: float) -> bool:
    return a[0] - reach <= b[2] and b[0] - reach <= a[2] and a[1] - reach <= b[3] and b[1] - reach <= a[3]
