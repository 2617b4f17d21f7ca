from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import Question, Reply, load_dataset, score_reply
from spot_diff_bench.core.images import Picture, encode_png
from spot_diff_bench.models.blind import blind
from spot_diff_bench.tracks import Draw, Variant
from spot_diff_bench.tracks.drawing.text import covers
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.kit.ink import ink_of
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.text_confusable import TRACK
from spot_diff_bench.tracks.text_confusable.lookalikes import (
    FAMILIES,
    LEAST_CLEAR_PIXELS,
    clear_pixels,
    deal_card,
    glyph_image,
)

SETS = [(family, group) for family in FAMILIES.values() for group in family.sets]


@pytest.fixture(scope="module")
def cases():
    return [make_case(Draw(5, "text_confusable", index)) for index in range(128)]


def showing(cases, truth):
    return next(case for case in cases if case.truth == truth)


def outcome(case, reply):
    return grade_reply(case, TRACK.wordings(case, Variant())[0], Reply(reply))


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 2**32), st.integers(0, 3), st.none() | st.just(8) | st.floats(8, 96))
def test_each_candidate_is_the_truth_equally_often_at_each_size_and_in_each_font(seed, lap, level):
    truths = defaultdict(Counter)
    for index in range(128 * lap, 128 * (lap + 1)):
        card, size = deal_card(Draw(seed, "text_confusable", index, level))
        assert size >= card.lookalikes.least_sizes[card.font]
        truths[size, card.font, card.candidates][card.truth] += 1
    for (_, _, candidates), counts in truths.items():
        assert len({counts[candidate] for candidate in candidates}) == 1


@pytest.mark.parametrize("seed", range(8))
def test_the_first_128_cases_show_every_lookalike(seed):
    shown = {deal_card(Draw(seed, "text_confusable", index))[0].truth for index in range(128)}
    assert shown == {text for _, group in SETS for text in group.names}


def test_each_run_of_eight_cases_covers_the_sizes(cases):
    for start in range(0, 128, 8):
        assert {case.level for case in cases[start : start + 8]} == set(TRACK.axis.levels)


@pytest.mark.parametrize(("family", "group"), SETS, ids=["/".join(group.names) for _, group in SETS])
def test_a_set_is_used_only_where_its_pixels_clearly_differ(family, group):
    for font, least in group.least_sizes.items():
        assert covers(font, "".join([*group.names, *family.neighbours]))
        for size in {least, least + 0.125, least + 0.5, *(n for n in (10, 13, 17) if n > least)}:
            inks = [ink_of(glyph_image(text, font, size))[0] for text in group.names]
            assert min(clear_pixels(*pair) for pair in combinations(inks, 2)) >= LEAST_CLEAR_PIXELS


def test_twins_in_the_wrong_font_are_a_flaw(cases):
    case = showing(cases, "l")
    image = Image.new("RGB", case.size, "white")
    image.paste(glyph_image("l", "sans", 12), (99, 99))
    attributes = {"font": "sans", "box": [99, 99, 120, 120]}
    unfair = replace(case, images=(Picture.from_image(image),), level=12, attributes=attributes)
    assert TRACK.flaw(case) is None
    assert TRACK.flaw(unfair) == "only 0 pixels clearly tell l from I"


@pytest.mark.parametrize("level", [8, 11.3, 96])
def test_a_chosen_level_gives_a_fair_case_that_the_oracle_solves(level):
    for index in range(3):
        case = make_case(Draw(6, "text_confusable", index, level))
        assert (case.level, case.size, TRACK.flaw(case)) == (level, (896, 672), None)
        assert pixel_oracle(Question(case.prompt, (case.images[0].png(),))) == f"Answer: {case.truth}"


def test_the_oracle_tells_every_lookalike_at_its_smallest(cases):
    smallest = {case.truth: case for case in sorted(cases, key=lambda case: -case.level)}
    for truth, case in smallest.items():
        assert pixel_oracle(Question(case.prompt, (case.images[0].png(),))) == f"Answer: {truth}"


def test_the_oracle_reads_nothing_into_a_blank_page(cases):
    blank = encode_png(Image.new("RGB", (896, 672), "white"))
    assert "Answer:" not in pixel_oracle(Question(cases[0].prompt, (blank,)))


def test_the_blind_baseline_earns_exactly_chance(cases):
    earned = sum(score_reply(case, blind(Question(case.prompt))) for case in cases)
    assert earned == pytest.approx(sum(map(TRACK.chance, cases)))


def test_every_candidate_is_read_as_itself_in_the_forms_that_the_prompt_suggests(cases):
    for case in {case.truth: case for case in cases}.values():
        name = next(group.names[case.truth] for _, group in SETS if case.truth in group.names)
        for said in (case.truth, f'"{case.truth}"', f'"{case.truth}" ({name})', name):
            assert outcome(case, f"Answer: {said}").answer == case.truth, said


@pytest.mark.parametrize(
    ("truth", "said", "score"),
    [
        ("🔒", "🔒\ufe0f", 1),
        ("🔒", "🔒\ufe0e", 1),
        ("🔒", "🔓\ufe0f", 0),
        ("O", "o", 0),
        ("O", "О", 0),
        ("0", "０", 0),
        ("I", "l", 0),
        ("m", "rn", 0),
        ("O", "O or 0", 0),
    ],
)
def test_only_variation_selectors_are_forgiven(cases, truth, said, score):
    assert score_reply(showing(cases, truth), f"Answer: {said}") == score


def test_the_confusion_table_sets_apart_other_and_missing_answers(cases):
    case = showing(cases, "O")
    metrics = TRACK.metrics([outcome(case, reply) for reply in ("Answer: O", "Answer: 0", "Answer: Q", "")])
    assert metrics.keys() == TRACK.captions.keys()
    assert metrics["confusion"] == {"O": {"(none)": 1, "(other)": 1, "0": 1, "O": 1}}
    assert metrics["by_set"] == {"O/0": 0.25}


def test_trials_carry_their_script_and_chance(cases):
    trials = [next(iter(TRACK.trials(outcome(showing(cases, text), "Answer: 巳")))) for text in "巳5🐫"]
    assert [(trial.series, trial.chance, trial.success) for trial in trials] == [
        ("Chinese", 1 / 3, True),
        ("Latin", 1 / 2, False),
        ("emoji", 1 / 2, False),
    ]


@pytest.mark.parametrize(
    ("offered", "reply", "expected"),
    [
        ("🍎", "The middle symbol is the red apple.", "🍎"),
        ("🍎", "It is not the red apple. It is the Tomato.", "🍅"),
        ("🍎", "It is the red apple or the tomato.", None),
        ("🍎", "It is not the red apple.", None),
        ("😐", "The middle symbol is the neutral face, eyes open.", "😐"),
        ("🍎", "Answer: apple or tomato", None),
        ("🍎", "The middle symbol is a tomato-red apple.", None),
        ("🍎", "The middle symbol is an apple with a tomato-like color.", None),
        ("🔒", "Answer: open or closed padlock", None),
        ("🐪", "Answer: camel with one hump or two", None),
        ("🕑", "Answer: clock at two or four", None),
        ("📪", "Answer: mailbox, flag lowered or raised", None),
        ("人", "Answer: rén", "人"),
        ("📪", "Answer: flag raised", "📫"),
        ("📪", "Answer: mailbox", None),
    ],
)
def test_a_candidate_is_known_by_any_name_that_is_its_alone(offered, reply, expected):
    case = next(case for case in load_dataset(tracks=[TRACK.name]) if f'"{offered}"' in case.prompt)
    assert TRACK.wordings(case, Variant())[0].read(reply) == expected
