"""Reply text -> typed answer. Nothing here sees the truth, and nothing guesses: in doubt, None."""

from collections.abc import Sequence
from typing import Any

from spot_diff_bench.answers.boxes import read_boxes
from spot_diff_bench.answers.candidate import read_candidate
from spot_diff_bench.answers.choice import MAX_OPTIONS, read_choice
from spot_diff_bench.answers.color import read_color
from spot_diff_bench.answers.declared import stands_declared
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.integer import read_integer
from spot_diff_bench.answers.label import read_label
from spot_diff_bench.answers.loose_json import json_values
from spot_diff_bench.answers.point import read_point
from spot_diff_bench.answers.sameness import denies_change, read_description, refuses, says_no_change
from spot_diff_bench.answers.side import read_side
from spot_diff_bench.answers.stated import read_number, read_option, read_phrase, read_yes_no
from spot_diff_bench.answers.text import read_text
from spot_diff_bench.answers.thinking import strip_thinking
from spot_diff_bench.answers.ui_change import read_ui_change
from spot_diff_bench.case import Coords, Size
from spot_diff_bench.errors import InputError

__all__ = [
    "KINDS",
    "denies_change",
    "json_values",
    "parse_reply",
    "read_description",
    "refuses",
    "says_no_change",
    "stands_declared",
    "strip_thinking",
]

KINDS = (
    "integer",
    "choice",
    "side",
    "color",
    "text",
    "boxes",
    "ui_change",
    "label",
    "point",
    "yes_no",
    "number",
    "phrase",
)


def parse_reply(
    kind: str,
    text: str,
    size: Size | None = None,
    coords: Coords = "pixel",
    *,
    options: Sequence[str] | None = None,
    properties: Sequence[str] | None = None,
    counted: str | None = None,
) -> Any:
    """The one clear answer in a reply, or None.

    Args:
        kind: "integer" gives an int; "choice" a letter; "side" the larger side, "left" or "right"; "color" a
            colour's name; "text" a string, as written; "boxes" a list of [x1, y1, x2, y2] in pixels;
            "ui_change" a dict with `changed` and, if that is true, `property`, `box` and `text`;
            "label" a panel's letter, A to M; "point" [x, y] in pixels; "yes_no" "yes" or "no";
            "number" an int or a float; "phrase" a few words, as written.
        size: The image's width and height. Boxes are clipped to it, and any `coords` but "pixel" needs it.
        coords: The box convention that the prompt asked for. It is never inferred from the numbers.
        options: For "choice", the texts of options A, B, ... For "text", the candidates.
        properties: For "ui_change", the names that `property` may take.
        counted: For "integer", what the question counts, such as "red squares". Counts of other colours and
            shapes are then passed over.
    """
    if kind not in KINDS:
        raise InputError(f"There is no kind of answer {kind!r}. Use one of: {', '.join(KINDS)}.")
    if not isinstance(text, str):
        raise InputError(f"A reply must be a str, and this is a {type(text).__name__}.")
    frame = Frame(size, coords)
    if kind in ("boxes", "ui_change", "point"):
        frame.require_scale()
    _check_names("options", options)
    _check_names("properties", properties)
    if not isinstance(counted, str | None):
        raise InputError(f'counted must be a str, such as "red squares", and is {counted!r}.')

    said = strip_thinking(text)
    if not said:
        return None
    match kind:
        case "integer":
            return read_integer(said, counted)
        case "choice" if options and len(options) > MAX_OPTIONS:
            return read_option(said, options)
        case "choice":
            if options and (label := read_option(said, options)) and "\n" not in said:
                return label
            return read_choice(said, options)
        case "side":
            return read_side(said)
        case "color":
            return read_color(said)
        case "text":
            return read_candidate(said, options) if options else read_text(said)
        case "boxes":
            return read_boxes(said, frame)
        case "label":
            return read_label(said)
        case "point":
            return read_point(said, frame)
        case "yes_no":
            return read_yes_no(said)
        case "number":
            return read_number(said)
        case "phrase":
            return read_phrase(said)
        case _:
            return read_ui_change(said, frame, properties)


def _check_names(argument: str, names: Any) -> None:
    if names is None:
        return
    listed = isinstance(names, Sequence) and not isinstance(names, str) and len(names) > 0
    if not listed or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError(f"{argument} must be a list of one or more strings, none of them blank.")
