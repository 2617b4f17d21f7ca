"""vdiff's strengths below faint: their amounts, their fairness, and their pixels."""

import hashlib
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np
import pytest
from PIL import Image

from spot_diff_bench import score_reply
from spot_diff_bench.datasets.audit.inspection import inspect_case
from spot_diff_bench.tracks import Draw, Variant, get_track
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.oracle import pixel_oracle
from spot_diff_bench.tracks.vdiff import low_level, objects, semantic
from spot_diff_bench.tracks.vdiff.changes import DIVISORS, diluted
from spot_diff_bench.tracks.vdiff.photos import BUNDLED
from spot_diff_bench.tracks.vdiff.plan import FAINT, FINE_IDENTICAL, FINE_STRENGTHS, LOW_LEVEL

TRACK = get_track("vdiff")
CATEGORIES = {"position", "motion", "regional_color", "substitution_size", *LOW_LEVEL}
ENDS = (FINE_STRENGTHS[0], FINE_STRENGTHS[-1])


@cache
def cases(level):
    """One of each category."""
    return [make_case(Draw(5, "vdiff", index, level)) for index in range(len(CATEGORIES))]


def moments(radius=40, angle=20, offset=(0.2, -0.3)):
    """The area, the centre and the slant in degrees of a drawn pencil."""
    alpha = np.asarray(objects.draw_object("pencil", radius, angle, offset=offset))[..., 3] / 255
    y, x = np.indices(alpha.shape) - (len(alpha) - 1) / 2
    centre = np.array([np.average(axis, weights=alpha) for axis in (x, y)])
    from_centre = x - centre[0] + 1j * (y - centre[1])
    return alpha.sum(), centre, np.angle((alpha * from_centre**2).sum(), deg=True) / 2


@pytest.mark.parametrize("level", ENDS)
def test_each_gradable_category_is_dealt_without_a_flaw_and_the_oracle_answers_it(level):
    assert {case.attributes["category"] for case in cases(level)} == CATEGORIES
    for case in cases(level):
        assert inspect_case(case).flaw is None
        assert score_reply(case, pixel_oracle(TRACK.wordings(case, Variant())[0].question(case))) == 1


@pytest.mark.parametrize("level", ENDS)
def test_an_identical_pair_has_the_options_and_the_picture_of_a_changed_one(level):
    for same, changed in zip(cases(FINE_IDENTICAL), cases(level), strict=True):
        assert same.attributes["category"] == "identical"
        assert set(TRACK.options(same).values()) == set(TRACK.options(changed).values())
        assert same.images[0] == same.images[1]
        assert same.images[0] in changed.images


def test_only_the_fine_strengths_are_excused_from_showing():
    case = cases(FINE_STRENGTHS[-1])[0]
    assert "too faint" in TRACK.flaw(replace(case, level="faint"))
    assert "identical" in TRACK.flaw(replace(case, images=case.images[:1] * 2))


@pytest.mark.parametrize("strength", range(FAINT + 1, FAINT + 1 + len(FINE_STRENGTHS)))
def test_a_move_a_turn_and_a_zoom_measure_what_they_should(strength):
    move, turn, ratio = (table[strength] for table in (semantic.MOVES, semantic.TURNS, semantic.SIZE_RATIOS))
    area, centre, slant = moments()
    assert moments(offset=(0.2 + move, -0.3))[1] - centre == pytest.approx([move, 0], abs=move / 5)
    assert moments(offset=(0.2, move - 0.3))[1] - centre == pytest.approx([0, move], abs=move / 5)
    assert moments(angle=20 + turn)[2] - slant == pytest.approx(turn, rel=0.2)
    assert np.sqrt(moments(radius=40 * ratio)[0] / area) - 1 == pytest.approx(ratio - 1, rel=0.3)


@pytest.mark.parametrize("divisor", DIVISORS)
def test_a_diluted_change_is_its_share_of_the_whole_on_average(divisor):
    wholes = low_level.illumination(Random(1), FAINT, Image.new("RGB", (448, 448), "#808080"))
    for whole, part in zip(wholes, diluted(Random(2), wholes, divisor), strict=True):
        step = (np.mean(whole.draw(1)) - np.mean(whole.draw(-1))) / 2
        assert np.mean(part.draw(1)) - np.mean(part.draw(0)) == pytest.approx(step / divisor, rel=0.05)


def test_a_users_photos_take_the_fine_strengths():
    made = [make_case(Draw(5, "vdiff", index, FINE_STRENGTHS[-1], BUNDLED[:1])) for index in range(4)]
    assert {case.attributes["category"] for case in made} == set(LOW_LEVEL)
    assert [TRACK.flaw(case) for case in made] == [None] * 4


def test_the_pixels_are_the_same_under_every_pillow_and_numpy():
    digests = "".join(image.digest for level in ENDS for case in cases(level) for image in case.images)
    assert hashlib.sha256(digests.encode()).hexdigest()[:16] == "a80d68f1a6cc1ab1"
