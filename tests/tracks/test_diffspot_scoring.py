"""Asking and grading diffspot cases. No browser is needed."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import Case, Reply, score_reply
from spot_diff_bench.core.case import COORDS
from spot_diff_bench.tracks import Grade, Outcome, Variant, Verdict, track_of_prompt
from spot_diff_bench.tracks.diffspot import TRACK
from spot_diff_bench.tracks.diffspot.asking import structured_prompt
from spot_diff_bench.tracks.diffspot.operators import OPERATORS
from spot_diff_bench.tracks.grading import grade_reply

SIZE = (1280, 768)
BOX = [400, 300, 560, 324]
TEXT = "Pro plan\n$1,299 a year"
OTHER_TEXT = ["Team plan", "$1,199 a year", "Products", "Start your free trial today", "Contact sales"]
QUICK = settings(derandomize=True, deadline=None, max_examples=60)


def changed(operator="font_size", level="easy", domain="saas", **truth):
    truth = {"operator": operator, "box": BOX, "text": TEXT, **truth}
    attributes = {"domain": domain, "other_text": OTHER_TEXT}
    return Case("c", "diffspot", structured_prompt("pixel", SIZE), (), SIZE, truth, level, attributes)


IDENTICAL = replace(changed(), truth=None, level="no_diff")


def reply(name="font_size", box=None, text=None):
    return "Answer: " + json.dumps({"changed": True, "property": name, "box": box, "text": text})


def outcome(case, text):
    return grade_reply(case, TRACK.wordings(case, Variant())[0], Reply(text))


@pytest.mark.parametrize(
    ("box", "score"),
    [
        (BOX, 1),
        ([385, 290, 580, 340], 1),
        ([400, 300, 412, 312], 1),
        ([400, 324, 560, 348], 0),
        ([0, 300, 1280, 324], 0),
        ([280, 200, 680, 424], 0),
        ([0, 0, 1280, 768], 0),
    ],
    ids=["exact", "loose", "corner", "next line", "stripe", "section", "page"],
)
def test_a_box_must_point_at_the_element(box, score):
    assert score_reply(changed(), reply(box=box)) == score


@pytest.mark.parametrize(
    ("quote", "score"),
    [
        ("Pro plan $1,299 a year", 1),
        ("PRO PLAN…", 1),
        ("$1,299", 1),
        ("Pro plon", 1),
        ("$1,199 a year", 0),
        ("plan", 0),
        ("Pro", 0),
        ("…", 0),
        ("Pro plan, Team plan, Products, Contact sales", 0),
        (" ".join([TEXT, *OTHER_TEXT]), 0),
    ],
)
def test_a_quotation_must_fit_the_element_and_no_other(quote, score):
    assert score_reply(changed(), reply(text=quote)) == score


def test_a_whole_line_locates_unless_the_page_repeats_it():
    case = changed(text="Pro\nContact sales")
    assert [score_reply(case, reply(text=quote)) for quote in ("Pro", "Contact sales")] == [1, 0]


def test_changed_text_is_found_by_its_old_or_new_words():
    case = changed("text", text="立即购买", new_text="立即出发")
    scores = [score_reply(case, reply("text", text=quote)) for quote in ("立即购买", "出发", "联系我们")]
    assert scores == [1, 1, 0]


@QUICK
@given(
    st.integers(0, 700), st.integers(0, 400), st.integers(8, 560), st.integers(8, 350), st.integers(0, 150)
)
def test_boxing_most_of_the_page_never_locates(x, y, width, height, inset):
    case = changed(box=[x, y, x + width, y + height])
    assert score_reply(case, reply(box=[inset, inset, 1280 - inset, 768 - inset])) == 0


def test_only_the_published_equivalents_count():
    accepted = {
        (truth, said)
        for truth in OPERATORS
        for said in OPERATORS
        if score_reply(changed(truth), reply(said, BOX))
    }
    assert accepted - {(name, name) for name in OPERATORS} == {
        ("color", "opacity"),
        ("opacity", "color"),
        ("position", "spacing"),
        ("spacing", "position"),
        ("justify", "position"),
        ("justify", "spacing"),
    }
    assert len(accepted) == len(OPERATORS) + 6


def test_several_guesses_earn_nothing():
    guesses = [{"changed": True, "property": name, "box": BOX} for name in ("font_size", "border")]
    assert score_reply(changed(), "Answer: " + json.dumps(guesses)) == 0
    assert score_reply(changed(), reply(["font_size", "border"], BOX)) == 0
    assert score_reply(changed(), reply(box=[BOX, [0, 0, 90, 20]])) == 0
    assert score_reply(changed(), reply(text=["Pro plan", "Team plan"])) == 0


def test_no_change_is_right_only_on_an_identical_pair():
    same = 'Answer: {"changed": false}'
    assert (score_reply(IDENTICAL, same), score_reply(changed(), same)) == (1, 0)
    assert score_reply(IDENTICAL, reply(box=BOX)) == 0


@pytest.mark.parametrize("coords", COORDS)
def test_every_box_convention_is_asked_for_and_read(coords):
    case = changed(text=None)
    (wording,) = TRACK.wordings(case, Variant(coords=coords))
    assert wording.prompt == TRACK.wordings(IDENTICAL, Variant(coords=coords))[0].prompt
    assert track_of_prompt(wording.prompt) is TRACK
    assert score_reply(case, wording.write(case.truth), coords=coords) == 1
    assert score_reply(case, wording.write({**case.truth, "box": [10, 10, 90, 30]}), coords=coords) == 0


def test_metrics_tell_misnamed_from_missed():
    figures = TRACK.metrics(
        [
            outcome(changed(), reply(box=BOX)),
            outcome(changed(level="hard", domain="news"), reply("border", BOX)),
            outcome(changed("border", "hard"), reply("border", [0, 0, 50, 50])),
            outcome(changed("border", "hard"), "I would rather not say."),
            outcome(IDENTICAL, 'Answer: {"changed": false}'),
        ]
    )
    assert figures == {
        "easy": 1,
        "medium": None,
        "hard": 0,
        "diff": 0.25,
        "no_diff": 1,
        "overall": 0.4,
        "located": 0.5,
        "located_but_misnamed": 0.25,
        "by_operator": {"border": 0, "font_size": 0.5},
        "by_domain": {"news": 0, "saas": 0.5},
    }
    assert set(figures) <= set(TRACK.captions)


def judged(case, right, total):
    verdicts = [Verdict(found=i < right, invented=i >= right) for i in range(total)]
    return [Outcome(case, "a description", TRACK.grade_verdict(case, verdict)) for verdict in verdicts]


def test_metrics_reproduce_the_published_row():
    counts = {"easy": 786, "medium": 506, "hard": 295}
    outcomes = [o for tier, right in counts.items() for o in judged(changed(level=tier), right, 1300)]
    figures = TRACK.metrics(outcomes + judged(IDENTICAL, 492, 500))
    row = [round(100 * figures[name], 1) for name in ("easy", "medium", "hard", "diff", "no_diff", "overall")]
    assert row == [60.5, 38.9, 22.7, 40.7, 98.4, 47.2]
    assert "located" not in figures


def test_a_true_description_counts_though_it_also_invents():
    assert TRACK.grade_verdict(changed(), Verdict(found=True, invented=True)).score == 1


def test_the_open_protocol_asks_every_pair_alike_and_hides_thinking():
    (wording,) = TRACK.wordings(changed(), Variant(protocol="open"))
    assert wording.judged
    assert wording.prompt == TRACK.wordings(IDENTICAL, Variant(protocol="open"))[0].prompt
    assert wording.read("<think>Is it bolder?</think>It is larger.") == "It is larger."
    assert wording.read("<think>Is it") is None
    assert TRACK.wordings(changed(), Variant(protocol="open", prompt="Mine."))[0].prompt == "Mine."
    assert TRACK.judge_record(IDENTICAL)["mutations"] == []
    assert TRACK.judge_record(changed())["mutations"] == [{"type": "font_size", "box": BOX, "text": TEXT}]


def test_a_published_case_is_graded_on_what_it_records():
    attributes = {"domain": "news", "description": "A title grew.", "mutations": [{"type": "font_size"}]}
    boxed = replace(changed(text=None), prompt="Their prompt.", size=(1280, 800), attributes=attributes)
    boxless = replace(boxed, truth={**boxed.truth, "box": None})
    assert "800 pixels high" in TRACK.wordings(boxed, Variant())[0].prompt
    assert [score_reply(boxed, reply(box=BOX)), score_reply(boxed, reply(text="A title"))] == [1, 0]
    assert [score_reply(boxless, reply(name, BOX)) for name in ("font_size", "border")] == [1, 0]
    assert TRACK.check(boxed) is TRACK.check(boxless) is None
    assert TRACK.judge_record(boxless) == {key: attributes[key] for key in ("description", "mutations")}
    assert TRACK.metrics([Outcome(boxless, None, Grade(0.0))])["without_location"] == 1


@pytest.mark.parametrize(
    "case",
    [
        changed("shadow"),
        changed(box=[10, 10, 5, 20]),
        changed(box="here"),
        changed(text=7),
        changed(level="no_diff"),
        replace(changed(), truth="font_size"),
        replace(changed(), truth=None),
        replace(changed(), attributes={"other_text": 3}),
    ],
)
def test_a_case_that_cannot_be_scored_is_refused(case):
    assert TRACK.check(case)


@pytest.mark.parametrize(
    ("reply", "judged"),
    [
        ("I'm sorry, I can't view images.", False),
        ("I'm sorry, but I can't compare these screenshots. Please upload them again.", False),
        ("I only received one image.", False),
        ("I can't see any difference between the two pages.", True),
        ("I can't tell for sure, but the button is darker.", True),
        ("The heading became bolder. I cannot read the footer.", True),
    ],
)
def test_a_refusal_is_not_judged_since_it_would_pass_for_no_change(reply, judged):
    (wording,) = TRACK.wordings(IDENTICAL, Variant(protocol="open"))
    assert wording.read(reply) == (reply if judged else None)
