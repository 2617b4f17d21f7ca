"""Pairs that invite a false statement."""

from pathlib import Path

import numpy as np
import pytest

from spot_diff_bench import diff_images
from tests.diff.screens import dashboard


def pair(name):
    return sorted(Path(__file__).with_name("images").glob(f"{name}-[ab].*"))


def test_delta_e_ranks_colours_as_the_eye_does_and_the_threshold_keeps_its_scale():
    assert not diff_images(*pair("navy-olive"), delta_e=5).same
    assert diff_images(*pair("two-cyans"), delta_e=5).same
    assert diff_images(*pair("navy-olive"), threshold=0.1).same
    assert not diff_images(*pair("two-cyans"), threshold=0.1).same


def test_an_ignored_box_covers_what_only_one_image_has():
    assert diff_images(*pair("one-row-taller"), ignore=[(0, 100, 200, 101)]).same
    (rest,) = diff_images(*pair("one-row-taller"), ignore=[(0, 100, 150, 101)]).regions
    assert (rest.kind, rest.changed_pixels) == ("image_size", 50)


def test_another_picture_is_not_noise():
    assert [region.describe() for region in diff_images(*pair("unrelated")).regions] == ["content changed"]


def test_a_jpeg_saved_again_is_noise_and_hides_no_word():
    whole, word = diff_images(*pair("resaved")).regions
    assert (whole.kind, word.kind) == ("noise", "content_changed")
    assert word.box == pytest.approx((420, 58, 515, 92), abs=2)


def test_a_rotated_picture_did_not_move():
    assert diff_images(*pair("rotated")).headline() == "the whole image is rotated 90° clockwise"


@pytest.mark.parametrize(
    ("turn", "words"),
    [
        (np.fliplr, "mirrored left to right"),
        (np.flipud, "mirrored top to bottom"),
        (np.rot90, "anticlockwise"),
    ],
)
def test_a_turned_screenshot_is_one_region(turn, words):
    before = np.asarray(dashboard())
    (region,) = diff_images(before, turn(before)).regions
    assert region.describe().endswith(words)


def test_a_button_that_fills_a_small_image_did_not_tint_it():
    assert diff_images(*pair("small-button")).headline() == "recoloured from #2563eb to #dc2626"


def test_a_speck_beside_a_change_is_no_cause():
    after = np.array(dashboard(button="#dc2626"))
    after[380, 600] -= 1
    cause, speck = diff_images(dashboard(), after).regions
    assert (cause.kind, speck.kind, speck.consequence) == ("recoloured", "content_changed", True)


def test_the_mean_change_is_that_of_every_pixel():
    before = np.tile(np.asarray(dashboard()), (3, 2, 1))
    before[35:115] //= 4
    after = (before * 0.75).round().astype(np.uint8)
    (whole,) = diff_images(before, after).regions
    assert whole.details["change"] == pytest.approx(after.mean() - before.mean(), abs=0.01)
