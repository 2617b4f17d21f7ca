"""The tracks and levels that reach beyond the best models: each level is what its unit says."""

import math
from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import score_reply
from spot_diff_bench.core.case import COORDS
from spot_diff_bench.tracks import LATER_TRACKS, Draw, Variant, get_track
from spot_diff_bench.tracks.drawing.shapes import bar, fill_polygon, outline
from spot_diff_bench.tracks.kit.panels import BODIES, inset
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.trace import TERMINALS, route_wires


def pixels(case):
    return [np.asarray(image.open(), int) for image in case.images]


def oracle_score(case, coords="pixel"):
    question = get_track(case.track).wordings(case, Variant(coords))[0].question(case)
    return score_reply(case, pixel_oracle(question), coords=coords)


@pytest.mark.parametrize("name", [*LATER_TRACKS, "text_read", "count", "relative_size"])
def test_the_oracle_passes_from_one_end_of_the_axis_to_the_other(name):
    track = get_track(name)
    low, high = track.axis.bounds
    for index, level in enumerate((low, math.sqrt(low * high), high)):
        case = make_case(Draw(20261, name, index, level, series=next(iter(track.series), None)))
        assert (oracle_score(case), track.flaw(case)) == (1, None), (case.id, level)


@settings(max_examples=30)
@given(
    st.sampled_from(["triangle", "star", "circle", "square"]),
    st.floats(2, 60),
    st.floats(0, 1),
    st.floats(0, 1),
)
def test_a_polygon_inks_its_exact_area_wherever_it_lies(shape, width, x, y):
    points = [(px + 40 + x, py + 40 + y) for px, py in outline(shape, width)]
    image = Image.new("RGB", (80, 80))
    fill_polygon(image, points, (255, 255, 255))
    area = abs(sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise([*points, points[0]]))) / 2
    assert np.asarray(image)[..., 0].sum() / 255 == pytest.approx(area, abs=0.01 + width / 120)


def test_a_bar_covers_each_edge_pixel_by_its_share():
    image = Image.new("RGB", (6, 3))
    fill_polygon(image, bar((3.25, 1.5), 3, 1, 0), (200, 200, 200))
    assert np.asarray(image)[1, :, 0].tolist() == [0, 50, 200, 200, 150, 0]


@pytest.mark.parametrize("distance", [0.1, 0.5, 3])
def test_a_shift_moves_the_centre_of_its_marker_by_the_level(distance):
    case = make_case(Draw(5, "shift", 0, distance))
    before, after = pixels(case)
    left, top, right, bottom = case.attributes["box"]
    window = np.s_[top:bottom, left:right]
    channel = before[window].min(axis=(0, 1)).argmin()
    ink = [np.maximum(225 - image[window][..., channel], 0) for image in (before, after)]
    centres = [[np.average(places, weights=own) for places in np.indices(own.shape)] for own in ink]
    assert math.dist(*centres) == pytest.approx(distance, rel=0.15)


@pytest.mark.parametrize("levels", [1, 5, 96])
def test_a_tint_changes_some_channel_by_the_level_and_all_of_them_one_way(levels):
    for index in range(3):
        before, after = pixels(make_case(Draw(5, "tint", index, levels)))
        assert np.abs(after - before).max() == levels
        assert (after >= before).all() or (after <= before).all()


@pytest.mark.parametrize("name", ["shift", "tint"])
def test_the_first_image_is_the_same_whichever_panel_is_the_answer(name, monkeypatch):
    firsts = []
    for label in "AM":
        monkeypatch.setattr(type(get_track(name)), "level_and_label", lambda *_, label=label: (32, label))
        case = make_case(Draw(5, name, 0))
        firsts.append(case.images[0])
        assert case.truth == label
    assert firsts[0] == firsts[1]


def test_the_odd_button_differs_in_one_channel_by_the_level():
    case = make_case(Draw(5, "odd_color", 0, 3))
    left, top, _, _ = case.attributes["box"]
    odd = pixels(case)[0][top, left]
    assert sorted(np.abs(odd - case.attributes["usual"])) == [0, 0, 3]


