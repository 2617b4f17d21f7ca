"""The edits of the fine tiers: those of `hard`, taken only part of the way."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spot_diff_bench.tracks.diffspot.edits.base import SOME_SHIFT, Edit
from spot_diff_bench.tracks.diffspot.operators import FINE_TIERS
from spot_diff_bench.tracks.diffspot.shades import Color, contrast, to_hex

_HEX = re.compile(r"#[0-9a-f]{6}")
_NUMBER = re.compile(r"-?[\d.]+")
_SLIGHT_SHIFT = (0.01, 10_000.0)
_GLYPH_GRID = 0.25
"""Chromium places a letter on quarters of a pixel across the page, and on whole pixels down it."""
_LEAST_RADIUS = 4
_LIGATURE = re.compile("f[bfhijklt]|tt")


def shrink(edits: Iterable[Edit], operator: str, tier: str) -> Iterator[Edit]:
    """Each `hard` edit that can be drawn at the tier's size, at that size."""
    for edit in edits:
        share = _share(edit, operator, tier)
        if not _can_shrink(edit, operator, share):
            continue
        smaller = replace(
            edit,
            new=_part_way(edit.old, edit.new, share),
            effect=re.sub(r"\d+ px", "slightly", edit.effect),
            shift=_SLIGHT_SHIFT if edit.shift == SOME_SHIFT else edit.shift,
        )
        if smaller.new != smaller.old:
            yield smaller


def numbers_in(css: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(css)]


def colors_in(css: str) -> list[Color]:
    return [list(bytes.fromhex(color[1:])) for color in _HEX.findall(css)]


def amount_of(edit: Edit) -> float:
    """By how much an edit of a length or a number raises it."""
    return sum(numbers_in(edit.new)) - sum(numbers_in(edit.old))


def is_vertical(move: Edit) -> bool:
    return move.property == "top" or any(numbers_in(move.new)[1:])


def _share(edit: Edit, operator: str, tier: str) -> float:
    if operator == "line_height":
        # Lines sit on whole pixels, so one pixel is the only even change below a step.
        return 1 / abs(amount_of(edit))
    # A move is far easier to see than a tone. Halved once more, the two fade from sight at the same tier.
    return 1 / FINE_TIERS[tier] / (2 if operator in ("position", "spacing") else 1)


def _can_shrink(edit: Edit, operator: str, share: float) -> bool:
    element = edit.element
    if operator == "position":
        least = 1 if is_vertical(edit) else _GLYPH_GRID if element.lines else 0
        return abs(amount_of(edit)) * share >= least
    if operator == "opacity":
        # A fill that fades by under a level stays as it is, and only the contents seem to fade.
        shown = element.ink if element.is_bare_text else element.surface
        return element.picture or contrast(shown, element.backdrop) * abs(amount_of(edit)) * share >= 1
    if operator == "gradient":
        return colors_in(edit.old) != colors_in(edit.new)
    if operator == "rounded":
        # A slight change to a corner that is nearly square, or to a circle, does not read as a radius.
        radii = numbers_in(f"{edit.old} {edit.new}")
        return min(radii) >= _LEAST_RADIUS and max(radii) < min(element.width, element.height) / 2
    # Any letter spacing splits ligatures, which is a larger change than the spacing itself.
    if operator == "letter_spacing" and _LIGATURE.search(element.text):
        return False
    if operator in ("font_weight", "font_size", "letter_spacing"):
        # Only on one bare line can the ink be measured.
        return element.is_bare_text and element.rows == 1
    return True


def _part_way(old: str, new: str, share: float) -> str:
    """A CSS value between two that differ only in their colours, or only in their numbers."""

    def between(start: float, end: float) -> float:
        return start + (end - start) * share

    if colors := colors_in(old):
        mixed = (list(map(between, *ends)) for ends in zip(colors, colors_in(new), strict=True))
        return _HEX.sub(lambda _: to_hex(next(mixed)), old)
    numbers = map(between, numbers_in(old), numbers_in(new))
    return _NUMBER.sub(lambda _: f"{next(numbers):g}", old)
