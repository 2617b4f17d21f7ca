"""vdiff's cases: their balance, their fairness, and how they are asked and summed up."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import Reply, score_reply
from spot_diff_bench.core.images import Picture
from spot_diff_bench.tracks import Draw, Variant, get_track
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.vdiff import objects, semantic
from spot_diff_bench.tracks.vdiff.plan import LOW_LEVEL, SEMANTIC, STRENGTHS, plan_case
from spot_diff_bench.tracks.vdiff.scene import compose, random_thing
from spot_diff_bench.tracks.vdiff.wording import NO_DIFFERENCE

TRACK = get_track("vdiff")
CATEGORIES = SEMANTIC + LOW_LEVEL
SEEDS = st.integers(0, 2**32)
QUICK = settings(derandomize=True, deadline=None, max_examples=40)


@cache
def block():
    return [make_case(Draw(5, "vdiff", index)) for index in range(120)]


def changed_case():
    return next(case for case in block() if case.level != "identical")


def identical_case():
    return next(case for case in block() if case.level == "identical")


def no_difference_letter(case):
    return next(letter for letter, text in TRACK.options(case).items() if text == NO_DIFFERENCE)


def outcome(case, reply):
    return grade_reply(case, TRACK.wordings(case, Variant())[0], Reply(reply))


def test_a_block_has_three_cases_for_each_category_and_strength_and_thirty_identical_pairs():
    expected = {(category, strength): 3 for category in CATEGORIES for strength in STRENGTHS}
    expected["identical", "identical"] = 30
    assert Counter((case.attributes["category"], case.level) for case in block()) == expected
    assert {case.size for case in block()} == {(448, 448)}


@QUICK
@given(SEEDS, st.integers(0, 50))
def test_every_block_is_balanced_and_so_are_its_prefixes(seed, number):
    plans = [plan_case(Draw(seed, "vdiff", 120 * number + place)) for place in range(120)]
    assert Counter(answer for _, answer in plans) == dict.fromkeys("ABCD", 30)
    assert set(Counter(quartet.no_difference for quartet, _ in plans).values()) == {28, 32}
    assert {quartet.category for quartet, _ in plans[:10]} == set(CATEGORIES)
    assert {quartet.strength for quartet, _ in plans[:10]} == {0, 1, 2}
    for length in 12, 20, 40:
        letters = Counter(answer for _, answer in plans[:length])
        identical = sum(quartet.no_difference == answer for quartet, answer in plans[:length])
        assert all(abs(count - length / 4) <= 3 for count in (*map(letters.__getitem__, "ABCD"), identical))


def test_each_prompt_comes_with_each_answer_and_one_unvarying_image():
    by_quartet = defaultdict(list)
    for index, case in enumerate(block()):
        by_quartet[plan_case(Draw(5, "vdiff", index))[0]].append(case)
    sides = set()
    for cases in by_quartet.values():
        assert sorted(case.truth for case in cases) == list("ABCD")
        assert len({(case.prompt, TRACK.cluster(case)) for case in cases}) == 1
        assert len(set(TRACK.options(cases[0]).values())) == 4
        sides.add(tuple(len({case.images[side] for case in cases}) for side in (0, 1)))
    assert sides == {(1, 4), (4, 1)}


def test_no_case_has_a_flaw():
    assert [(case.id, flaw) for case in block() if (flaw := TRACK.flaw(case) or TRACK.check(case))] == []


def test_a_wrong_or_invisible_change_is_a_flaw():
    changed, identical = changed_case(), identical_case()
    first = changed.images[0]
    nudged = Picture.from_image(first.open().point(lambda value: value + 2))
    assert "too faint" in TRACK.flaw(replace(changed, images=(first, nudged)))
    assert "images differ" in TRACK.flaw(replace(identical, images=changed.images))


def test_low_level_cases_use_photos_and_scenes_and_a_photo_is_one_cluster():
    clusters = {TRACK.cluster(case) for case in block() if case.attributes["offered"] in LOW_LEVEL}
    photos = {name for name in clusters if not name.startswith("scene")}
    assert len(clusters - photos) == 4
    assert len(photos) >= 3
    assert photos <= {"astronaut.png", "chelsea.png", "coffee.png", "rocket.png"}


@pytest.mark.parametrize("level", TRACK.named_levels)
def test_a_chosen_level_is_kept(level):
    cases = [make_case(Draw(5, "vdiff", index, level)) for index in range(4)]
    assert {case.level for case in cases} == {level}
    assert sorted(case.truth for case in cases) == list("ABCD")
    assert [TRACK.flaw(case) for case in cases] == [None] * 4


@QUICK
@given(SEEDS)
def test_things_in_a_scene_are_unique_apart_and_whole(seed):
    rng = Random(seed)
    subjects = [random_thing(rng, name) for name in ("hammer", "apple", "fish")]
    items = compose(rng, subjects, reach=20).items
    names = [item.name for item in items]
    assert names[:3] == ["hammer", "apple", "fish"]
    assert len(set(names)) == len(names) >= 9
    assert all(not set(pair) <= set(names) for pair in objects.LOOKALIKES)
    circles = [(item.x, item.y, item.radius + 20 * (place < 3)) for place, item in enumerate(items)]
    for place, (x, y, radius) in enumerate(circles):
        assert radius < min(x, y, 448 - x, 448 - y)
        assert all(np.hypot(x - u, y - v) > radius + other for u, v, other in circles[:place])


def test_a_positive_angle_turns_clockwise():
    def handle(angle):
        pixels = np.asarray(objects.draw_object("hammer", 40, angle), int)
        rows, columns = np.nonzero((pixels[..., 0] > pixels[..., 2] + 40) & (pixels[..., 3] == 255))
        return np.sign(columns.mean() - 40), np.sign(rows.mean() - 40)

    assert handle(0) == (1, 1)
    assert handle(90) == (-1, 1)


@pytest.mark.parametrize("make", [semantic.presence, semantic.substitution])
def test_a_change_with_no_direction_is_its_own_undoing(make):
    for change in make(Random(1), 0):
        assert change.draw(1) == change.draw(-1) != change.draw(0)


def test_only_one_half_changes_where_an_option_says_so():
    untouched = {"left": np.s_[:, 248:], "right": np.s_[:, :200], "top": np.s_[248:], "bottom": np.s_[:200]}
    cases = [case for case in block() if case.attributes.get("description", "").startswith("Only the")]
    assert cases
    for case in cases:
        other_half = untouched[case.attributes["description"].split()[2]]
        before, after = (np.asarray(image.open())[other_half] for image in case.images)
        assert np.array_equal(before, after)


def test_circular_puts_each_option_under_each_letter_and_reads_back_the_stored_one():
    case = changed_case()
    stored = TRACK.options(case)
    wordings = TRACK.wordings(case, Variant(circular=True))
    assert (
        [wording.prompt for wording in TRACK.wordings(case, Variant())]
        == [case.prompt]
        == [wordings[0].prompt]
    )
    for letter in "ABCD":
        assert sorted(wording.read(f"Answer: {letter}") for wording in wordings) == list("ABCD")
    for wording in wordings:
        assert wording.prompt.endswith("\nAnswer: <letter>")
        assert wording.read(wording.no_difference) == no_difference_letter(case)
        assert wording.read("Answer: E") is None
        for letter, text in TRACK.options(replace(case, prompt=wording.prompt)).items():
            assert stored[wording.read(f"Answer: {letter}")] == text
            assert wording.write(wording.read(f"Answer: {letter}")) == f"Answer: {letter}"


def test_errors_are_split_and_an_unparsed_reply_is_none_of_them():
    changed, identical = changed_case(), identical_case()
    rival = next(letter for letter in "ABCD" if letter not in (changed.truth, no_difference_letter(changed)))
    alarm = next(letter for letter in "ABCD" if letter != identical.truth)
    replies = [(changed, changed.truth), (changed, no_difference_letter(changed)), *[(changed, rival)] * 2]
    replies += [(identical, identical.truth), *[(identical, alarm)] * 3, (changed, "?")]
    metrics = TRACK.metrics([outcome(case, f"Answer: {letter}") for case, letter in replies])
    category = changed.attributes["category"]
    assert metrics["errors"] == {"missed_change": 1, "competing_change": 2, "false_alarm": 3}
    assert metrics["by_category"] == dict.fromkeys(CATEGORIES) | {category: 0.2, "identical": 0.25}
    group, other = ("semantic", "low_level") if category in SEMANTIC else ("low_level", "semantic")
    assert metrics["by_group"] == {group: 0.2, other: None, "identical": 0.25}
    assert set(metrics) == set(TRACK.captions)


def test_always_saying_no_difference_earns_chance():
    replies = (TRACK.wordings(case, Variant())[0].no_difference for case in block())
    assert sum(map(score_reply, block(), replies)) == 30


@pytest.mark.parametrize(
    "fields", [{"truth": "AB"}, {"truth": ["A"]}, {"truth": None}, {"prompt": "A. One.\nB. Two."}], ids=str
)
def test_a_malformed_case_is_refused(fields):
    assert "must" in TRACK.check(replace(changed_case(), **fields))


def test_cues_measure_each_image_alone():
    case = next(case for case in block() if case.attributes["category"] == "illumination")
    corner = Image.new("RGB", (448, 448), "#404040")
    corner.paste("#c0c0c0", (0, 0, 224, 224))
    plain, lit = (
        TRACK.cues(case),
        TRACK.cues(replace(case, images=(case.images[0], Picture.from_image(corner)))),
    )
    assert {name[-1] for name in plain if plain[name] != lit[name]} == {"2"}
    assert lit["imbalance of the halves of image 2"] > 0.5


def test_the_oracle_finds_nearly_every_answer_in_each_category():
    replies = (pixel_oracle(TRACK.wordings(case, Variant())[0].question(case)) for case in block())
    scores = TRACK.metrics(list(map(outcome, block(), replies)))["by_category"]
    assert scores["identical"] == 1
    assert min(scores.values()) >= 8 / 9


def test_the_oracle_follows_the_options_when_they_are_rotated():
    case = next(case for case in block() if case.attributes["category"] == "position")
    for wording in TRACK.wordings(case, Variant(circular=True)):
        assert wording.read(pixel_oracle(wording.question(case))) == case.truth


def test_the_oracle_answers_behind_the_diff_gate():
    case = changed_case()
    question = TRACK.wordings(case, Variant())[0].question(case)
    prompt = question.prompt.replace(f"{no_difference_letter(case)}. {NO_DIFFERENCE}\n", "")
    gated = replace(question, prompt=f"The images differ.\n{prompt}", images=question.images * 2)
    assert score_reply(case, pixel_oracle(gated)) == 1
