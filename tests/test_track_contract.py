"""What every registered track must do."""

import subprocess
import sys
from collections import Counter
from random import Random

import pytest

from spot_diff_bench import generate, load_dataset, score_reply
from spot_diff_bench.core.case import COORDS, Reply
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.models.blind import blind
from spot_diff_bench.tracks import (
    CANVAS,
    FIRST_TRACKS,
    Draw,
    Variant,
    get_track,
    track_names,
    track_of_prompt,
)
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.making import make_case

VARIANTS = [*(Variant(coords=coords) for coords in COORDS), Variant(circular=True)]


@pytest.fixture(params=track_names())
def track(request):
    return get_track(request.param)


@pytest.fixture
def cases(track):
    """Those of each split that has its own, and fresh ones of a track that is in none."""
    splits = [name for name in ("lite", "hard") if track.name in load_freeze().split(name).tracks]
    frozen = [case for name in splits for case in load_dataset(split=name, tracks=[track.name])]
    return frozen or [make_case(Draw(3, track.name, index)) for index in range(16)]


def test_the_truth_written_as_a_reply_scores_one_in_every_wording(track, cases):
    for case in cases:
        assert track.wordings(case, Variant())[0].prompt == case.prompt
        for variant in VARIANTS:
            for wording in track.wordings(case, variant):
                assert grade_reply(case, wording, Reply(wording.write(case.truth))).grade.score == 1, case.id


def test_a_refusal_an_empty_reply_and_an_echoed_prompt_score_zero(cases):
    for case in cases[:24]:
        for reply in ("", "I'm sorry, I can't help with that.", case.prompt):
            assert score_reply(case, reply) == 0, (case.id, reply)


def test_a_prompt_names_its_track_and_leaks_no_id(track, cases):
    for case in cases:
        assert track_of_prompt(case.prompt) is track
        assert case.id not in case.prompt
        assert len(case.images) == track.image_count


def test_a_small_set_is_a_prefix_of_a_large_one_and_another_seed_shares_nothing(track, tmp_path):
    def digests(name, n, seed):
        generate(tmp_path / name, tracks=[track.name], n=n, seed=seed, workers=1)
        return [(case.images, case.digest()) for case in load_dataset(tmp_path / name)]

    small, large, other = digests("small", 2, 5), digests("large", 4, 5), digests("other", 2, 6)
    assert small == large[:2]
    assert not {images for images, _ in large} & {images for images, _ in other}


def test_the_blind_baseline_scores_near_the_stated_floor(track, cases):
    scores = []
    for case in cases:
        wording = track.wordings(case, Variant())[0]
        outcome = grade_reply(case, wording, Reply(blind(wording.question(case))))
        assert outcome.answer is not None
        guesses = [
            wording.no_difference or track.guess(case.prompt, Random(f"{case.id}{i}")) for i in range(8)
        ]
        scores += [score_reply(case, guess) for guess in guesses]
    assert sum(scores) / len(scores) == pytest.approx(sum(map(track.chance, cases)) / len(cases), abs=0.06)


@pytest.mark.parametrize("name", [name for name in track_names() if get_track(name).axis])
def test_an_axis_takes_any_level_within_its_bounds(name):
    track = get_track(name)
    low, high = track.axis.bounds
    for level in (low, (2 * low + high) / 3, high):
        for index in range(2):
            case = make_case(Draw(3, name, index, level))
            assert case.level in (level, track.axis.nearest(level), *track.named_levels)
            assert case.size == CANVAS or name == "screen"
            assert track.check(case) is None


@pytest.mark.parametrize("name", [name for name in FIRST_TRACKS if get_track(name).axis])
def test_lite_covers_the_default_levels_evenly(name):
    track = get_track(name)
    counts = Counter(
        case.level for case in load_dataset(tracks=[name]) if case.level not in track.named_levels
    )
    assert set(counts) == set(track.axis.levels)
    assert max(counts.values()) <= 3 * min(counts.values())


def test_the_oracle_has_opencv_whole_before_its_threads_start():
    script = "import sys, spot_diff_bench.tracks.oracle; sys.modules['cv2'].typing"
    subprocess.run([sys.executable, "-c", script], check=True)
