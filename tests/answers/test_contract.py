import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import InputError, parse_reply
from tests.support.facts import COORDS

quick = settings(derandomize=True, deadline=None, max_examples=100, database=None)
SIZE = (896, 672)
KINDS = (
    *("integer", "number", "date", "choice", "label", "yes_no", "side", "color"),
    *("text", "phrase", "point", "boxes", "ui_change"),
)
TYPES = {"integer": int, "number": int | float, "boxes": list, "point": list, "ui_change": dict}
FRAGMENTS = (
    *(
        "Answer:",
        "answer is",
        "\\boxed{",
        "<answer>",
        "</answer>",
        "</think>",
        '"answer":',
        "Property:",
        "Changed:",
    ),
    *(
        "[",
        "]",
        "{",
        "}",
        "(",
        ")",
        '"',
        "'",
        "`",
        "```\n",
        "**",
        ",",
        ".",
        ":",
        "?",
        "=",
        "-",
        " ",
        " ",
        "\n",
        "\\",
    ),
    *(
        "7",
        "1e99",
        "²",
        "٣",
        "ſix",
        "fİve",
        "十",
        "one",
        "A",
        "B.",
        "I",
        "l",
        "left",
        "red",
        "or",
        "not",
        "wait",
        "no",
    ),
    *(
        "[1, 2, 3, 4]",
        '"changed": true',
        '"box":',
        "larger",
        "reads",
        "<number>",
        "\ud800",
        "\x00",
        "\U000f0001",
    ),
)
GARBLED = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=40)
DISCUSSION = st.sampled_from(
    [
        "",
        "I cannot be sure. Is it 3, or B, or red? The left looks larger.\n",
        "<think>Answer: 99</think>",
        'Maybe [1, 2, 3, 4], or "xyz". Wait, that\'s wrong.\r\n\r\n',
        "End with a line of the form\nAnswer: <number>\n\nI looked at it closely.\n",
    ]
)
LINE = st.sampled_from(
    ["Answer: {}", "**Answer:** {}", "**Answer: {}**", "Final answer: `{}`", "Answer:\n{}\n"]
)


def to_convention(box, coords):
    scale = {"pixel": SIZE, "norm1": (1, 1)}.get(coords, (1000, 1000))
    x1, y1, x2, y2 = (round(edge * scale[n % 2] / SIZE[n % 2], 6) for n, edge in enumerate(box))
    return [y1, x1, y2, x2] if coords == "norm1000_yx" else [x1, y1, x2, y2]


@settings(quick, max_examples=300)
@given(GARBLED)
def test_any_text_gives_none_or_a_value_of_the_kinds_type(text):
    for kind in KINDS:
        assert isinstance(parse_reply(kind, text, SIZE), TYPES.get(kind, str) | None)
    assert parse_reply("text", text, options=["l", "I", "已"]) in ("l", "I", "已", None)
    assert parse_reply("choice", text, options=["left", "red dot"]) in ("A", "B", None)


@quick
@given(
    DISCUSSION,
    LINE,
    st.tuples(st.just("integer"), st.integers(0, 999))
    | st.tuples(st.just("choice"), st.sampled_from("ABCD"))
    | st.tuples(st.just("side"), st.sampled_from(["left", "right"]))
    | st.tuples(st.just("color"), st.sampled_from(["red", "gray", "white", "orange"]))
    | st.tuples(st.just("text"), st.text("AEFHJLMNRTYadefhnty347山水或不是", min_size=6, max_size=10)),
)
def test_the_answer_line_wins_over_what_came_before(discussion, line, answer):
    kind, value = answer
    assert parse_reply(kind, discussion + line.format(value)) == value


@quick
@given(
    DISCUSSION,
    LINE,
    st.sampled_from(COORDS),
    st.lists(st.tuples(*[st.integers(0, 300)] * 2, *[st.integers(301, 672)] * 2).map(list), max_size=3),
)
def test_boxes_come_back_from_every_convention(discussion, line, coords, boxes):
    written = json.dumps([to_convention(box, coords) for box in boxes])
    assert parse_reply("boxes", discussion + line.format(written), SIZE, coords) == boxes


@quick
@given(
    st.text(max_size=30).filter(lambda text: len(text.strip()) > 9) | GARBLED.map("Plans {} now".format),
    st.booleans(),
)
def test_an_elements_text_is_data_whatever_it_holds(text, escaped):
    text = text.replace("</think>", "").replace("\ufeff", "").replace("\u200b", "")
    change = {"changed": True, "property": "color", "box": [1, 2, 3, 4], "text": text}
    assert parse_reply("ui_change", f"Answer: {json.dumps(change, ensure_ascii=escaped)}", SIZE) == change


def test_named_edges_are_not_swapped_under_a_y_first_convention():
    reply = '{"xmin": 0, "ymin": 500, "xmax": 250, "ymax": 1000}'
    assert parse_reply("boxes", reply, (800, 600), "norm1000_yx") == [[0, 300, 200, 600]]


def test_a_box_outside_the_image_stays_a_false_alarm():
    assert parse_reply("boxes", "[[900, 700, 950, 750]]", SIZE) == [[896, 672, 896, 672]]


@pytest.mark.parametrize(
    ("kind", "ending", "value"),
    [
        ("integer", "There are 7 stars.", 7),
        ("choice", "Answer: B", "B"),
        ("boxes", "[[1, 2, 3, 4]]", [[1, 2, 3, 4]]),
        ("text", 'It reads "Hd4".', "Hd4"),
    ],
)
def test_an_answer_after_a_long_ramble_is_read(kind, ending, value):
    assert parse_reply(kind, "Let me look once more. " * 5000 + ending) == value


def test_deep_nesting_is_unparsed():
    assert parse_reply("boxes", "[" * 5000 + "1, 2, 3, 4" + "]" * 5000) is None


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("<think>a</think> b", "b"),
        ("a</think>b", "b"),
        ("b <think>a", None),
        ("<THINKING>a</THINKING>", None),
    ],
)
def test_thinking_is_not_the_answer(reply, said):
    assert parse_reply("text", reply) == said


def test_loose_json_is_read_and_broken_json_is_not():
    change = parse_reply("ui_change", "See {changed: true, property: 'color', box: [1, 2, 3, 4,],}", SIZE)
    assert (change["property"], change["box"]) == ("color", [1, 2, 3, 4])
    assert parse_reply("boxes", "See [[1, 2, 3, 4], [1, 2", SIZE) is None


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        (("count", "7"), {}, "integer, choice"),
        (("integer", None), {}, "must be a str"),
        (("boxes", "[]", SIZE, "percent"), {}, "norm1000_yx"),
        (("boxes", "[]", None, "norm1"), {}, "need the image's size"),
        (("boxes", "[]", (0, 5)), {}, "width, height"),
        (("choice", "A"), {"options": "ABCD"}, "list of one or more strings"),
        (("ui_change", "{}"), {"properties": [""]}, "none of them blank"),
    ],
)
def test_bad_arguments_are_named(arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        parse_reply(*arguments, **keywords)