def test_the_odd_line_is_turned_by_the_level_and_the_others_are_parallel():
    case = make_case(Draw(5, "odd_tilt", 0, 0.25))
    angles = {}
    for label, body in BODIES.items():
        left, top, right, bottom = inset(body, 5)
        ink = 255 - pixels(case)[0][top:bottom, left:right, 0]
        vector = np.linalg.eigh(np.cov(np.indices(ink.shape).reshape(2, -1), aweights=ink.ravel()))[1][:, 1]
        angles[label] = math.degrees(math.atan(vector[0] / vector[1]))
    odd = angles.pop(case.truth)
    assert np.ptp(list(angles.values())) < 0.01
    assert abs(odd - np.mean(list(angles.values()))) == pytest.approx(0.25, abs=0.01)


@settings(max_examples=12)
@given(st.integers(1, 120), st.integers(0, 11), st.integers(0, 10**6))
def test_wires_have_their_turns_and_meet_only_by_crossing(turns, asked, seed):
    wires = route_wires(turns, asked, Random(seed))
    assert [wire[0] for wire in wires] == list(TERMINALS)
    passes, corners = Counter(), Counter(corner for wire in wires for corner in wire)
    for wire in wires:
        assert len(wire) == turns + 2
        for stretch, (start, end) in enumerate(pairwise(wire)):
            axis = stretch % 2
            assert start[1 - axis] == end[1 - axis] and start[axis] != end[axis]
            for place in range(min(start[axis], end[axis]) + 1, max(start[axis], end[axis])):
                passes[(place, start[1]) if axis == 0 else (start[0], place), axis] += 1
    assert max(passes.values()) == max(corners.values()) == 1
    assert not corners.keys() & {node for node, _ in passes}


@pytest.mark.parametrize("cells", [12, 6000])
def test_one_digit_of_one_cell_changes(cells):
    case = make_case(Draw(5, "table_cell", 1, cells))
    before, after = pixels(case)
    assert sum(a != b for a, b in zip(str(case.truth), str(case.attributes["was"]), strict=True)) == 1
    left, top, right, bottom = case.attributes["box"]
    after[top:bottom, left:right] = before[top:bottom, left:right]
    assert (before == after).all()


def test_faint_and_noisy_codes_have_their_contrast_and_their_noise():
    faint = make_case(Draw(5, "text_faint", 0, 4))
    left, top, right, bottom = faint.attributes["box"]
    assert np.ptp(pixels(faint)[0][top:bottom, left:right]) == 4
    noisy = make_case(Draw(5, "text_noisy", 0, 0.5))
    left, top, right, bottom = noisy.attributes["box"]
    assert pixels(noisy)[0][top:bottom, right : right + 150].std() == pytest.approx(0.5 * 32, rel=0.1)


def test_a_screen_is_as_wide_as_its_level_and_its_text_stays_12_px():
    small, large = (make_case(Draw(5, "screen", 0, width)) for width in (896, 2560))
    assert (small.size, large.size) == ((896, 504), (2560, 1440))
    assert len({case.attributes["box"][3] - case.attributes["box"][1] for case in (small, large)}) == 1


@pytest.mark.parametrize("coords", COORDS)
def test_one_pixel_can_be_clicked_in_each_convention(coords):
    assert oracle_score(make_case(Draw(5, "point", 0, 1)), coords) == 1


def test_a_click_counts_on_each_pixel_of_the_square_and_on_no_other():
    case = make_case(Draw(5, "point", 0, 2))
    left, top, _, _ = case.truth
    assert [score_reply(case, f"Answer: [{left + x}, {top}]") for x in (-1, 0, 1, 1.9, 2)] == [0, 1, 1, 1, 0]


@pytest.mark.parametrize("ratio", [1.004, 1.0005])
def test_a_ratio_below_a_pixel_is_in_the_ink(ratio):
    for index in range(6):
        case = make_case(Draw(5, "relative_size", index, ratio))
        ink = np.abs(pixels(case)[0] - pixels(case)[0][0, 0]).sum(axis=2)
        small, large = sorted(half.sum() ** 0.5 for half in np.array_split(ink, 2, axis=1))
        assert large / small - 1 == pytest.approx(ratio - 1, rel=0.1)


def test_a_series_gives_only_cases_that_count_towards_its_threshold():
    cases = [make_case(Draw(5, "text_read", index, 4, series="Chinese")) for index in range(12)]
    assert {(case.attributes["script"], case.attributes["contrast"]) for case in cases} == {
        ("Chinese", "high")
    }
