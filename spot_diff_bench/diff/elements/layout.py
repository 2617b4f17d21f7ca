"""Whether an edit moved anything, what it can have moved, and what moved together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from spot_diff_bench.diff.elements.edits import Change, Edit
from spot_diff_bench.diff.elements.painting import growth
from spot_diff_bench.diff.elements.shots import Shots
from spot_diff_bench.diff.elements.tree import Node
from spot_diff_bench.diff.elements.wording import group_label
from spot_diff_bench.diff.geometry import area, intersection, union
from spot_diff_bench.diff.result import Region, move_details, move_in_words

_MOST_MOVES = 6


def displaced_nodes(after: Node, shots: Shots) -> list[tuple[Node, Node]]:
    """Before and after, each node with pixels of its own that can be seen to have moved or changed size."""
    return [
        (was, now)
        for now in after.walk()
        if (was := now.twin) and was.lines != now.lines and (not now.is_text or (was.seen and now.seen))
        if shots.touched(growth(was, now))
    ]


def took_effect(now: Node, change: Change) -> bool:
    """Whether the layout changed in the way that this property governs."""
    if change.name.endswith(("width", "height", "grow")) and change.name != "border-width":
        return now.is_resized
    return now.is_relaid or (change.is_of_place and _slid(now))


def _slid(now: Node) -> bool:
    """Whether it moved against what comes before or after it."""
    node = now
    while parent := node.parent:
        beside = [*parent.children[max(0, node.index - 1) : node.index + 2], parent]
        if parent.is_resized or any(each.twin and each.shift != now.shift for each in beside):
            return True
        # The margin of a first or a last child can pass through its parent.
        if 0 < node.index < len(parent.children) - 1:
            return False
        node = parent
    return now.shift != (0, 0)


def stirred(edit: Edit) -> Iterator[Node]:
    """The nodes after within which an edit can move things: up to the first that kept its box."""
    line = [edit.now, *edit.now.ancestors()] if edit.pushes else []
    # A margin and a float reach beyond their parents.
    passes_through = any(change.name == "margin" for change in edit.changes)
    passes_through |= any(node.style.get("float", "none") != "none" for node in line)
    for depth, node in enumerate([each.twin for each in line] if edit.kind == "disappeared" else line):
        if node and node.twin:
            yield node
            # A table's rows share their columns, as a line's parts share its width.
            shares = node.style.get("display", "inline").startswith(("table-", "inline"))
            if depth and node.box == node.twin.box and not (shares or passes_through):
                return


def moves(displaced: Sequence[tuple[Node, Node]], edits: Sequence[Edit], shots: Shots) -> Iterator[Region]:
    """A region for each set of things that moved together, and one for all that was laid out anew."""
    in_reach = {node for edit in edits for node in stirred(edit)}
    carried = {node for edit in edits if edit.carries_its_content for node in edit.now.walk()}
    together: dict[tuple[bool, tuple[float, float] | None], list[tuple[Node, Node]]] = defaultdict(list)
    for was, now in displaced:
        if now not in carried:
            follows = not in_reach.isdisjoint((now, *now.ancestors()))
            together[follows, now.shift if now.keeps_its_shape and any(now.shift) else None].append(
                (was, now)
            )
    steps = sorted((key for key in together if key[1]), key=lambda key: -len(together[key]))
    for key in steps[_MOST_MOVES:]:
        together[key[0], None] += together[key]

    for follows, step in (*steps[:_MOST_MOVES], (True, None), (False, None)):
        pairs = together[follows, step]
        count, box = shots.take(box for pair in pairs for box in growth(*pair))
        if not box:
            continue
        name = group_label(list(dict.fromkeys(_outermost(now) for _, now in pairs)))
        if step:
            places = (intersection(node.pixels(), shots.frame) for pair in pairs for node in pair)
            box = union([place for place in places if area(place)] or [box])
            details = {"element": name, **move_details(*step)}
            yield Region(box, "moved", count, details, None, follows, f"{name} {move_in_words(*step)}")
        else:
            words = f"the layout of {name} changed"
            yield Region(box, "content_changed", count, {"element": name}, None, follows, words)


def _outermost(node: Node) -> Node:
    """The largest thing that moved as one with it."""
    while (parent := node.parent) and parent.twin and parent.shift == node.shift and not parent.is_resized:
        if not node.keeps_its_shape or not any(node.shift):
            break
        node = parent
    return node
