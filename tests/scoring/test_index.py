import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import composite_index
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.tracks import FIRST_TRACKS

PILOT = dict(zip(FIRST_TRACKS, (0.00, 0.87, 0.63, 1.00, 1.00, 0.92), strict=False))
ALL = PILOT | {"diffspot": 0.4, "vdiff": 0.6}


def test_the_pilot_scores_give_the_published_index():
    assert round(composite_index(PILOT, "core"), 2) == 0.74


@pytest.mark.parametrize(
    ("profile", "expected"), [("balanced", 5.42 / 8), ("change_heavy", 6.42 / 11), ("ocr_heavy", 6.92 / 10)]
)
def test_each_profile_weights_its_tracks(profile, expected):
    assert composite_index(ALL, profile) == pytest.approx(expected)


@pytest.mark.parametrize("scores", [PILOT, ALL | {"vdiff": None}, ALL | {"vdiff": math.nan}, {}])
def test_a_missing_track_makes_the_index_null(scores):
    assert composite_index(scores) is None


def test_a_track_without_weight_may_be_missing():
    assert composite_index({"count": np.float32(0.5)}, {"count": 3, "color": 0}) == 0.5


@pytest.mark.parametrize("score", [87, -0.1, "0.5", math.inf])
def test_a_score_off_the_scale_is_refused(score):
    with pytest.raises(InputError, match="from 0 to 1"):
        composite_index(ALL | {"count": score})


@pytest.mark.parametrize(
    "content",
    [
        b"text_read: 3\ncount: 1\n",
        b"\xef\xbb\xbf# ours\r\n\r\nText-Read: 3.0\r\ncount: '1'\r\n",
        b"name: docs\nweights:\n  text_read: 3e-3\n  count: 1e-3\n  color: 0\n",
        "text_read: 75\ncount: 25\n".encode("utf-16"),
    ],
)
def test_a_profile_file_reads_however_it_was_saved(tmp_path, content):
    (tmp_path / "mine.yaml").write_bytes(content)
    assert composite_index(PILOT, tmp_path / "mine.yaml") == pytest.approx((3 * 0.87 + 1) / 4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("colour: 1", "'colour', which is no track"),
        ("count: -1", "count the weight -1"),
        ("count: .nan", "count the weight nan"),
        ("count: .inf", "count the weight inf"),
        ("count: yes", "count the weight 'yes'"),
        ("count:", "count the weight None"),
        ("count: [1]", r"count the weight \[1\]"),
        ("count: 0\ncolor: 0", "no track a weight above 0"),
        ("count: 1\ncount: 2", "twice"),
        ("- count", "one mapping"),
    ],
)
def test_a_bad_profile_file_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "mine.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        composite_index(ALL, str(tmp_path / "mine.yaml"))


def test_an_unknown_profile_lists_the_known_ones():
    with pytest.raises(InputError, match="balanced, change_heavy, ocr_heavy, core"):
        composite_index(ALL, "balance")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.dictionaries(st.sampled_from(FIRST_TRACKS), st.floats(1e-6, 1e6), min_size=1))
def test_the_index_lies_among_its_scores(weights):
    scores = [ALL[name] for name in weights]
    assert min(scores) - 1e-12 <= composite_index(ALL, weights) <= max(scores) + 1e-12
