"""The two readers of each kind of answer."""

from collections.abc import Sequence
from functools import partial

from spot_diff_bench.answers.declared import box_forms, point_forms, records, values
from spot_diff_bench.answers.declared.records import PROPERTIES
from spot_diff_bench.answers.frame import Frame
from spot_diff_bench.answers.layers import Layers
from spot_diff_bench.answers.prose import short
from spot_diff_bench.answers.prose.boxes import read_boxes
from spot_diff_bench.answers.prose.candidate import CandidateReader
from spot_diff_bench.answers.prose.choice import MAX_OPTIONS, ChoiceReader, LabelReader
from spot_diff_bench.answers.prose.color import ColorReader
from spot_diff_bench.answers.prose.integer import IntegerReader
from spot_diff_bench.answers.prose.point import read_point
from spot_diff_bench.answers.prose.side import SideReader
from spot_diff_bench.answers.prose.text import is_about_a_text, read_text
from spot_diff_bench.answers.prose.ui_change import read_ui_change

_FIELDS = {
    "integer": "count total total_count number result",
    "choice": "choice option letter selected correct_option correct_answer",
    "side": "side larger larger_side bigger",
    "color": "color colour color_name colour_name",
    "label": "panel terminal label letter",
    "candidate": "text character glyph symbol candidate emoji",
}


def layers_of(
    kind: str,
    frame: Frame,
    options: Sequence[str] | None,
    properties: Sequence[str] | None,
    counted: str | None,
) -> Layers:
    fields = _FIELDS.get("candidate" if kind == "text" and options else kind, "").split()
    match kind:
        case "integer":
            return Layers(values.integer, IntegerReader(counted).read, fields)
        case "choice":
            option = partial(values.option, options=options or [""] * 4)
            if options and len(options) > MAX_OPTIONS:
                return Layers(option, partial(short.read_conclusion, value_of=option), fields)
            return Layers(option, ChoiceReader(options).read, fields)
        case "side":
            return Layers(values.side, SideReader().read, fields)
        case "color":
            return Layers(values.color, ColorReader().read, fields)
        case "label":
            return Layers(values.label, LabelReader().read, fields)
        case "text" if options:
            return Layers(
                partial(values.candidate, candidates=options), CandidateReader(options).read, fields
            )
        case "text":
            return Layers(_transcription, read_text)
        case "boxes":
            return Layers(partial(box_forms.boxes, frame=frame), partial(read_boxes, frame=frame))
        case "point":
            return Layers(partial(point_forms.point, frame=frame), partial(read_point, frame=frame))
        case "yes_no":
            return Layers(values.yes_or_no, short.read_yes_no)
        case "number":
            return Layers(values.number, short.read_number)
        case "phrase":
            return Layers(values.phrase, short.read_phrase, is_bare=short.is_few_words)
        case _:
            names = properties or PROPERTIES
            return Layers(
                partial(records.ui_change, frame=frame, properties=names),
                partial(read_ui_change, frame=frame, properties=names),
            )


def _transcription(text: str) -> str | None:
    return values.text_field(text) or (None if is_about_a_text(text) else values.phrase(text))
