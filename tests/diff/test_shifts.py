"""Overlooking shifts lets things move, and nothing else."""

import numpy as np
import pytest
from PIL import Image

from spot_diff_bench import diff_images
from spot_diff_bench.diff.resizing import resized_boxes
from spot_diff_bench.diff.tolerance import Tolerance
from tests.diff.screens import draw_text


def login(padding=8, space=12, top=0, digit="5", fill="#2563eb"):
    """A form in the middle of the screen, so that what grows in it pushes both ways."""
    image = Image.new("RGB", (400, 600), "white")
    y = 120 + top - padding - space // 2
    for line in ("Sign in to start", "Your name, please", "And your password", "Remember me here"):
        draw_text(image, (60, y), line, "sans", 15, "black")
        y += 36
    image.paste(fill, (50, y, 350, y + 20 + 2 * padding))
    draw_text(image, (150, y + padding), "Sign in", "sans", 15, "white" if fill == "#2563eb" else "black")
    y += 20 + 2 * padding + space
    for line in ("I forgot my password", f"Join for $64.{digit}0", "Read the terms", "Ask us for help"):
        draw_text(image, (60, y), line, "sans", 15, "black")
        y += 36
    return image


@pytest.mark.parametrize("fill", ["#2563eb", "#f8f9fa"])
@pytest.mark.parametrize("padding", [2, 9, 14])
def test_a_button_of_another_height_did_not_only_move(padding, fill):
    difference = diff_images(login(fill=fill), login(padding, fill=fill), ignore_shifts=True, max_pixels=100)
    assert not difference.passed
    assert difference.headline() == f"resized from 300x36 to 300x{20 + 2 * padding} px"


@pytest.mark.parametrize("more", [(1, 0), (0, 1), (-1, 0), (0, -1)], ids=str)
def test_a_pixel_more_or_less_is_rounding_only_in_a_box_that_was_pushed(more):
    def page(top, wider=0, taller=0):
        image = Image.new("RGB", (400, 400), "white")
        draw_text(image, (60, 20), "Sign in to start", "sans", 15, "black")
        image.paste("#2563eb", (50, top, 350 + wider, top + 36 + taller))
        for row, line in enumerate(("I forgot my password", "Read the terms", "Ask us for help")):
            draw_text(image, (60, top + taller + 50 + 30 * row), line, "sans", 15, "black")
        return image

    assert not diff_images(page(60), page(60, *more), ignore_shifts=True).passed
    assert not resized_boxes(*map(np.asarray, (page(60), page(72, *more))), Tolerance(ignore_shifts=True))


@pytest.mark.parametrize("shift", [{"space": 14}, {"top": 7}, {"top": -50}], ids=str)
def test_a_shift_passes_and_a_digit_in_it_does_not(shift):
    assert diff_images(login(), login(**shift), ignore_shifts=True).same
    for digit in "3689":
        for options in ({}, {"ignore_antialiasing": True, "delta_e": 2}):
            assert not diff_images(login(), login(**shift, digit=digit), ignore_shifts=True, **options).same


def test_a_box_that_is_ignored_may_change_its_size():
    assert diff_images(login(), login(20), ignore_shifts=True, ignore=[(40, 230, 360, 305)]).same
