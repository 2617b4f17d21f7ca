from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import load_dataset, score_reply
from spot_diff_bench.tracks import Draw, Variant, get_track
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle


@pytest.mark.parametrize("name", ["change_spot", "count", "color", "relative_size"])
@settings(max_examples=20)
@given(seed=st.integers(0, 10**9), index=st.integers(0, 10**6))
def test_the_oracle_finds_the_truth_in_fresh_pixels(name, seed, index):
    case = make_case(Draw(seed, name, index))
    question = get_track(name).wordings(case, Variant())[0].question(case)
    assert score_reply(case, pixel_oracle(question)) == 1


def test_counts_vary_within_each_level_and_half_are_twenty_or_fewer():
    cases = load_dataset(tracks=["count"])
    assert sum(case.truth <= 20 for case in cases) == 24
    assert (min(case.truth for case in cases), max(case.truth for case in cases)) == (3, 40)
    for level in {case.level for case in cases}:
        assert len({case.truth for case in cases if case.level == level}) >= 3


def test_each_colour_meets_each_condition_and_in_larger_sets_each_size():
    track, cases = get_track("color"), load_dataset(tracks=["color"])
    assert len({(case.truth, case.attributes["condition"]) for case in cases}) == 33
    assert track.why_no_threshold(cases)
    larger = cases + [make_case(Draw(42, "color", index)) for index in range(33, 99)]
    assert len({(case.truth, case.attributes["condition"], case.level) for case in larger}) == 99
    assert track.why_no_threshold(larger) is None


def test_sides_are_balanced_at_each_ratio_and_the_pixels_have_that_ratio():
    cases = load_dataset(tracks=["relative_size"])
    assert set(Counter((case.level, case.truth) for case in cases).values()) == {3}
    for case in cases:
        grey = np.asarray(case.images[0].open().convert("L"), int)
        halves = np.array_split(abs(grey - grey[0, 0]), 2, axis=1)
        left, right = (half.sum() ** 0.5 for half in halves)
        measured = left / right if case.truth == "left" else right / left
        assert measured - 1 == pytest.approx(case.level - 1, rel=0.25)
        (top_a, bottom_a), (top_b, bottom_b) = (np.flatnonzero(half.any(axis=1))[[0, -1]] for half in halves)
        assert min(abs(top_a - top_b), abs(bottom_a - bottom_b)) >= 20
    widths = [width for case in cases for width in case.attributes["widths"]]
    assert max(widths) > 5 * min(widths)


def test_a_count_of_other_objects_is_no_answer():
    case = load_dataset(tracks=["count"], limit=1)[0]
    other = "red" if case.attributes["color"] != "red" else "blue"
    wanted = " ".join(case.prompt.split()[2:4])
    assert score_reply(case, f"I see {case.truth} {other} circles and some {wanted}.") == 0
    assert score_reply(case, f"I see {case.truth} {wanted} and 99 {other} circles.") == 1
