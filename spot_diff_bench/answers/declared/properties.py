"""The properties of a page element that can change, and the other names that models call them by."""

import re
from collections.abc import Sequence
from functools import lru_cache

_SYNONYMS = {
    "font_weight": "weight, text weight, bold, boldness, bolder, 字重, 粗细",
    "font_size": "text size, type size, 字号, 字体大小",
    "letter_spacing": "tracking, kerning, character spacing, char spacing, 字间距, 字距",
    "line_height": "leading, line spacing, 行高, 行距",
    "text": "content, text content, wording, copy, inner text, characters, 文本, 文字",
    "color": (
        "colour, text color, font color, background color, background, bg color, fill, fill color, "
        "foreground color, hue, 颜色"
    ),
    "opacity": "transparency, alpha, 透明度, 不透明度",
    "gradient": (
        "background gradient, linear gradient, radial gradient, background image, gradient color, "
        "color gradient, gradient direction, 渐变"
    ),
    "position": "offset, translate, translation, transform, top, left, location, moved, shift, 位置",
    "spacing": (
        "padding, margin, gap, row gap, column gap, padding top, padding left, padding right, "
        "padding bottom, margin top, margin left, margin right, margin bottom, 间距, 边距"
    ),
    "justify": "justify content, justification, alignment, align, text align, text alignment, 对齐",
    "border": (
        "border width, border color, border style, border thickness, border top, border left, border right, "
        "border bottom, outline, stroke, 边框"
    ),
    "rounded": (
        "border radius, corner radius, radius, rounded corners, rounding, corner rounding, "
        "roundness, corners, 圆角"
    ),
}
PROPERTIES = tuple(_SYNONYMS)


def properties_named(said: str, properties: Sequence[str]) -> set[str | None]:
    """The properties that a field names. Each guess that is none of them adds a None."""
    names = _by_spelling(tuple(properties))
    # A remark in brackets or after a colon gives the values: "font-size (14px to 16px)".
    said = re.sub(r"\((?!or\b)[^()]*\)|:.*", "", said[:500])
    guesses = filter(None, map(_words, re.split(r"[,/|;&+(]|\bor\b|\band\b|或|、", said)))
    return {names.get(re.sub(r"^(?:the|css) | (?:changed?|property)$", "", guess)) for guess in guesses}


@lru_cache(maxsize=8)
def _by_spelling(properties: tuple[str, ...]) -> dict[str, str]:
    names = {
        _words(synonym): name
        for name in properties
        for synonym in _SYNONYMS.get(name, "").split(", ")
        if synonym
    }
    names |= {
        spelling: name for name in properties for spelling in (_words(name), _words(name).replace(" ", ""))
    }
    return names


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("colour", "color")
    return " ".join(re.findall(r"[^\W_]+", spaced))
