import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from spot_diff_bench import Reply, load_dataset, score_reply
from spot_diff_bench.tracks import Draw, Variant, get_track
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.kit.boxes import iou, longer_side
from spot_diff_bench.tracks.making import make_case

TRACK = get_track("change_spot")
CASES = load_dataset(tracks=["change_spot"])


def outcome(truth, reply):
    case = replace(CASES[0], truth=truth, attributes={})
    text = reply if isinstance(reply, str) else f"Answer: {json.dumps(reply)}"
    return grade_reply(case, TRACK.wordings(case, Variant())[0], Reply(text))


def test_the_frozen_cases_are_balanced_and_varied():
    assert Counter(case.level for case in CASES) == {**dict.fromkeys(TRACK.axis.levels, 14), "identical": 16}
    assert set(Counter(case.attributes["scene"] for case in CASES).values()) == {32}
    kinds = Counter(change["kind"] for case in CASES for change in case.attributes["changes"])
    assert (len(kinds), min(kinds.values()) >= 15) == (7, True)


@settings(max_examples=25)
@given(st.integers(0, 10**9), st.integers(0, 10**6), st.floats(4, 100))
def test_the_truth_is_the_tight_box_of_each_separate_change(seed, index, level):
    case = make_case(Draw(seed, "change_spot", index, level))
    before, after = (np.asarray(image.open()) for image in case.images)
    changed = (before != after).any(axis=2)
    for x1, y1, x2, y2 in case.truth:
        inside = changed[y1:y2, x1:x2]
        assert all(edge.any() for edge in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
        assert longer_side((x1, y1, x2, y2)) == pytest.approx(level, rel=0.101, abs=0.5)
        inside[:] = False
    assert not changed.any()
    for a, b in combinations(case.truth, 2):
        assert max(a[0] - b[2], b[0] - a[2], a[1] - b[3], b[1] - a[3]) >= 48
    assert TRACK.flaw(case) is None


corners = st.tuples(*[st.integers(0, 6)] * 2, *[st.integers(6, 12)] * 2)
boxes = st.lists(
    corners.map(lambda box: [box[0], box[1], box[0] + box[2], box[1] + box[3]]), min_size=1, max_size=5
)


@given(boxes, boxes)
def test_matching_is_optimal(truth, predicted):
    agree = np.array([[iou(a, b) >= 0.5 for b in predicted] for a in truth])
    hits = agree[linear_sum_assignment(agree, maximize=True)].sum()
    assert outcome(truth, predicted).grade.score == pytest.approx(2 * hits / (len(truth) + len(predicted)))


def test_spraying_boxes_costs_precision_and_buys_no_threshold():
    box = [100, 100, 110, 110]
    assert outcome([box], [box, [101, 100, 111, 110], [300, 300, 310, 310]]).grade.score == 0.5
    grid = [[x, y, x + 10, y + 10] for x in range(0, 880, 30) for y in range(0, 660, 30)]
    (trial,) = TRACK.trials(outcome([box], grid))
    assert trial.chance > 0.8


def test_only_an_empty_list_scores_on_an_identical_pair():
    same = next(case for case in CASES if not case.truth)
    assert [score_reply(same, text) for text in ("Answer: []", "Answer: [[1, 1, 9, 9]]", "Hmm.")] == [1, 0, 0]


def test_the_side_figures_tell_seeing_from_boxing():
    box = [100, 100, 110, 110]
    outcomes = [
        outcome([box], [[97, 97, 113, 113]]),  # loose: IoU 0.39
        outcome([box], [[85, 85, 125, 125]]),  # centred, and far too large
        outcome([box], [[115, 100, 125, 110]]),  # 15 px off
        outcome([box], [[117, 100, 127, 110]]),  # 17 px off
        outcome([box], "I cannot say."),
        outcome([], [box]),
        outcome([], []),
    ]
    metrics = TRACK.metrics(outcomes)
    expected = {
        "f1_iou50": 1 / 7,
        "f1_iou25": 2 / 7,
        "centre_hit": 2 / 5,
        "found": 3 / 5,
        "false_alarm_rate": 0.5,
    }
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)
