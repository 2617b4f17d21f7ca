"""In a run of fixed cases too, a reply with no answer is no evidence of blindness."""

from dataclasses import replace
from random import Random

import pytest

from spot_diff_bench import compare, score
from spot_diff_bench.scoring.limit_words import tally_limits
from tests.scoring.simulated import write_run

CUT_OFF = {"reply": "The first letter looks like", "finish_reason": "length"}
SIZES = (24, 16, 12, 10, 8, 7, 6)


@pytest.fixture(scope="module")
def reading(lite):
    """84 lines of English text. Scoring looks at no pixels, so one case stands for them all."""
    first = next(
        case
        for case in lite
        if case.track == "text_read"
        and case.attributes.items() >= {"script": "English", "contrast": "high"}.items()
    )
    return [replace(first, id=f"text_read-{index:04d}", level=SIZES[index % 7]) for index in range(84)]


def measured(folder, cases, otherwise, sees=lambda case: case.level >= 10, instead=lambda case: None):
    def observer(case, wording, repeat):
        return instead(case) or (wording.write(case.truth) if sees(case) else otherwise)

    track = score(write_run(folder, cases, observer)).tracks["text_read"]
    return track, track.threshold[0]


def test_cases_that_were_cut_off_leave_a_bound_and_still_score_0(reading, tmp_path):
    track, limit = measured(tmp_path, reading, CUT_OFF, lambda case: case.level >= 12)
    assert limit.text.startswith("text size, English: at least 12 px; finer cases were cut off")
    assert (limit.value, limit.doubtful, track.score) == (None, 48, pytest.approx(3 / 7))


def test_cases_that_were_cut_off_well_past_the_limit_do_not_hide_it(reading, tmp_path):
    _, limit = measured(tmp_path, reading, "Answer: xxxx", instead=lambda case: case.level == 6 and CUT_OFF)
    assert 8 < limit.value < 10
    assert (limit.cause, limit.doubtful) == (None, 12)


def test_saying_that_it_cannot_see_gives_the_limit_of_a_wrong_guess(reading, tmp_path):
    _, frank = measured(tmp_path / "frank", reading, "I cannot read it.")
    _, guesser = measured(tmp_path / "guesser", reading, "Answer: xxxx")
    assert frank == guesser
    assert 8 < frank.value < 10


@pytest.mark.parametrize("echo", ["<the text>.", '"<the text>"'])
def test_echoes_of_the_placeholder_are_no_blindness_and_found_no_ratio(reading, tmp_path, echo):
    _, limit = measured(tmp_path / "echoing", reading, echo, lambda case: Random(case.id).random() < 0.35)
    assert (limit.crossing, limit.cause) == ("unreadable", "unparsed")
    assert "fails" not in limit.text
    measured(tmp_path / "clear", reading, "Answer: xxxx")
    assert compare(tmp_path / "clear", tmp_path / "echoing").limits == []


def test_the_headline_counts_only_sure_bounds_as_sure(reading, tmp_path):
    limits = [
        measured(tmp_path / str(n), reading[:n], "Answer: xxxx", lambda case: False)[1] for n in (14, 84)
    ]
    assert tally_limits(limits) == [
        "For 1 limit it probably fails the easiest level.",
        "For 1 limit it fails even the easiest level.",
    ]
