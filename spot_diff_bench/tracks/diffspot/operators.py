"""The 13 properties that can change, the tiers, and the names that count as one."""

from spot_diff_bench.core.case import Level

OPERATORS = {
    "font_weight": "text is bolder or lighter",
    "font_size": "text is larger or smaller",
    "letter_spacing": "letters are further apart or closer together",
    "line_height": "the lines of one paragraph are further apart or closer together",
    "text": "characters or words are different",
    "color": "the flat color of text or of a fill",
    "opacity": "an element is more or less transparent",
    "gradient": "the colors or the direction of a gradient fill",
    "position": "one element moved",
    "spacing": "the gap between items, or the padding inside an element",
    "justify": "text or a row of items is aligned differently (left, center, right, spread out)",
    "border": "the line around an element or along its edge",
    "rounded": "corners are rounder or sharper",
}
"""Each name with its meaning, as the prompt gives it."""

TIERS = ("easy", "medium", "hard")
NO_DIFF = "no_diff"

FINE_TIERS = {f"hard/{parts}": parts for parts in (2, 4, 8, 16, 32)}
"""The tiers below one step, each with the number that it divides the step by. A caller must ask for them."""
NO_DIFF_FINE = "no_diff_fine"
"""Identical pairs with the prompt and the pages of the fine tiers."""
FINE_LEVELS = (*FINE_TIERS, NO_DIFF_FINE)

_FINEST = {
    "font_weight": 8,
    "font_size": 2,
    "letter_spacing": 4,
    "line_height": 2,
    "color": 32,
    "opacity": 16,
    "gradient": 32,
    "position": 32,
    "spacing": 2,
    "rounded": 16,
}
"""Into how many parts each step can be divided, before Chromium's rounding shows more than the change."""

ALSO_RIGHT = {
    "color": ("opacity",),
    "opacity": ("color",),
    "position": ("spacing",),
    "spacing": ("position",),
    "justify": ("position", "spacing"),
}
"""For a true operator, the other properties whose change can give the very same pixels."""

ALSO_RIGHT_IF_FINE = {
    "font_weight": ("font_size", "letter_spacing", "color", "opacity"),
    "font_size": ("font_weight", "letter_spacing"),
    "letter_spacing": ("font_size",),
    "line_height": ("position", "spacing"),
    "gradient": ("color", "opacity"),
}
"""The further properties that a slight change looks like: a little wider, darker or further down."""


def operators_of(tier: str) -> tuple[str, ...]:
    if tier not in FINE_TIERS:
        return tuple(OPERATORS)
    return tuple(operator for operator, finest in _FINEST.items() if FINE_TIERS[tier] <= finest)


def right_names(operator: str, level: Level) -> tuple[str, ...]:
    if_fine = ALSO_RIGHT_IF_FINE.get(operator, ()) if level in FINE_TIERS else ()
    return (operator, *ALSO_RIGHT.get(operator, ()), *if_fine)
