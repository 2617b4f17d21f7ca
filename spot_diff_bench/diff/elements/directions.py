"""Which way a style went: `rounder`, `bolder` or `darker`, and only where its values prove it."""

import re
from collections.abc import Sequence

from spot_diff_bench.diff.elements.edits import Change, Edit
from spot_diff_bench.diff.elements.tree import Node, lengths
from spot_diff_bench.diff.elements.wording import four_sides, in_hex

_NUMBER = r"(\d{1,9}(?:\.\d+)?)"
_SHADOW = re.compile(r"#([0-9a-f]{6})([0-9a-f]{2})?((?: \S+px){4})( inset)?")


def directions(changes: Sequence[Change], edit: Edit) -> dict[str, bool]:
    found: dict[str, bool | None] = {}
    for name, before, after in changes:
        if name == "font-family":
            found["font"] = True
        elif name == "font-weight":
            weights = ([float(each) for each in re.findall(_NUMBER, value)] for value in (before, after))
            found["bolder"] = _grew(*weights)
        elif name == "border-radius":
            found["rounder"] = _grew(_radii(before, edit.was), _radii(after, edit.now))
        elif name == "box-shadow":
            found["darker"] = _deepened(before, after)
    return {name: way for name, way in found.items() if way is not None}


def _grew(old: Sequence[float], new: Sequence[float]) -> bool | None:
    """None unless all that differ went the same way."""
    ways = {now > was for was, now in zip(old, new, strict=False) if now != was}
    return ways.pop() if len(ways) == 1 and len(old) == len(new) else None


def _radii(value: str, node: Node) -> list[float]:
    """Of each corner, across and down. A length beyond half of the shorter side rounds it no further."""
    if not re.fullmatch(rf"({_NUMBER}(px|%) ?)+", value):
        return []
    return [
        float(part[:-1]) * side / 100
        if "%" in part
        else min(lengths(part)[0] * node.scale, min(node.size) / 2)
        for part in four_sides(re.findall(r"[\d.]+(?:px|%)", value))
        for side in node.size
    ]


def _deepened(before: str, after: str) -> bool | None:
    """Whether dark shadows appeared, or only gained in opacity and reach."""
    layers = [[_SHADOW.fullmatch(each) for each in in_hex(value).split(", ")] for value in (before, after)]
    old, new = ([each for each in side if each and each[2] != "00"] for side in layers)
    unknown = any(
        None in side and value != "none" for side, value in zip(layers, (before, after), strict=True)
    )
    if unknown or any(max(bytes.fromhex(each[1])) > 127 for each in old + new):
        return None
    if bool(old) != bool(new):
        return bool(new)
    if [each.group(1, 4) for each in old] != [each.group(1, 4) for each in new]:
        return None
    return _grew(*([amount for each in side for amount in _strength(each)] for side in (old, new)))


def _strength(shadow: re.Match[str]) -> list[float]:
    """Its opacity, its offsets either way, its blur and its spread."""
    sizes = lengths(shadow[3])
    return [int(shadow[2] or "ff", 16), *map(abs, sizes[:2]), *sizes[2:]]
