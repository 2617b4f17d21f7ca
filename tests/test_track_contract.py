"""What every registered track must do."""

import asyncio
import subprocess
import sys
from collections import Counter
from itertools import islice
from random import Random

import pytest

from spot_diff_bench import generate, load_dataset, open_model, score_reply, stream
from spot_diff_bench.tracks import CANVAS, Variant, get_track, track_names
from tests.support.facts import COORDS, LITE_TRACKS, SPLITS

VARIANTS = [*(Variant(coords=coords) for coords in COORDS), Variant(circular=True)]


@pytest.fixture(scope="module", params=track_names())
def track(request):
    return get_track(request.param)


@pytest.fixture(scope="module")
def cases(track):
    """Those of each split that has its own, and fresh ones of a track that is in none."""
    splits = [name for name in ("lite", "hard") if track.name in SPLITS[name]["tracks"]]
    frozen = [case for name in splits for case in load_dataset(split=name, tracks=[track.name])]
    return frozen or list(islice(stream([track.name], seed=3), 16))


def test_the_truth_written_as_a_reply_scores_one_in_every_wording(track, cases):
    for case in cases:
        assert track.wordings(case, Variant())[0].prompt == case.prompt
        for variant in VARIANTS:
            for wording in track.wordings(case, variant):
                assert track.grade(case, wording.read(wording.write(case.truth))).score == 1, case.id


def test_a_refusal_an_empty_reply_and_an_echoed_prompt_score_zero(cases):
    for case in cases[:24]:
        for reply in ("", "I'm sorry, I can't help with that.", case.prompt):
            assert score_reply(case, reply) == 0, (case.id, reply)


def test_a_prompt_names_its_track_and_leaks_no_id(track, cases):
    for case in cases:
        assert next(name for name in track_names() if get_track(name).marker in case.prompt) == track.name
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
    asked = [(case, track.wordings(case, Variant())[0]) for case in cases]

    async def replies():
        async with open_model("blind") as ask:
            return [await ask(wording.question(case)) for case, wording in asked]

    scores = []
    for (case, wording), reply in zip(asked, asyncio.run(replies()), strict=True):
        assert wording.read(reply.text) is not None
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
        for case in islice(stream([name], seed=3, levels=[level]), 2):
            assert case.level in (level, track.axis.nearest(level), *track.named_levels)
            assert case.size == CANVAS or name == "screen"
            assert track.check(case) is None


@pytest.mark.parametrize("name", [name for name in LITE_TRACKS if get_track(name).axis])
def test_lite_covers_the_default_levels_evenly(name):
    track = get_track(name)
    counts = Counter(
        case.level for case in load_dataset(tracks=[name]) if case.level not in track.named_levels
    )
    assert set(counts) == set(track.axis.levels)
    assert max(counts.values()) <= 3 * min(counts.values())


def test_the_oracle_has_opencv_whole_before_its_threads_start():
    script = """
import asyncio, sys, spot_diff_bench
asyncio.run(spot_diff_bench.open_model("pixel_oracle").__aenter__())
sys.modules["cv2"].typing
"""
    subprocess.run([sys.executable, "-c", script], check=True)
