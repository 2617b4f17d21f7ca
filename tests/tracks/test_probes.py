"""Probes on real images: they are fair, the same everywhere, and their answers are read one by one."""

import hashlib
import json
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import Reply, audit, generate, gold_reply, load_dataset, run, score_reply
from spot_diff_bench.tracks import Draw, Variant, get_track, track_of
from spot_diff_bench.tracks.grading import grade_reply
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.probes.series import PACKS, pack_files
from spot_diff_bench.tracks.probes.survey import survey

TRACKS = ("text_read", "text_faint", "tint", "shift", "point")


def ladder(name, series="pages"):
    axis = get_track(name).for_series(series).axis
    return tuple(axis.nearest(level) for level in np.geomspace(*axis.bounds, 6).tolist())


@pytest.fixture(scope="module")
def cases():
    return {name: make_case(Draw(3, name, 4, series="pages", probes=ladder(name))) for name in TRACKS}


@pytest.mark.parametrize("pack", PACKS)
def test_each_image_of_a_pack_has_a_credit_and_a_fair_place_for_every_track(pack):
    files = pack_files(pack)
    found, credits = survey(files[0].parent), (files[0].parents[1] / "CREDITS.md").read_text("utf-8")
    assert len(found.images) == len(files) >= 12
    assert not any(image.unfit for image in found.images)
    assert all(file.stem in credits for file in files)


def test_the_packs_are_small():
    assert sum(file.stat().st_size for file in pack_files("pages")[0].parents[1].rglob("*.*")) <= 6e6


@pytest.mark.parametrize("pack", PACKS)
@pytest.mark.parametrize("name", TRACKS)
def test_the_oracle_finds_every_probe_from_one_end_of_the_axis_to_the_other(name, pack):
    case = make_case(Draw(1, name, TRACKS.index(name), series=pack, probes=ladder(name)))
    track = track_of(case)
    reply = pixel_oracle(track.wordings(case, Variant())[0].question(case))
    assert (score_reply(case, reply), track.flaw(case), track.check(case)) == (1, None, None)
    assert sorted(case.attributes["levels"]) == pytest.approx(ladder(name))
    assert "<" not in case.prompt


def test_a_pack_gives_the_same_pixels_on_every_machine(cases):
    """The board replays charts on packs, so a change here needs a new method."""
    assert (
        hashlib.sha256("".join(case.digest() for case in cases.values()).encode()).hexdigest()[:12]
        == "dbd1069935b3"
    )


@settings(max_examples=10)
@given(st.integers(300, 700), st.integers(300, 700), st.sampled_from(TRACKS), st.sampled_from([1, 6]))
def test_probes_fit_any_image_that_is_not_skipped(tmp_path_factory, width, height, name, count):
    path = tmp_path_factory.mktemp("image") / "a.png"
    Image.open(pack_files("documents")[1]).crop((60, 200, 60 + width, 200 + height)).save(path)
    found = survey(path)
    if found.fit_for(name):
        probes = ladder(name, "images-4000x3000-abcdef")[::-1][:count]
        case = make_case(Draw(1, name, 0, sources=(path,), series=found.series, probes=probes))
        assert (case.size, len(case.truth), track_of(case).flaw(case)) == ((width, height), count, None)
        assert (
            score_reply(case, pixel_oracle(track_of(case).wordings(case, Variant())[0].question(case))) == 1
        )


@pytest.mark.parametrize("name", ["tint", "shift"])
def test_neither_image_is_the_original_and_most_of_what_is_altered_is_no_probe(name, cases):
    case, original = cases[name], np.asarray(Image.open(pack_files("pages")[4]).convert("RGB"))
    for picture in case.images:
        altered = (np.asarray(picture.open()) != original).any(axis=2)
        every = altered.sum()
        for left, top, right, bottom in case.truth:
            altered[top:bottom, left:right] = False
        assert altered.sum() > every / 2


def test_a_tint_is_as_strong_as_its_level(cases):
    first, second = (np.asarray(picture.open(), int) for picture in cases["tint"].images)
    facts = cases["tint"].attributes
    for level, (left, top, right, bottom) in zip(facts["levels"], facts["boxes"], strict=True):
        assert np.abs(first - second)[top:bottom, left:right].max() == level


def found_by(case, text, ending="stop"):
    track = track_of(case)
    outcome = grade_reply(case, track.wordings(case, Variant())[0], Reply(text, ending))
    return [trial.success for trial in track.trials(outcome)] if outcome.answer else outcome.status


@given(
    st.lists(st.integers(0, 5), min_size=1, unique=True),
    st.sampled_from([" ", ", ", "; ", "\n", "\n- ", "`, `"]),
    st.sampled_from(["Answer: ", "I looked at each frame.\n\n**Answer:** ", "Answer:\n", ""]),
)
def test_a_code_that_is_left_out_is_a_miss_and_the_rest_count(cases, named, joint, lead):
    case = cases["text_read"]
    reply = lead + joint.join(case.truth[place] for place in named)
    assert found_by(case, reply) == [place in named for place in range(6)]


@given(
    st.lists(st.integers(0, 5), min_size=1, unique=True),
    st.sampled_from(["[{}, {}]", "({},{})", '{{"x": {}, "y": {}}}']),
    st.sampled_from(["Answer: [{}]", "Answer: {}", "```json\n[{}]\n```"]),
)
def test_a_point_that_is_left_out_is_a_miss_and_the_rest_count(cases, named, point, reply):
    case = cases["point"]
    text = reply.format(", ".join(point.format(*case.truth[place][:2]) for place in named))
    assert found_by(case, text) == [place in named for place in range(6)]


def test_more_points_than_probes_earn_nothing_more(cases):
    case = cases["tint"]
    right = json.loads(gold_reply(case).removeprefix("Answer: "))
    assert found_by(case, f"Answer: {[[0, y] for y in range(5)] + right}").count(True) == 1
    assert found_by(case, f"{[[0, 0], *right]}") == "unparsed"


@pytest.mark.parametrize("name", ["text_read", "shift"])
def test_a_list_that_was_cut_off_is_no_row_of_misses(name, cases):
    whole = gold_reply(cases[name])
    for end in islice((place for place, char in enumerate(whole) if char == " "), 1, None):
        assert found_by(cases[name], whole[: end + 1], "length") == "truncated"
    assert found_by(cases[name], whole + "\nThat is all, and", "length") == [True] * 6


@pytest.mark.parametrize("name", TRACKS)
def test_a_reply_with_no_answer_is_unparsed(name, cases):
    for reply in ("", "I cannot make out anything there.", cases[name].prompt):
        assert found_by(cases[name], reply) == "unparsed"


def test_a_pack_makes_a_dataset_that_can_be_audited_and_run(tmp_path):
    generate(tmp_path / "cases", tracks=["point:pages"], n=6, seed=5, workers=1)
    assert audit(tmp_path / "cases")[0].ok
    cases = load_dataset(tmp_path / "cases", limit=2)
    assert run("pixel_oracle", cases, tmp_path / "a", coords="norm1000").tracks["point"].score == 1
    assert run("blind", cases, tmp_path / "b").tracks["point"].status["answered"] == 2
