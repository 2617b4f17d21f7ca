"""How a pair is asked about. Changed and identical pairs get the same words."""

import json
from collections.abc import Mapping
from typing import Any

from spot_diff_bench.answers import parse_reply, read_description
from spot_diff_bench.core.case import Coords, Size
from spot_diff_bench.tracks.diffspot.operators import OPERATORS
from spot_diff_bench.tracks.kit.boxes import box_instruction, to_convention
from spot_diff_bench.tracks.values import Wording

MARKER = "two screenshots of one web page"
UNCHANGED = 'Answer: {"changed": false}'
UNCHANGED_IN_WORDS = "The two screenshots are identical."

# A prompt that asserts a change makes models invent one.
_OPENING = (
    f"These are {MARKER}, the first taken before the second. "
    "One element of the page may have changed, perhaps only slightly, or the two may be identical."
)
OPEN_PROMPT = (
    f"{_OPENING}\n\n"
    "If something changed, describe it in a sentence or two: which element it is (its visible text, or what "
    "it is and where), what about it changed, and in which direction. Report only what you can see. "
    "If nothing changed, say that the screenshots are identical."
)
_LOCATE = (
    "Then locate the element: give a tight box around it, and quote its visible text "
    "(the start of it if it is long, null if it has none)."
)
FINE_NOTE = "A change can be as slight as a fraction of a pixel, or a barely different shade."
_LOCATE_FINE = (
    "Then locate the element, which is the smallest one that holds all of the change. "
    "If one text, icon or button inside a card changed, it is that part and not the card. "
    "If the card's own fill or corners changed, or it moved or faded as a whole, it is the card. "
    "Give a tight box around the element as it is in the first screenshot, and quote its visible text "
    "from the first screenshot (the start of it if it is long, null if it has none)."
)


def structured_prompt(coords: Coords, size: Size, *, fine: bool = False) -> str:
    opening, locate = (f"{_OPENING} {FINE_NOTE}", _LOCATE_FINE) if fine else (_OPENING, _LOCATE)
    properties = "\n".join(f"- {name}: {meaning}" for name, meaning in OPERATORS.items())
    corners = "y1, x1, y2, x2" if coords == "norm1000_yx" else "x1, y1, x2, y2"
    return (
        f"{opening}\n\n"
        f"If something changed, name the one property that changed:\n{properties}\n\n"
        f"{locate} {box_instruction(coords, size)}\n\n"
        "Give one answer only. End your reply with one line in one of these two forms:\n"
        f'Answer: {{"changed": true, "property": "<name>", "box": [{corners}], "text": "<visible text>"}}\n'
        f"{UNCHANGED}"
    )


def structured_reply(change: Mapping[str, Any] | None, coords: Coords, size: Size) -> str:
    """The reply that reports a change shaped like a case's truth."""
    if change is None:
        return UNCHANGED
    box = change.get("box")
    answer = {
        "changed": True,
        "property": change["operator"],
        "box": to_convention(box, coords, size) if box else None,
        "text": change.get("text") or None,
    }
    return f"Answer: {json.dumps(answer, ensure_ascii=False)}"


def reply_in_words(change: Mapping[str, Any] | None) -> str:
    if change is None:
        return UNCHANGED_IN_WORDS
    element = f'the element "{change["text"]}"' if change.get("text") else "an element"
    place = f" at {list(change['box'])}" if change.get("box") else ""
    return f"The {change['operator'].replace('_', ' ')} of {element}{place} changed."


def structured_wording(prompt: str, coords: Coords, size: Size) -> Wording:
    return Wording(
        prompt,
        read=lambda text: parse_reply("ui_change", text, size, coords, properties=tuple(OPERATORS)),
        write=lambda change: structured_reply(change, coords, size),
        no_difference=UNCHANGED,
    )


def open_wording(prompt: str | None) -> Wording:
    return Wording(
        prompt or OPEN_PROMPT,
        read=read_description,
        write=reply_in_words,
        no_difference=UNCHANGED_IN_WORDS,
        judged=True,
    )
