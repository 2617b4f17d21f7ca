"""How many tokens a question takes, before any provider has counted them."""

import re
from collections.abc import Iterable
from math import ceil, inf
from typing import NamedTuple, TypeAlias

from spot_diff_bench.core.case import Size

BYTES_A_TOKEN = 4
_FRAMING = 50
"""The most for a chat template, and for the marks around an image."""
_LEAST_SHARE = 0.9
"""Providers round an image's sides in their own ways, which can save a row and a column of patches."""


class Tokens(NamedTuple):
    least: int
    likely: int
    most: int
    """Money is reserved for this many, so no provider may count more."""


class _Patches(NamedTuple):
    """The image is shrunk to fit both limits, and each square patch of it is billed."""

    longest_side: float = inf
    most: float = inf
    tokens_each: float = 1.2
    side: int = 32

    def tokens(self, size: Size) -> Tokens:
        scale = min(1, self.longest_side / max(size))
        tokens = ceil(min(_squares(size, self.side, scale), self.most) * self.tokens_each)
        return Tokens(int(tokens * _LEAST_SHARE), tokens, tokens + _FRAMING)


class _Tiles(NamedTuple):
    """The image is shrunk to 2,048 px and to 768 px on its short side, and cut into tiles of 512 px."""

    base: int
    tile: int

    def tokens(self, size: Size) -> Tokens:
        scale = min(1, 2048 / max(size), 768 / min(size))
        tokens = self.base + self.tile * _squares(size, 512, scale)
        return Tokens(tokens, tokens, tokens + _FRAMING)


_Rules: TypeAlias = dict[str, _Patches | _Tiles]
"""By the name of the detail."""


def _details(low: _Patches, high: _Patches, original: _Patches, auto: str) -> _Rules:
    rules: _Rules = {"low": low, "high": high, "original": original}
    return rules | {"auto": rules[auto]}


def _tiled(base: int, tile: int) -> _Rules:
    return {"low": _Tiles(base, 0), "auto": _Tiles(base, tile)}


_LOW, _HIGH, _ORIGINAL = _Patches(512), _Patches(2048, 2500), _Patches(6000, 10_000)
_WHOLE = _Patches(most=30_000)
_OPENAI: dict[str, _Rules] = {
    r"gpt-6": _details(_LOW, _Patches(most=2500), _WHOLE, auto="original"),
    r"gpt-5[.-]6": _details(_LOW, _HIGH, _WHOLE, auto="original"),
    r"gpt-5[.-]5": _details(_LOW, _HIGH, _ORIGINAL, auto="original"),
    r"gpt-5[.-]4": _details(_Patches(2048, 6144), _HIGH, _ORIGINAL, auto="high"),
    r"gpt-5[.-]2(?!\d)": {"auto": _Patches(2048, 6144)},
    r"gpt-4\.1-mini": {"auto": _Patches(2048, 6144, 1.62)},
    r"gpt-5\.1(?!.*mini)": _tiled(70, 140),
    r"gpt-4o-mini": _tiled(2833, 5667),
    r"gpt-4o|gpt-4\.1(?!-nano)": _tiled(85, 170),
}
"""The first pattern that is found in a model's name counts."""

_CLAUDE, _EARLIER_CLAUDE = _Patches(2576, 4784, 1, 28), _Patches(1568, 1568, 1, 28)
_BEFORE_CLAUDE_4_7 = re.compile(r"claude-(3|\w+-4([-.][0-6]\b|[-@]\d{8}|$))")
_GEMINI = Tokens(258, 1120, 2240 + _FRAMING)
"""A fixed budget for each image: that of version 2, the default of version 3, and the largest."""


def input_tokens(text: str, sizes: Iterable[Size], model: str, detail: str | None = None) -> Tokens:
    length = len(text.encode("utf-8", "replace"))
    words = Tokens(length // (BYTES_A_TOKEN + 1), ceil(length / BYTES_A_TOKEN), length + _FRAMING)
    parts = [words, *(_image_tokens(size, model.lower(), detail or "auto") for size in sizes)]
    return Tokens(*map(sum, zip(*parts, strict=True)))


def _image_tokens(size: Size, model: str, detail: str) -> Tokens:
    if rules := next((rules for name, rules in _OPENAI.items() if re.search(name, model)), None):
        asked = rules.get(detail, rules["auto"]).tokens(size)
        # A gateway may drop the detail on its way.
        return asked._replace(most=max(asked.most, rules["auto"].tokens(size).most))
    if "claude" in model:
        return (_EARLIER_CLAUDE if _BEFORE_CLAUDE_4_7.search(model) else _CLAUDE).tokens(size)
    if "gemini" in model:
        return _GEMINI
    # The dearest rules in use: Pixtral's patches of 16 px, and Together's up to four tiles of 560 px.
    most = max(_squares(size, 16) + ceil(size[1] / 16), 1601 * min(4, _squares(size, 560)), _GEMINI.most)
    likely = _squares(size, 28, min(1, 512 / max(size)) if detail == "low" else 1)
    return Tokens(min(likely // 2, 85 if detail == "low" else 256), likely, most + _FRAMING)


def _squares(size: Size, side: int, scale: float = 1) -> int:
    return ceil(round(size[0] * scale) / side) * ceil(round(size[1] * scale) / side) or 1
