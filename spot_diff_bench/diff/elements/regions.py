"""From two trees to regions: the causes that show, what they pushed, and what the page does not explain."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from spot_diff_bench.diff.elements import layout, painting
from spot_diff_bench.diff.elements.describing import cause_region
from spot_diff_bench.diff.elements.edits import Edit, find_edits
from spot_diff_bench.diff.elements.leftovers import redrawn_pictures, unexplained
from spot_diff_bench.diff.elements.matching import match
from spot_diff_bench.diff.elements.shots import Shots
from spot_diff_bench.diff.elements.tree import Node
from spot_diff_bench.diff.geometry import area, intersection
from spot_diff_bench.diff.result import PixelBox, Region

_MOST_CAUSES = 200
"""With more, it is another page altogether."""


def page_regions(before: Node, after: Node, shots: Shots, by_pixels: Sequence[Region]) -> Sequence[Region]:
    """They count the same pixels as the regions `by_pixels`, which stand if the page explains nothing."""
    edits = find_edits(before, after, match(before, after))
    if before.scale != after.scale or len(_grouped(edits)) > _MOST_CAUSES:
        return by_pixels
    displaced = layout.displaced_nodes(after, shots)
    reach = _proved(edits, {node for _, now in displaced for node in (now, *now.ancestors())}, shots)
    if before.size[0] != after.size[0] and displaced and all(edit.now is not after for edit in reach):
        reach[Edit("resized", before, after)] = painting.scrollbars(after, shots)

    # A pixel goes to the most specific region that can have changed it.
    regions = list(redrawn_pictures(after, list(reach), shots))
    pushers = []
    for group in sorted(
        _grouped(reach), key=lambda group: sum(area(box) for each in group for box in reach[each])
    ):
        regions.append(cause_region(group, [shots.take(reach[edit]) for edit in group], shots.frame))
        pushers += regions[-1:] if group[0].pushes and not group[0].follows else []
    moves = list(layout.moves(displaced, list(reach), shots))
    regions = [region for region in regions if area(region.box) or region.changed_pixels] + moves
    if not regions:
        return by_pixels
    if shots.tolerance.ignore_shifts:
        return _recounted([region for region in regions if not region.consequence], by_pixels)

    width, height = shots.shared[2:]
    beyond, _ = shots.take([(width, 0, *shots.frame[2:]), (0, height, *shots.frame[2:])])
    regions += unexplained(shots, by_pixels)
    sizes = [
        replace(region, changed_pixels=beyond, consequence=bool(pushers or moves))
        for region in by_pixels
        if region.kind == "image_size"
    ]
    return _in_order(regions, pushers) + sizes


def _proved(edits: list[Edit], around_moves: set[Node], shots: Shots) -> dict[Edit, list[PixelBox]]:
    """The edits that show, each with only those of its changes that do, and the places where it can."""
    reach: dict[Edit, list[PixelBox]] = {}
    smaller: list[PixelBox] = []
    for edit in sorted(edits, key=lambda edit: (edit.kind == "changed", math.prod(edit.now.size))):
        moved_ink = not around_moves.isdisjoint(layout.stirred(edit))
        edit.changes = [
            change
            for change in edit.changes
            if (change.is_of_layout and moved_ink and layout.took_effect(edit.now, change))
            or (not change.is_of_layout and painting.shows(edit, change, smaller, shots))
        ]
        places = _reach(edit, shots)
        if edit.changes or (edit.kind != "changed" and shots.touched(places)):
            reach[edit] = places
            smaller += places
    return {edit: reach[edit] for edit in edits if edit in reach}


def _reach(edit: Edit, shots: Shots) -> list[PixelBox]:
    sides = dict.fromkeys((edit.was, edit.now))
    if edit.kind != "changed" or edit.carries_its_content:
        # A text that was split or joined to make room for it is a part of it.
        beside = (each for node in sides for each in (node.parent or node).children if edit.was is edit.now)
        joined = [each for each in beside if each.is_text and not each.twin]
        return [box for node in (*sides, *joined) for box in painting.all_ink(node)]
    boxes = [
        box for change in edit.changes for node in sides for box in painting.footprint(node, change, shots)
    ]
    # Its own text, which a padding moves, is a part of it.
    for node in (edit.now, *(child for child in edit.now.children if child.is_text)) if edit.pushes else ():
        if node.twin and node.twin.lines != node.lines:
            boxes += painting.growth(node.twin, node)
    return boxes


def _grouped(edits: Collection[Edit]) -> list[list[Edit]]:
    """One change in many elements is one cause, as is a column or a run of siblings that came or went."""
    groups: dict[Hashable, list[Edit]] = defaultdict(list)
    repeats = Counter((edit.kind, edit.now.shape, edit.now.words) for edit in edits)
    for edit in edits:
        node = edit.now
        key: Hashable = node.parent
        if edit.kind == "changed":
            key = edit.follows or frozenset(edit.changes)
        elif node.tag in ("td", "th"):
            key = next((each for each in node.ancestors() if each.tag == "table"), key)
        elif edit.kind != "reordered" and repeats[edit.kind, node.shape, node.words] > 1:
            key = node.shape, node.words, node.twin is None
        elif edit.kind != "reordered" and node.parent:
            stayed = (each for each in node.parent.children[node.index :] if each.twin and each.twin.shows)
            key = node.parent, next(stayed, None), node.twin is None
        groups[edit.kind, key].append(edit)
    return list(groups.values())


def _in_order(regions: Sequence[Region], pushers: Sequence[Region]) -> list[Region]:
    """The leading cause is one that can push, or else the largest. A lone one says what it pushed."""
    causes, effects = ([region for region in regions if region.consequence is flag] for flag in (False, True))
    causes = causes or [replace(effects.pop(0), consequence=False)]
    lead = max(causes, key=lambda region: (region in pushers, region.changed_pixels))
    rest = sorted(
        (each for each in causes if each is not lead), key=lambda region: (region.box[1], region.box[0])
    )
    pushed = [region for region in effects if region.kind == "moved"]
    counts = [region.changed_pixels for region in pushed]
    if list(pushers) == [lead] and counts and counts[0] > sum(counts[1:]):
        lead = replace(lead, wording=f"{lead.wording}; {pushed[0].wording}")
    return [lead, *rest, *effects]


def _recounted(causes: Sequence[Region], by_pixels: Sequence[Region]) -> list[Region]:
    """With shifts overlooked, only the pixels' own regions count. Each takes the name of a cause there."""
    counts: dict[int, int] = defaultdict(int)
    unnamed = []
    for region in by_pixels:
        shared = [area(intersection(cause.box, region.box)) * (cause.kind != "moved") for cause in causes]
        if region.kind == "image_size" or 2 * max(shared, default=0) < area(region.box):
            unnamed.append(region)
        else:
            counts[shared.index(max(shared))] += region.changed_pixels
    return [*(replace(causes[index], changed_pixels=count) for index, count in counts.items()), *unnamed]
