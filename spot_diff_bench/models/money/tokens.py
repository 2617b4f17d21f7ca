"""How many tokens a question takes, before any provider has counted them."""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

from spot_diff_bench.core.case import Size

PATCH = 28
"""Claude and Qwen2-VL spend a token on each square of this side. Others come within a factor of about two."""
BYTES_A_TOKEN = 4
_FRAMING = 50
"""The most for a chat template, and for the marks around an image."""
_LOW_DETAIL_SIDE = 512
_LOW_DETAIL_TOKENS = 85
_GEMINI_2_TOKENS, _GEMINI_3_TOKENS = 258, 1120
_CLAUDE_LIMIT = 1568
"""Before version 4.7, larger images are shrunk to this many tokens."""


class Tokens(NamedTuple):
    least: int
    likely: int
    most: int


def input_tokens(text: str, sizes: Iterable[Size], model: str, detail: str | None = None) -> Tokens:
    length = len(text.encode("utf-8", "replace"))
    words = Tokens(length // (BYTES_A_TOKEN + 1), ceil(length / BYTES_A_TOKEN), length + _FRAMING)
    parts = [words, *(_image_tokens(size, model.lower(), detail) for size in sizes)]
    return Tokens(*map(sum, zip(*parts, strict=True)))


def _image_tokens(size: Size, model: str, detail: str | None) -> Tokens:
    if "gpt-4o-mini" in model:
        # Its images cost as many dollars as gpt-4o's and more, at a far lower price for each token.
        scale = min(1, 2048 / max(size), 768 / min(size))
        tokens = 2833 + (0 if detail == "low" else 5667 * _squares(size, 512, scale))
        return Tokens(tokens, tokens, tokens + _FRAMING)
    if detail == "low":
        patches = _squares(size, PATCH, min(1, _LOW_DETAIL_SIDE / max(size)))
        return Tokens(min(patches, _LOW_DETAIL_TOKENS), patches, max(2 * patches, _LOW_DETAIL_TOKENS))
    patches = _squares(size, PATCH)
    if "claude" in model:
        return Tokens(min(patches, _CLAUDE_LIMIT), patches, patches + _FRAMING)
    least = min(patches, _GEMINI_2_TOKENS) if "gemini" in model else patches // 2
    return Tokens(least, patches, max(2 * patches, _GEMINI_3_TOKENS) + _FRAMING)


def _squares(size: Size, side: int, scale: float = 1) -> int:
    return ceil(size[0] * scale / side) * ceil(size[1] * scale / side)
