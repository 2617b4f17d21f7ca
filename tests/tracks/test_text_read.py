from collections import Counter
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops

from spot_diff_bench import Question, Reply, score_reply
from spot_diff_bench.core.images import Picture, encode_png
from spot_diff_bench.tracks import Draw, Variant
from spot_diff_bench.tracks.drawing.text import covers, text_mask
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.kit.transcription import character_accuracy
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.text_confusable.lookalikes import FAMILIES
from spot_diff_bench.tracks.text_read import INKS, SCRIPTS, TRACK


@pytest.fixture(scope="module")
def cases():
    return [make_case(Draw(5, "text_read", index)) for index in range(126)]


def outcome(case, reply):
    return grade_reply(case, TRACK.wordings(case, Variant())[0], Reply(reply))


def test_126_cases_hold_each_combination_once(cases):
    factors = ("script", "contrast", "font")
    assert len({(case.level, *(case.attributes[name] for name in factors)) for case in cases}) == 126


def test_short_prefixes_cover_the_sizes_and_scripts(cases):
    assert {case.level for case in cases[:7]} == {24, 16, 12, 10, 8, 7, 6}
    assert len({(case.level, case.attributes["script"]) for case in cases[:14]}) == 14


def test_the_prompt_says_nothing_but_the_script(cases):
    assert sorted(Counter(case.prompt for case in cases).values()) == [63, 63]


@pytest.mark.parametrize("script", SCRIPTS.values(), ids=SCRIPTS)
def test_the_characters_are_in_every_font_and_none_is_a_lookalike(script):
    lookalikes = {text for family in FAMILIES.values() for group in family.sets for text in group.names}
    assert len(set(script.characters)) == len(script.characters)
    assert not set(script.characters) & (lookalikes | set("cCkKpPsSuUvVwWxXzZ"))
    assert all(covers(font, script.characters) for font in script.fonts)


@pytest.mark.parametrize("font", SCRIPTS["Chinese"].fonts)
def test_no_two_chinese_characters_are_nearly_one_shape(font):
    def greatest_likeness(characters):
        shapes = np.array([np.asarray(text_mask(text, font, 12), float).ravel() for text in characters])
        shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
        return np.triu(shapes @ shapes.T, 1).max()

    assert greatest_likeness(SCRIPTS["Chinese"].characters) < 0.9 < greatest_likeness("土士")


def test_the_inks_have_their_documented_contrast():
    ratios = [
        1.05 / ((((grey / 255 + 0.055) / 1.055) ** 2.4 if grey else 0) + 0.05) for grey in INKS.values()
    ]
    assert ratios == pytest.approx([21, 4.5, 2], abs=0.05)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 2**32), st.integers(0, 9999), st.sampled_from([5, 64]) | st.floats(5, 64))
def test_any_level_gives_a_fair_case_inside_its_box(seed, index, level):
    case = make_case(Draw(seed, "text_read", index, level))
    assert (case.level, case.size) == (level, (896, 672))
    assert TRACK.flaw(case) is None
    ink, box = ImageChops.invert(case.images[0].open()).getbbox(), case.attributes["box"]
    assert box[0] <= ink[0] and box[1] <= ink[1] and ink[2] <= box[2] and ink[3] <= box[3]


def test_a_faint_or_cut_off_line_is_a_flaw(cases):
    image = cases[0].images[0].open()
    faded = image.point(lambda value: 255 - (255 - value) // 16)
    cut = ImageChops.offset(image, -cases[0].attributes["box"][0] - 9, 0)
    assert "darkest pixel" in TRACK.flaw(replace(cases[0], images=(Picture.from_image(faded),)))
    assert "edge" in TRACK.flaw(replace(cases[0], images=(Picture.from_image(cut),)))


@pytest.mark.parametrize(
    ("said", "score"),
    [
        ("hed7JHTN", 1),
        ("hed7 JHTN", 1),
        ("hed7JHTn", 0.3 * 7 / 8),
        ("ed7JHTN", 0.3 * 7 / 8),
        ("hed7JHTN44", 0.3 * 8 / 10),
        ("ｈed7JHTN", 0.3 * 7 / 8),
        ("zzzz", 0),
    ],
)
def test_the_score_weighs_exact_match_and_character_accuracy(cases, said, score):
    assert score_reply(replace(cases[0], truth="hed7JHTN"), f"Answer: {said}") == pytest.approx(score)


@settings(derandomize=True, deadline=None)
@given(st.text("ab山🙂", max_size=7), st.text("ab山🙂", max_size=7))
def test_character_accuracy_follows_the_definition_of_edit_distance(first, second):
    @cache
    def distance(a, b):
        if not a or not b:
            return len(a) + len(b)
        return min(distance(a[1:], b) + 1, distance(a, b[1:]) + 1, distance(a[1:], b[1:]) + (a[0] != b[0]))

    longer = max(len(first), len(second), 1)
    assert character_accuracy(first, second) == pytest.approx(1 - distance(first, second) / longer)


def test_a_huge_answer_that_holds_the_truth_earns_next_to_nothing(cases):
    answer = "\ud800" + "z" * 999_991 + "hed7JHTN"
    grade = TRACK.grade(replace(cases[0], truth="hed7JHTN"), answer)
    assert grade.details == {"exact": False, "character_accuracy": pytest.approx(8e-6)}


def test_metrics_keep_unparsed_replies_in_the_denominator(cases):
    outcomes = [
        outcome(case, f"Answer: {case.truth}" if case.attributes["script"] == "English" else "")
        for case in cases
    ]
    metrics = TRACK.metrics(outcomes)
    assert metrics.keys() == TRACK.captions.keys()
    assert (metrics["exact"], metrics["character_accuracy"]) == (0.5, 0.5)
    assert metrics["by_script"] == {"Chinese": 0, "English": 1}
    assert metrics["by_contrast"] == {"high": 0.5, "low": 0.5, "medium": 0.5}
    assert (metrics["by_font"]["mono"], metrics["by_font"]["cjk_sans"]) == (1, 0)


def test_thresholds_take_exact_matches_at_high_contrast_by_script(cases):
    trials = [trial for case in cases for trial in TRACK.trials(outcome(case, f"Answer: {case.truth[1:]}"))]
    assert Counter(trial.series for trial in trials) == {"English": 21, "Chinese": 21}
    assert not any(trial.success for trial in trials)


def test_guessing_earns_the_stated_chance(cases):
    rng = Random(0)
    earned = [score_reply(case, TRACK.guess(case.prompt, rng)) for case in cases * 20]
    assert np.mean(earned) == pytest.approx(np.mean([TRACK.chance(case) for case in cases]), rel=0.15)


def test_the_oracle_reads_every_size_in_both_scripts(cases):
    between_levels = [make_case(Draw(5, "text_read", index, 6.4)) for index in range(3)]
    for case in cases[:14] + between_levels:
        assert pixel_oracle(Question(case.prompt, (case.images[0].png(),))) == f"Answer: {case.truth}"


def test_the_oracle_reads_nothing_into_a_blank_page(cases):
    blank = encode_png(Image.new("RGB", (896, 672), "white"))
    assert "Answer:" not in pixel_oracle(Question(cases[0].prompt, (blank,)))
