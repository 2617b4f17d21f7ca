"""Pairs from the composed pages, in a real browser, and the oracle on them."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import Reply, score_reply
from spot_diff_bench.core.images import Picture
from spot_diff_bench.tracks import Draw, Variant
from spot_diff_bench.tracks.diffspot import TRACK
from spot_diff_bench.tracks.diffspot.browser import close_browser
from spot_diff_bench.tracks.diffspot.operators import OPERATORS, TIERS, deal_card
from spot_diff_bench.tracks.diffspot.shades import SHADE_STEP, lightness_gap, shade
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle

SEED = 5
QUICK = settings(derandomize=True, deadline=None, max_examples=20)


@pytest.fixture(scope="module")
def cases():
    yield [make_case(Draw(SEED, "diffspot", index)) for index in range(44)]
    close_browser()


@pytest.fixture(scope="module")
def changed(cases):
    return [case for case in cases if case.truth]


def cards(seed, n, level=None):
    return [deal_card(Draw(seed, "diffspot", index, level)) for index in range(n)]


@pytest.mark.parametrize(("n", "each", "identical"), [(176, 4, 20), (4400, 100, 500)])
def test_the_deck_has_the_published_balance(n, each, identical):
    dealt = cards(42, n)
    assert sum(card.identical for card in dealt) == identical
    counts = Counter((card.operator, card.tier) for card in dealt if not card.identical)
    assert counts == {(operator, tier): each for operator in OPERATORS for tier in TIERS}


@QUICK
@given(st.integers(0, 2**32))
def test_short_prefixes_are_spread(seed):
    dealt = cards(seed, 15)
    assert {card.operator for card in dealt if not card.identical} == set(OPERATORS)
    assert {card.tier for card in dealt[:5] if not card.identical} == set(TIERS)
    assert sum(card.identical for card in dealt[:8]) == 1


def test_a_chosen_level_is_kept():
    assert {(card.operator, card.tier, card.identical) for card in cards(1, 13, "hard")} == {
        (operator, "hard", False) for operator in OPERATORS
    }
    assert all(card.identical for card in cards(1, 13, "no_diff"))


@QUICK
@given(st.tuples(*[st.integers(0, 255)] * 3), st.sampled_from([-5, -2, -1, 1, 2, 5]))
def test_a_shade_is_its_steps_away(color, steps):
    if (other := shade(color, steps)) is not None:
        assert lightness_gap(color, other) == pytest.approx(abs(steps) * SHADE_STEP, abs=0.01)
        assert (sum(other) > sum(color)) == (steps > 0)


def test_one_block_holds_every_operator_in_every_tier(cases, changed):
    assert Counter((case.truth["operator"], case.level) for case in changed) == dict.fromkeys(
        ((operator, tier) for operator in OPERATORS for tier in TIERS), 1
    )
    assert len({case.images[0] for case in cases}) == len(cases)
    assert all(case.images[0] == case.images[1] for case in cases if not case.truth)
    assert {(case.size, case.prompt) for case in cases} == {((1280, 768), cases[0].prompt)}


def test_pixels_change_inside_the_box_and_nowhere_else(changed):
    for case in changed:
        before, after = (np.asarray(image.open()) for image in case.images)
        differs = (before != after).any(axis=2)
        x1, y1, x2, y2 = case.truth["box"]
        assert differs.sum() == differs[y1:y2, x1:x2].sum() == case.truth["changed_pixels"] >= 16, case.id
        assert TRACK.check(case) is None


def test_edits_have_their_tiers_size(changed):
    steps = {"easy": {3, 4, 5}, "medium": {2}, "hard": {1}}
    step_sizes = {"font_weight": 100, "opacity": 0.1, "spacing": 4}
    for case in changed:
        operator, old, new = (case.truth[key] for key in ("operator", "old", "new"))
        if operator == "text":
            assert sum(a != b for a, b in zip(old, new, strict=True)) in steps[case.level]
        elif operator in (*step_sizes, "letter_spacing"):
            moved = abs(float(new.strip("pxem")) - float(old.strip("pxem")))
            if operator == "letter_spacing":
                assert round(moved, 2) == {"easy": 0.2, "medium": 0.12, "hard": 0.06}[case.level]
            else:
                assert round(moved / step_sizes[operator], 3) in steps[case.level]


def test_the_text_alone_locates_but_the_whole_page_s_does_not(changed):
    worded = [case for case in changed if case.truth["text"]]
    assert len(worded) > len(changed) / 2
    for case in worded:
        write = TRACK.wordings(case, Variant())[0].write
        everything = " ".join([case.truth["text"], *case.attributes["other_text"]])
        assert score_reply(case, write({**case.truth, "box": None})) == 1
        assert score_reply(case, write({**case.truth, "box": [0, 0, 1280, 768], "text": everything})) == 0


def test_a_case_does_not_depend_on_those_before_it(cases):
    close_browser()
    for index in (43, 17):
        assert make_case(Draw(SEED, "diffspot", index)).digest() == cases[index].digest()


def test_unfair_pairs_are_named(cases, changed):
    case = changed[0]
    x, y = case.truth["box"][:2]
    faint = case.images[0].open()
    faint.putpixel((x, y), tuple(value ^ 1 for value in faint.getpixel((x, y))))
    assert TRACK.flaw(case) is None
    assert "identical" in TRACK.flaw(replace(case, images=(case.images[0],) * 2))
    assert "outside" in TRACK.flaw(replace(case, truth={**case.truth, "box": [0, 0, 1, 1]}))
    assert "faint" in TRACK.flaw(replace(case, images=(case.images[0], Picture.from_image(faint))))
    assert "pixels differ" in TRACK.flaw(replace(case, truth=None))


def test_notes_give_the_browser_and_each_operator_s_rejections(changed):
    one = replace(changed[0], attributes={"chromium": "156.0", "rejected": {"reflow": 2, "no_effect": 1}})
    notes = TRACK.generation_notes([one])
    assert notes[0] == "Rendered by Chromium 156.0."
    assert notes[-1].endswith("75% of 4 (reflow 2, no effect 1)")
    assert [line.split()[0] for line in TRACK.generation_notes(changed)[2:]] == list(OPERATORS)


def test_the_oracle_locates_changes_with_no_false_alarm(cases):
    outcomes = []
    for case in cases:
        (wording,) = TRACK.wordings(case, Variant(coords="norm1000_yx"))
        outcomes.append(grade_reply(case, wording, Reply(pixel_oracle(wording.question(case)))))
    figures = TRACK.metrics(outcomes)
    assert figures["located"] >= 0.95
    assert figures["no_diff"] == 1
    assert figures["diff"] >= 0.7


def test_the_oracle_ignores_close_ups_after_the_pair(changed):
    question = TRACK.wordings(changed[0], Variant())[0].question(changed[0])
    assert pixel_oracle(replace(question, images=question.images * 2)) == pixel_oracle(question)


def test_the_oracle_answers_the_open_protocol_in_words(cases):
    (wording,) = TRACK.wordings(cases[0], Variant(protocol="open"))
    for case in cases[:8]:
        assert (pixel_oracle(wording.question(case)) == wording.no_difference) == (case.truth is None)
