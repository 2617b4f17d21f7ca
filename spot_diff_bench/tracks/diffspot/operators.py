"""The 13 properties that can change, the tiers, and the names that count as one."""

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

ALSO_RIGHT = {
    "color": ("opacity",),
    "opacity": ("color",),
    "position": ("spacing",),
    "spacing": ("position",),
    "justify": ("position", "spacing"),
}
"""For a true operator, the other properties whose change can give the very same pixels."""


def right_names(operator: str) -> tuple[str, ...]:
    return (operator, *ALSO_RIGHT.get(operator, ()))
