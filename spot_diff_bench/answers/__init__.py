"""Reply text -> typed answer. Nothing here sees the truth. In doubt, the answer is None.

`thinking` removes what is not meant for the reader. `layers` then asks `declared/`, and `prose/` only if that
finds no value or the reply goes on to correct it. `finishing` tells an answer from a draft.
"""

from collections.abc import Sequence
from typing import Any

from spot_diff_bench.answers.declared.places import Frame
from spot_diff_bench.answers.declared.values import LABELS
from spot_diff_bench.answers.finishing import may_be_unfinished, opening_answer, stands_declared
from spot_diff_bench.answers.layers import answers_from_prose, layers_of
from spot_diff_bench.answers.loose_json import json_values
from spot_diff_bench.answers.prose.sameness import denies_change, read_description, refuses, says_no_change
from spot_diff_bench.answers.thinking import strip_thinking
from spot_diff_bench.core.case import Coords, Size
from spot_diff_bench.core.errors import InputError

__all__ = [
    "KINDS",
    "LABELS",
    "answers_from_prose",
    "denies_change",
    "json_values",
    "may_be_unfinished",
    "opening_answer",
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
    "date",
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
    decimal_marks: str | None = None,
) -> Any:
    """The one clear answer in a reply, or None.

    Args:
        kind: "integer" gives an int; "choice" a letter; "side" the larger side, "left" or "right"; "color" a
            colour's name; "text" a string, as written; "boxes" a list of [x1, y1, x2, y2] in pixels;
            "ui_change" a dict with `changed` and, if that is true, `property`, `box` and `text`;
            "label" a panel's letter, A to M; "point" [x, y] in pixels; "yes_no" "yes" or "no";
            "number" an int or a float; "date" YYYY-MM-DD; "phrase" a few words, as written.
        size: The image's width and height. Boxes are clipped to it, and any `coords` but "pixel" needs it.
        coords: The box convention that the prompt asked for. It is never inferred from the numbers.
        options: For "choice", the texts of options A, B, ... For "text", the candidates.
        properties: For "ui_change", the names that `property` may take.
        counted: For "integer", what the question counts, such as "red squares". Counts of other colours and
            shapes are then passed over.
        decimal_marks: For "number", which of "." and "," are decimal marks where they could also group
            thousands, as in 1.234 and 1,234. By default the point is, and 4.705 € is no answer.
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
    if decimal_marks not in (None, "", ".", ",", ".,", ",."):
        raise InputError(f'decimal_marks must be ".", ",", both or "", and is {decimal_marks!r}.')

    said = strip_thinking(text)
    return layers_of(kind, frame, options, properties, counted, decimal_marks).read(said) if said else None


def _check_names(argument: str, names: Any) -> None:
    if names is None:
        return
    listed = isinstance(names, Sequence) and not isinstance(names, str) and len(names) > 0
    if not listed or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError(f"{argument} must be a list of one or more strings, none of them blank.")
