"""What differs between two matched trees, less what only follows from another difference."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from spot_diff_bench.diff.elements.tree import LENGTH, Node, lengths

_LETTERING = {"font-family", "font-size", "font-weight", "font-style", "line-height", "letter-spacing"}
_LETTERING |= {"text-transform", "white-space"}
"""The inherited properties of text that can change the room that it takes."""
OF_TEXT = {*_LETTERING, "text", "color", "text-shadow", "text-decoration-line"}
_INHERITED = {*_LETTERING, "color", "text-shadow", "text-align", "list-style-type", "fill", "stroke"}
_INHERITED |= {"border-collapse", "border-spacing"}
OF_EDGES = "border-color", "border-style", "border-radius", "box-shadow", "outline"
_OF_FILL = "background", "opacity", "filter", "backdrop", "fill", "stroke", "object", "list", "z-", "content"
_OF_FIELDS = "checked", "placeholder"
_OFFSETS = "top", "right", "bottom", "left"
_OF_PLACE = {*_OFFSETS, "margin", "position", "float", "order", "transform", "vertical-align", "align-self"}
_DEFAULTS = {**dict.fromkeys((*_OFFSETS, "z-index"), "auto"), "backdrop-filter": "none"}
"""Of the properties that are recorded only for a positioned element."""
_UNREADABLE = "…"


class Change(NamedTuple):
    name: str
    before: str
    after: str

    @property
    def is_of_layout(self) -> bool:
        """Whether it can show only by moving or resizing something."""
        return self.name not in OF_TEXT and not self.name.startswith((*OF_EDGES, *_OF_FILL, *_OF_FIELDS))

    @property
    def is_of_place(self) -> bool:
        return self.name in _OF_PLACE

    @property
    def may_push(self) -> bool:
        return self.is_of_layout or self.name in (*_LETTERING, "text", "content")


@dataclass(eq=False)
class Edit:
    """One node's difference. A node that came or went is both `was` and `now`."""

    kind: Literal["changed", "reordered", "appeared", "disappeared", "resized"]
    was: Node
    now: Node
    changes: list[Change] = field(default_factory=list)
    follows: bool = False
    """Whether it is only the style that goes with a new place in a list, such as a row's stripe."""

    @property
    def pushes(self) -> bool:
        """Whether it can move other things. What is only hidden keeps its room."""
        if self.kind == "changed":
            return any(change.may_push for change in self.changes)
        return not (self.was is self.now and self.now.twin)

    @property
    def carries_its_content(self) -> bool:
        """Whether it moves the node whole."""
        placed = any(change.is_of_place for change in self.changes) and any(self.now.shift)
        return self.kind == "reordered" or (placed and not self.now.is_relaid)


def find_edits(before: Node, after: Node, reordered: set[Node]) -> list[Edit]:
    edits = [*_absent(before, "disappeared"), *_absent(after, "appeared")]
    shuffled = {edit.now.parent for edit in edits} | {node.parent for node in reordered}
    shuffled |= {node.twin for node in shuffled if node}
    quoted: set[Node] = set()
    for now in after.walk():
        if not (was := now.twin):
            continue
        if now in reordered and was.shows and now.shows:
            edits.append(Edit("reordered", was, now))
        if not (was.seen and now.seen) or now.is_text:
            continue
        changes = [change for change in _style_changes(was, now) if not _is_derived(change, was, now)]
        positional = [change for change in changes if _goes_with_its_place(change, now, shuffled)]
        texts = [] if now in quoted else list(_text_changes(was, now))
        if texts and _is_retold(was, now):
            quoted.update(now.walk())
        own = [
            *texts,
            *_differing(was.extras, now.extras),
            *(change for change in changes if change not in positional),
        ]
        edits += [Edit("changed", was, now, part, part is positional) for part in (own, positional) if part]
    return edits


def _absent(node: Node, kind: Literal["appeared", "disappeared"]) -> Iterator[Edit]:
    """The outermost nodes that show in this capture, and are missing or hidden in the other."""
    twin = node.twin
    if not node.shows or (twin and (node.unread or (twin.unread and not twin.hidden))):
        return
    if twin and twin.hidden and not twin.shows:
        yield Edit(kind, node, node)
    elif twin or any(inner.twin for inner in node.walk()):
        retold = twin and _is_retold(node, twin)
        # Taking a link out of a sentence joins the texts on its two sides, and neither of those went.
        joined = twin and _own_words(node) == _own_words(twin)
        for child in node.children:
            if child.twin or not ((retold and child.words) or (joined and child.is_text)):
                yield from _absent(child, kind)
    else:
        yield Edit(kind, node, node)


def _is_retold(was: Node, now: Node) -> bool:
    """Whether its text is split in another way, as when a word is made bold. Its parts cannot be compared."""
    old, new = (sum(child.is_text for child in node.children) for node in (was, now))
    split = old != new and min(old, new) > 0 and _own_words(was) != _own_words(now)
    return split or was.words == now.words


