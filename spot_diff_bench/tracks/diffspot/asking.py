"""How a pair is asked about. Changed and identical pairs get the same words."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from spot_diff_bench.answers import read_description
from spot_diff_bench.core.case import Coords, Size
from spot_diff_bench.tracks.diffspot.operators import OPERATORS
from spot_diff_bench.tracks.kit.boxes import to_convention
from spot_diff_bench.tracks.prompts import (
    BOX_SLOTS,
    Slot,
    Task,
    Templates,
    described_ending,
    read_task,
    with_notation,
    write_prompt,
)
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
_FINE_NOTE = "A change can be as slight as a fraction of a pixel, or a barely different shade."
_LOCATE_FINE = (
    "Then locate the element, which is the smallest one that holds all of the change. "
    "If one text, icon or button inside a card changed, it is that part and not the card. "
    "If the card's own fill or corners changed, or it moved or faded as a whole, it is the card. "
    "Give a tight box around the element as it is in the first screenshot, and quote its visible text "
    "from the first screenshot (the start of it if it is long, null if it has none)."
)


_NAME = "If something changed, name the one property that changed:"
_ENDINGS: Templates = {
    "standard": "Give one answer only. End your reply with one line in one of these two forms:\n"
    'Answer: {"changed": true, "property": "<name>", "box": [{corners}], "text": "<visible text>"}\n'
    + UNCHANGED,
    "described": f"Give one answer only. {described_ending('one JSON object')} "
    'Its key "changed" is true or false. If it is true, add the keys "property" for the name, "box" for the '
    'box and "text" for the visible text.',
    "plain": "Reply with the word unchanged only, or else with three lines only. "
    'They start with "property:", "box:" and "text:".',
}
SLOTS = {
    **BOX_SLOTS,
    "corners": Slot(
        r'(?<="box": \[)[xy]1, [xy]1, [xy]2, [xy]2',
        lambda task, _: task,
        lambda task: "y1, x1, y2, x2" if task.coords == "norm1000_yx" else "x1, y1, x2, y2",
        varies=True,
    ),
}


@cache
def templates(fine: bool) -> Templates:
    opening, locate = (f"{_OPENING} {_FINE_NOTE}", _LOCATE_FINE) if fine else (_OPENING, _LOCATE)
    properties = "\n".join(f"- {name}: {meaning}" for name, meaning in OPERATORS.items())
    question = f"{opening}\n\n{_NAME}\n{properties}\n\n{locate} {{notation}}"
    return with_notation({name: f"{question}\n\n{ending}" for name, ending in _ENDINGS.items()}, BOX_SLOTS)


def task_in(prompt: str) -> Task:
    """A prompt of the open protocol lists no options."""
    endings = (UNCHANGED, _ENDINGS["described"], _ENDINGS["plain"])
    options = OPERATORS if any(ending in prompt for ending in endings) else {}
    return replace(read_task(prompt, SLOTS), options=options, fine=_FINE_NOTE in prompt)


def structured_prompt(coords: Coords, size: Size, *, fine: bool = False) -> str:
    return write_prompt(Task(coords=coords, size=size), "standard", templates(fine), SLOTS)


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


def open_wording(prompt: str | None) -> Wording:
    return Wording(
        prompt or OPEN_PROMPT,
        read=read_description,
        write=reply_in_words,
        no_difference=UNCHANGED_IN_WORDS,
        judged=True,
    )
