"""Elements and their changes in words. Whatever comes from the page is quoted, short and on one line."""

import re
from collections.abc import Sequence

from spot_diff_bench.core.messages import counted, one_line, visible
from spot_diff_bench.diff.elements.edits import Change, Edit, changed_words
from spot_diff_bench.diff.elements.tree import Node

_NOUNS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("ul", "ol", "dl"), "list"),
    **dict.fromkeys(("td", "th"), "cell"),
    **dict.fromkeys(("input", "textarea"), "field"),
    **dict.fromkeys(("html", "body"), "page"),
    **{"a": "link", "p": "paragraph", "li": "item", "tr": "row", "img": "image", "#text": "text"},
}
_COLOUR = re.compile(r"rgba?\((\d{1,3}), (\d{1,3}), (\d{1,3})(?:, ([01]|0\.\d+))?\)")
_LOG_COMMAND = re.compile(r"(\[|##\w*)\[")
"""CI servers act on `[[ATTACHMENT|...]]` and `##[...]` wherever a log or a report has them."""
_SIDES = "top", "right", "bottom", "left"
_MOST_CHANGES = 4


def noun(node: Node) -> str:
    inner = [child for child in node.children if child.shows]
    if node.tag == "div" and not node.noun and not node.paints and len(inner) == 1 and not inner[0].is_text:
        return noun(inner[0])
    if node.style.get("position") == "fixed" and not (node.noun or inner or node.is_picture):
        return "overlay"
    tag = node.tag if len(node.tag) > 2 else f"<{node.tag}> element"
    return plain(node.noun or _NOUNS.get(node.tag, tag), 30)


def label(node: Node) -> str:
    """Such as `button "Pay now"`. One with no text goes by what it is in."""
    if noun(node) == "page":
        return "the page"
    if texts := [inner.text for inner in node.walk() if inner.text]:
        # A box with no name of its own would be taken for its first child.
        if noun(node) in ("div", "section", "main") and (parts := _parts(node)):
            return f"{noun(node)} around {group_label(parts)} ({quote(texts[0], 32)}, …)"
        # The first text of a box is its title, but that of a sentence is only its start.
        whole = node.whole_text if any(child.is_text for child in node.children) else texts[0]
        return f"{noun(node)} {quote(whole, 32)}"
    home = node.parent
    named = (
        home and home.words and noun(home) != "page" and (node.tag.startswith("::") or len(home.words) < 9)
    )
    return f"{noun(node)} in {label(home)}" if home and named else noun(node)


def _parts(node: Node) -> list[Node]:
    """The several elements that it holds, if it has no text beside them."""
    inner = [child for child in node.children if child.shows and not child.tag.startswith("::")]
    if any(child.is_text for child in inner):
        return []
    return _parts(inner[0]) if len(inner) == 1 else inner


def group_label(nodes: Sequence[Node]) -> str:
    if len(nodes) == 1:
        return label(nodes[0])
    nouns = {noun(node) for node in nodes}
    return counted(
        len(nodes), nouns.pop() if len(nouns) == 1 and not nodes[0].tag.startswith("::") else "element"
    )


def plain(text: str, limit: int) -> str:
    return _LOG_COMMAND.sub(r"\1\\x5b", one_line(text, limit))


def quote(text: str, limit: int) -> str:
    short = text if len(text) <= limit else f"{text[:limit].rstrip()}…"
    return '"' + _LOG_COMMAND.sub(r"\1\\x5b", visible(short.replace('"', '\\"'))) + '"'


def in_hex(value: str) -> str:
    def digits(colour: re.Match[str]) -> str:
        alpha = [round(255 * float(colour[4]))] if colour[4] else []
        return "#" + "".join(f"{level:02x}" for level in (*map(int, colour.groups()[:3]), *alpha))

    return _COLOUR.sub(digits, value)


def four_sides(parts: list[str]) -> list[str]:
    """A shorthand's values, clockwise."""
    return [*parts, parts[1]] if len(parts) == 3 else (parts * 4)[:4]


def by_side(change: Change, edit: Edit) -> Change:
    """A shorthand that changed on one side only goes by that side's name."""
    old, new = (re.findall(r"[^\s(]+(?:\([^()]*\))?", value) for value in change[1:])
    if change.name not in ("margin", "padding", "border-width", "border-color") or not (old and new):
        return change
    # A side with no border still has a colour, that of the text.
    of_text = edit.was.style.get("color"), edit.now.style.get("color")
    start, dash, end = change.name.partition("-")
    sides = [
        Change(f"{start}-{side}{dash}{end}", before, after)
        for side, before, after in zip(_SIDES, four_sides(old), four_sides(new), strict=True)
        if before != after and (before, after) != of_text
    ]
    return sides[0] if len(sides) == 1 else change


def changes_in_words(changes: Sequence[Change]) -> str:
    rest = [f"and {len(changes) - _MOST_CHANGES} more"] if len(changes) > _MOST_CHANGES else []
    return ", ".join([*map(_change_in_words, changes[:_MOST_CHANGES]), *rest])


def _change_in_words(change: Change) -> str:
    name, before, after = change
    if name == "checked":
        return f"{plain(before, 30)} → {plain(after, 30)}"
    if name == "placeholder":
        return f"placeholder {quote(before, 100)} → {quote(after, 100)}"
    if name != "text":
        values = (plain(in_hex(value), 60).replace("#00000000", "transparent") for value in (before, after))
        return f"{plain(name, 30)} {' → '.join(values)}"
    excerpts = []
    for whole, words in zip((before, after), changed_words(before, after, 3), strict=True):
        part = whole if words == whole.split() else " ".join(words)
        excerpts.append(
            quote("…" * (not whole.startswith(part)) + part + "…" * (not whole.endswith(part)), 100)
        )
    return " → ".join(excerpts)
