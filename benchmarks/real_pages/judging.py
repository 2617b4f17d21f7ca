"""The verdict on a pair. False: the browser contradicts any statement, be it only of a consequence.

Right: the largest cause at each edit names it, and no cause lies elsewhere. Anything else is vague.
"""

from collections.abc import Sequence
from typing import Literal

from real_pages import styles
from real_pages.statements import untrue
from real_pages.truth import Edit, Truth
from spot_diff_bench.diff import Region

Verdict = Literal["right", "vague", "false"]

# The claims that name each edit. A claim is a region's property or, if it has none, its kind.
RIGHT = {
    **{edit: {"appeared"} for edit in ("insert", "banner", "striped_row", "add_column", "add_card", "modal")},
    **{edit: {"disappeared"} for edit in ("remove", "hide", "remove_column", "remove_card")},
    "spacing": {"spacing"},
    "position": {"spacing", "position", "moved"},
    "reorder": {"position", "moved"},
    **{edit: {"resized", "spacing"} for edit in ("column_width", "padding")},
    "longer_text": {"text", "appeared", "content_changed"},
    "text": {"text", "content_changed"},
    **{edit: {"color", "opacity"} for edit in ("color", "link_color", "opacity", "fill")},
    **{name: {name} for name in ("line_height", "font_size", "font_weight", "letter_spacing")},
    **{name: {name} for name in ("rounded", "shadow", "border")},
    "backdrop": {"brightness", "tint", "appeared"},
    "darker_overlay": {"brightness", "tint", "color", "opacity"},
    "scrollbar": {"appeared", "position", "moved"},
}


def judge(truth: Truth, regions: Sequence[Region], with_page: bool) -> tuple[Verdict, str]:
    """The verdict and its reason, in which regions have the numbers that `diff` prints."""
    faults = [
        f"{number} ({', '.join(parts)})"
        for number, region in enumerate(regions, 1)
        if (parts := untrue(truth, region))
    ]
    if faults:
        return "false", f"untrue: {', '.join(faults)}"
    causes = [region for region in regions if not region.consequence]
    kept_height = all(region.kind != "image_size" for region in regions)
    for edit in truth.edits:
        here = [region for region in causes if _is_at(truth, edit, region)]
        if not here:
            return "vague", f"no cause is at the {edit.edit}"
        largest = max(here, key=lambda region: region.changed_pixels)
        if not _names(edit, largest, with_page, kept_height):
            return "vague", f"{regions.index(largest) + 1} does not name the {edit.edit}"
    for region in causes:
        if not any(_is_at(truth, edit, region) for edit in truth.edits):
            return "vague", f"{regions.index(region) + 1} is a cause that lies at no edit"
    return "right", ""


def _is_at(truth: Truth, edit: Edit, region: Region) -> bool:
    if edit.edit == "scrollbar" and region.kind == "moved" and not region.details.get("dy"):
        return True
    if edit.edit == "modal" and region.kind in ("brightness", "tint"):
        return False
    return edit in truth.edits_at(region)


def _names(edit: Edit, region: Region, with_page: bool, kept_height: bool) -> bool:
    changes = region.details.get("changes", ())
    if with_page and edit.text:
        return any(
            change["name"] == "text" and _quotes(edit, change["from"], change["to"]) for change in changes
        )
    right = RIGHT[edit.edit]
    if changes:
        named = any(styles.related(change["name"], name) for change in changes for name in edit.properties)
        return named or region.kind in right & {"appeared", "disappeared", "moved"}
    if edit.edit == "spacing" and kept_height:
        # On a page that kept its height, moving what is below gives the same pixels.
        right = right | {"position", "moved"}
    return (region.property or region.kind) in right


def _quotes(edit: Edit, *stated: str) -> bool:
    """Whether both texts are given at the first word in which they differ. A long one may be cut short."""
    old, new = (text.split() for text in edit.text)
    start = next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), len(old))
    return all(
        styles.holds(text, " ".join(words[start : start + 1]))
        for text, words in zip(stated, (old, new), strict=True)
    )
