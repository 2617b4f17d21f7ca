"""Where a node, or a change to it, can show in the pixels, and whether it did."""

from collections.abc import Iterator, Sequence

from spot_diff_bench.diff.elements.edits import OF_EDGES, OF_TEXT, Change, Edit
from spot_diff_bench.diff.elements.shots import Shots, clear
from spot_diff_bench.diff.elements.tree import Node
from spot_diff_bench.diff.geometry import intersection
from spot_diff_bench.diff.result import PixelBox

_SCROLLBAR = 17
_SPILL = 3
"""How far, in CSS pixels, ink may reach beyond its box, as the tail of an italic letter does."""


def ink(node: Node) -> list[PixelBox]:
    """Where the node itself can paint: its box or its lines, and then any list marker."""
    shadow = node.length("box-shadow") or (node.parent or node).length("text-shadow")
    reach = node.length("outline") + node.length("outline-offset") + 2 * shadow + _SPILL
    boxes = [node.pixels(line, reach) for line in node.lines]
    if node.style.get("list-style-type", "none") != "none":
        x, y, em = node.box[0], node.box[1], node.scale * node.length("font-size")
        boxes.append(node.pixels((x - 3 * em, y, x, y + 2 * em)))
    return boxes


def all_ink(root: Node) -> list[PixelBox]:
    return [box for node in root.walk() if node.paints for box in ink(node)]


def growth(was: Node, now: Node) -> list[PixelBox]:
    """Where a node that moved or changed its size can differ, apart from what is in it."""
    # Text that cannot be read, as at the edge of the shot, may still show anywhere in its element.
    cut = any(node.seen and child.is_text and child.unseen for node in (was, now) for child in node.children)
    cut |= was.seen != now.seen and any(child.text for node in (was, now) for child in node.children)
    if not (was.paints or now.paints or cut):
        return []
    if cut or now.is_text or now.is_picture or now.style.get("background-image", "none") != "none":
        return ink(was) + ink(now)
    both = intersection(was.pixels(), now.pixels())
    return [
        box for node in (was, now) for box in (*_edges(node), *ink(node)[1:], *_ring(node.pixels(), both))
    ]


def _edges(node: Node) -> list[PixelBox]:
    """The strips that hold its border, its corners, its outline and its shadow."""
    deep = "%" in node.style.get("border-radius", "") or "inset" in node.style.get("box-shadow", "")
    inwards = min(node.size) if deep else node.length("border-width") + node.length("border-radius")
    return _ring(ink(node)[0], node.pixels(margin=-inwards - 2 * _SPILL))


def _ring(outer: PixelBox, inner: PixelBox) -> list[PixelBox]:
    (x1, y1, x2, y2), (left, top, right, bottom) = outer, inner
    strips = (x1, y1, x2, top), (x1, bottom, x2, y2), (x1, y1, left, y2), (right, y1, x2, y2)
    return [intersection(strip, outer) for strip in strips]


def footprint(node: Node, change: Change, shots: Shots) -> list[PixelBox]:
    """Where a change to this node can show, in its own image. What it pushes is not included."""
    name = change.name
    if name == "text":
        return [box for each in ([node] if "text" in node.extras else node.reworded) for box in all_ink(each)]
    if name in OF_TEXT:
        return list(_inherited_ink(node, name))
    if name.startswith((*OF_EDGES, "border-width")):
        return _edges(node)
    if name.startswith("background"):
        return [shots.frame if node.is_page else node.pixels(margin=1)]
    if name == "overflow":
        return scrollbars(node, shots)
    return [] if change.is_of_layout else all_ink(node)


def scrollbars(node: Node, shots: Shots) -> list[PixelBox]:
    x1, y1, x2, y2 = box = shots.frame if node.is_page else node.pixels()
    width = round(_SCROLLBAR * node.scale)
    return _ring(box, (x1, y1, x2 - width, y2 - width))


def _inherited_ink(node: Node, name: str) -> Iterator[PixelBox]:
    if node.text or node.tag == "svg" or node.is_field or node.style.get("content") == "text":
        yield from ink(node)
    elif node.style:
        yield from ink(node)[1:]
        if name == "color" and any(node.style.get(name, "") in node.style.get(edge, "") for edge in OF_EDGES):
            yield from _edges(node)
    for child in node.children:
        inherits = not child.style or name == "text-decoration-line"
        if child.twin and (inherits or child.style.get(name) != child.twin.style.get(name)):
            yield from _inherited_ink(child, name)


def shows(edit: Edit, change: Change, others: Sequence[PixelBox], shots: Shots) -> bool:
    """Whether a change of paint shows. `others` are the places of smaller edits, and prove nothing of it."""
    before, after = (footprint(node, change, shots) for node in (edit.was, edit.now))
    if not shots.touched([*before, *after]):
        return False
    if change.name == "text" or (change.may_push and edit.now.is_relaid):
        return True
    step = (0.0, 0.0) if after == [shots.frame] else edit.now.exact_shift
    places = after + (before if step == (0, 0) else [])
    but = () if change.name in OF_TEXT else others
    return any(clear(*shots.redrawn(box, step), but).any() for box in places)
