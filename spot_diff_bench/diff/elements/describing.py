"""A group of edits as a region, with its kind, its property and its words."""

import math
import re
from collections.abc import Sequence
from typing import Any

from spot_diff_bench.diff.elements.directions import directions
from spot_diff_bench.diff.elements.edits import Change, Edit
from spot_diff_bench.diff.elements.wording import (
    by_side,
    changes_in_words,
    group_label,
    in_hex,
    label,
)
from spot_diff_bench.diff.geometry import area, intersection, union
from spot_diff_bench.diff.result import Kind, PixelBox, Property, Region, move_details, move_in_words

# By the start of a CSS property's name. Of several changes, the one that comes first here leads.
_PROPERTIES: dict[tuple[str, ...], Property | None] = {
    ("checked",): None,
    ("placeholder",): "text",
    ("font-size",): "font_size",
    ("font-family",): None,
    ("font-weight",): "font_weight",
    ("letter-spacing",): "letter_spacing",
    ("line-height",): "line_height",
    ("padding", "margin", "gap"): "spacing",
    ("top", "right", "bottom", "left", "transform", "translate"): "position",
    ("justify", "align", "text-align"): "justify",
    ("color", "background-color", "fill", "stroke"): "color",
    ("opacity",): "opacity",
    ("border-radius",): "rounded",
    ("border-spacing", "border-collapse"): None,
    ("border", "outline"): "border",
    ("box-shadow", "text-shadow"): "shadow",
    ("",): None,
}


def cause_region(
    group: Sequence[Edit], taken: Sequence[tuple[int, PixelBox | None]], frame: PixelBox
) -> Region:
    """`taken` has each edit's count of changed pixels, and the box around them."""
    count, edit = sum(each for each, _ in taken), group[0]
    places = [
        intersection(_place(each, around), frame) for each, (_, around) in zip(group, taken, strict=True)
    ]
    if edit.kind == "reordered":
        # The others only made way for the one that went furthest.
        edit = max(group, key=lambda each: math.hypot(*each.now.shift))
    alike = [each for each in group if edit.kind != "reordered" or each.now.shift == edit.now.shift]
    name = group_label([each.was for each in alike])
    changes = [] if edit.follows else sorted((by_side(each, edit) for each in edit.changes), key=_rank)
    kind, details = _kind(alike, changes)
    details |= {
        **directions(changes, edit),
        "element": name,
        "changes": [dict(zip(("name", "from", "to"), each, strict=True)) for each in changes],
    }
    if len(shown := [place for place in places if area(place)]) > 1 and edit.kind != "reordered":
        details["places"] = [list(place) for place in shown]
    elif kind not in ("moved", "disappeared") and (pushed := round(edit.now.shift[1])):
        details["shifted"] = pushed
    if len(alike) > 1 and not edit.follows and (worded := [each.was for each in alike if each.was.words]):
        name += f" (such as {label(worded[0])})"
    words = _words(edit, name, len(alike) > 1, changes, details)
    if others := len(group) - len(alike):
        words += f" ({others:,} more changed places too)"
    return Region(union(shown or places), kind, count, details, _property(changes), edit.follows, words)


def _place(edit: Edit, around: PixelBox | None) -> PixelBox:
    was, now = edit.was, edit.now
    if edit.kind == "reordered" or any(change.is_of_layout for change in edit.changes):
        return union((was.pixels(), now.pixels()))
    if around and edit.changes and not any(now.shift):
        return around
    texts = [child.pixels() for child in now.reworded]
    return union(texts) if texts and {each.name for each in edit.changes} == {"text"} else now.pixels()


def _kind(group: Sequence[Edit], changes: Sequence[Change]) -> tuple[Kind, dict[str, Any]]:
    edit, lead = group[0], changes[0] if changes else None
    if edit.kind in ("appeared", "disappeared"):
        return edit.kind, {}
    if lead and _property(changes) == "color":
        old, new = in_hex(lead.before), in_hex(lead.after)
        if re.fullmatch(r"(#[0-9a-f]{6,8}){2}", old + new):
            return "recoloured", {"from": old, "to": new}
    steps = {each.now.shift for each in group}
    sizes = {tuple(round(side) for node in (each.was, each.now) for side in node.size) for each in group}
    laid_out = edit.kind == "resized" or (lead and lead.name != "text" and lead.may_push)
    if laid_out and len(sizes) == 1 and (size := sizes.pop())[:2] != size[2:]:
        return "resized", {"from": list(size[:2]), "to": list(size[2:])}
    slid = edit.kind == "reordered" or (lead and lead.is_of_layout and not edit.now.is_resized)
    if slid and len(steps) == 1 and any(step := steps.pop()):
        return "moved", move_details(*step)
    return "content_changed", {}


def _rank(change: Change) -> int:
    """New text leads all else."""
    ranks = (rank for rank, starts in enumerate(_PROPERTIES) if change.name.startswith(starts))
    return -1 if change.name == "text" else next(ranks)


def _property(changes: Sequence[Change]) -> Property | None:
    if not changes:
        return None
    if changes[0].name == "background-image" and "gradient" in changes[0].before + changes[0].after:
        return "gradient"
    return "text" if changes[0].name == "text" else list(_PROPERTIES.values())[_rank(changes[0])]


def _words(edit: Edit, name: str, many: bool, changes: Sequence[Change], details: dict[str, Any]) -> str:
    match edit.kind:
        case "appeared":
            return f"{name} appeared"
        case "disappeared":
            return f"{name} {'are' if many else 'is'} {'hidden' if edit.now.twin else 'gone'}"
        case "reordered":
            moved = f", and {move_in_words(details['dx'], details['dy'])}" if "dx" in details else ""
            return f"{name} changed places{moved}"
        case "resized":
            return f"{name} is {edit.now.size[0]:g} px wide, and was {edit.was.size[0]:g}"
    if edit.follows:
        return f"{name} took the style of {'their new places' if many else 'its new place'}"
    if not many and [each.name for each in changes] == ["text"] and changes[0].after == edit.now.whole_text:
        return changes_in_words(changes)
    return f"{name}: {changes_in_words(changes)}"
