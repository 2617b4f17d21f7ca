"""Whether a box or a quotation points at the element that changed."""

import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from spot_diff_bench.core.case import Box, Size
from spot_diff_bench.tracks.kit.boxes import area, holds_centre, iou, overlap

MARGIN = 8
"""Pixels around an element that still count as on it."""
LEAST_ON_TARGET = 0.25
LARGE_BOX = 1 / 3
"""A box over this share of the page would hit a large element by luck, so it must fit closely."""
CLOSE_FIT = 0.8
LEAST_LIKENESS = 0.75
LEAST_FRAGMENT_BYTES = 4
"""In UTF-8, so that it asks for four letters or two Chinese characters."""


def box_locates(box: Box, target: Box, size: Size) -> bool:
    if area(box) > LARGE_BOX * size[0] * size[1]:
        return iou(box, target) >= CLOSE_FIT
    on_target = overlap(box, _grown(target, MARGIN))
    return holds_centre(_grown(target, MARGIN / 2), box) and on_target >= LEAST_ON_TARGET * area(box)


def quote_locates(quote: str, texts: Sequence[str], elsewhere: Sequence[str]) -> bool:
    """Whether a quotation fits one of the element's `texts` (before, after) and no other line of the page."""
    said = bare(quote)
    wholes = {bare(text) for text in texts}
    if not said:
        return False
    lines = {bare(line) for text in texts for line in text.splitlines()}
    rivals = {bare(line) for line in elsewhere}
    if said in wholes or said in lines - rivals:
        return True
    if any(said in rival for rival in rivals):
        return False
    if len(said.encode()) >= LEAST_FRAGMENT_BYTES and any(said in whole for whole in wholes):
        return True
    likeness = _best_likeness(said, wholes | lines)
    return likeness >= LEAST_LIKENESS and likeness > _best_likeness(said, rivals)


def bare(text: str) -> str:
    """Letters and digits alone. The quotation only has to find the element; reading is another track."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _best_likeness(said: str, texts: Iterable[str]) -> float:
    # Texts twice as long as each other are unlike, so a huge quotation costs nothing.
    comparable = (text for text in texts if len(said) / 2 <= len(text) <= len(said) * 2)
    return max((SequenceMatcher(None, said, text, autojunk=False).ratio() for text in comparable), default=0)


def _grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