def _own_words(node: Node) -> str:
    return "".join("".join(child.words) for child in node.children if child.is_text)


def _text_changes(was: Node, now: Node) -> Iterator[Change]:
    texts = [(child.twin, child) for child in now.children if child.is_text and child.twin]
    if _own_words(was) == _own_words(now) and any(node.children for node in (*was.children, *now.children)):
        return
    for old, new in [(was, now)] if _is_retold(was, now) else texts:
        # Elements that only changed places are said to have done so.
        differs = old.words != new.words if old.is_text else sorted(old.words) != sorted(new.words)
        if differs and all(node.seen for root in (old, new) for node in root.walk()):
            before, after = old.whole_text, new.whole_text
            if not any(_UNREADABLE in words for words in changed_words(before, after, 1)):
                yield Change("text", before, after)


def changed_words(before: str, after: str, context: int) -> tuple[list[str], list[str]]:
    """From the first word that differs to the last, with a few on each side."""
    old, new = before.split(), after.split()
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[~n] != new[~n]), shortest - head)
    start, spare = max(0, head - context), max(0, tail - context)
    return old[start : len(old) - spare], new[start : len(new) - spare]


def _differing(old: dict[str, str], new: dict[str, str]) -> list[Change]:
    """A value that only one capture recorded is not known to differ."""
    return [Change(name, old[name], new[name]) for name in sorted(new.keys() & old) if old[name] != new[name]]


def _style_changes(was: Node, now: Node) -> list[Change]:
    if was.style == now.style:
        return []
    old, new = (
        node.style | {name: _DEFAULTS[name] for name in _DEFAULTS.keys() - node.style} for node in (was, now)
    )
    changes = _differing(old, new)
    # An offset says more than the `position` that it needs.
    offset = any(change.name in _OFFSETS for change in changes)
    quiet = offset and {old.get("position"), new.get("position")} == {"static", "relative"}
    return [change for change in changes if not (quiet and change.name == "position")]


def _is_derived(change: Change, was: Node, now: Node) -> bool:
    """Whether it is inherited, or follows from a colour, a font size or a container that changed."""
    name, before, after = change
    styled = [(node.twin, node) for node in now.ancestors() if node.style and node.twin and node.twin.style]
    if name in _INHERITED and styled:
        old, new = (node.style.get(name) for node in styled[0])
        if old != new and (new == after or name not in ("color", "font-size", "fill", "stroke")):
            return True
    # In a flex or grid container, a child becomes a block whose least size is `auto`.
    if name.startswith("min-") and {before, after} == {"auto", "0px"}:
        return True
    if name == "display" and styled and len({node.style.get(name) for node in styled[0]}) > 1:
        return True
    old_colour, new_colour = was.style.get("color"), now.style.get("color")
    if name != "color" and old_colour and new_colour and before.replace(old_colour, new_colour) == after:
        return True
    # An em is the element's own font size, or for that size its parent's. A rem is the root's.
    bases = [*([] if name == "font-size" else [(was, now)]), *styled[:1], *styled[-1:]]
    ratios = ((new.length("font-size") or 1) / (old.length("font-size") or 1) for old, new in bases)
    return any(_is_scaled(before, after, ratio) for ratio in ratios)


def _is_scaled(before: str, after: str, ratio: float) -> bool:
    return (
        ratio != 1
        and LENGTH.sub("", before) == LENGTH.sub("", after)
        and all(
            old == new or math.isclose(old * ratio, new, rel_tol=0.01, abs_tol=0.05)
            for old, new in zip(lengths(before), lengths(after), strict=False)
        )
    )


def _goes_with_its_place(change: Change, now: Node, shuffled: set[Node | None]) -> bool:
    """Whether a list gained, lost or moved an item, and what stood in this place had this value too."""
    path: list[int] = []
    for item in (now, *now.ancestors()):
        if item.twin and (parent := item.parent) in shuffled and parent and parent.twin:
            # Selectors such as :first-child and `h2 + p` space an item by its neighbours.
            beside = [each and (each.twin or each) for each in _neighbours(item)]
            spaces = item is now and change.name.startswith(("margin", "padding", "border"))
            if spaces and beside != _neighbours(item.twin):
                return True
            old, old_index = parent.twin.children, item.twin.index
            from_end = item.index + len(old) - len(parent.children)
            # Stripes repeat, so that a new last row takes after the one two above it.
            for index in {item.index if item.index < len(old) else item.index - 2, from_end} - {old_index}:
                nodes = old[index : index + 1] if index >= 0 else []
                for step in reversed(path):
                    nodes = nodes[0].children[step : step + 1] if nodes else []
                if nodes and nodes[0].style.get(change.name) == change.after:
                    return True
        path.append(item.index)
    return False


def _neighbours(node: Node) -> list[Node | None]:
    siblings = [None, *(node.parent.children if node.parent else [node]), None]
    return siblings[node.index : node.index + 3 : 2]
