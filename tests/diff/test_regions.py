import io
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageEnhance, ImageFilter

from spot_diff_bench import diff_images
from tests.diff.screens import LINES, dashboard, draw_text, feed, ink

BEFORE = dashboard()
WHOLE_IMAGE_KINDS = {"brightness", "tint", "noise", "blur", "image_size"}


def descriptions(before, after, **options):
    return [region.describe() for region in diff_images(before, after, **options).regions]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"value": "186"}, "content changed"),
        ({"value": "169"}, "content changed"),
        ({"value": "796", "value_x": 4}, "content changed"),
        ({"value_x": 4}, "moved 4 px right"),
        ({"value_x": -1}, "moved 1 px left"),
        ({"value_x": 60}, "moved 60 px right"),
        ({"value": ""}, "disappeared"),
        ({"title": "Annual review"}, "content changed"),
        ({"lines": ("Sales fell in the east and rose in the west, and", LINES[1])}, "content changed"),
        ({"lines": LINES[::-1]}, "moved 22 px up"),
        ({"card": (4, 0)}, "moved 4 px right"),
        ({"card": (0, -1)}, "moved 1 px up"),
        ({"card": (-12, 20)}, "moved 12 px left and 20 px down"),
        ({"radius": 16}, "content changed"),
        ({"button": "#dc2626"}, "recoloured from #2563eb to #dc2626"),
        ({"button": "#2563ec"}, "recoloured from #2563eb to #2563ec"),
        ({"button_width": 130}, "resized from 110x36 to 130x36 px"),
        ({"bar": 150}, "resized from 90x10 to 150x10 px"),
        ({"bar": 88}, "resized from 90x10 to 88x10 px"),
        ({"badge": (600, 20)}, "appeared"),
        ({"badge": (120, 175)}, "appeared"),
        ({"stars": 4}, "appeared"),
        ({"stars": 2}, "disappeared"),
    ],
    ids=str,
)
def test_one_change_is_one_tight_explained_region(change, expected):
    after = dashboard(**change)
    found = [(region.describe(), region.box) for region in diff_images(BEFORE, after).regions]
    assert found == [(expected, ImageChops.difference(BEFORE, after).getbbox())]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"value": "186", "below": "472"}, ["content changed"] * 2),
        ({"value_x": 4, "below": "472"}, ["moved 4 px right", "content changed"]),
        ({"value_x": 4, "card": (4, 0)}, ["moved 4 px right, in 2 places"]),
        ({"card": (4, 0), "card_text": "Revenue 1,284"}, ["moved 4 px right", "content changed"]),
        (
            {"button": "#dc2626", "second_button": "#000000"},
            ["recoloured from #2563eb to #dc2626", "recoloured from #059669 to #000000"],
        ),
    ],
    ids=str,
)
def test_separate_changes_stay_separate(change, expected):
    assert sorted(descriptions(BEFORE, dashboard(**change))) == sorted(expected)


def test_a_far_move_is_one_region_over_both_places():
    (region,) = diff_images(dashboard(badge=(600, 20)), dashboard(badge=(200, 360))).regions
    assert (region.kind, region.details, region.box) == (
        "moved",
        {"dx": -400, "dy": 340},
        (200, 20, 616, 376),
    )


def test_an_inserted_row_is_told_apart_from_the_rows_that_it_pushes_down():
    rows = [
        f"{n * 37} {word} were shipped on day {n}"
        for n, word in enumerate(["pears", "kiwis", "oranges", "figs", "limes", "plums", "dates", "apples"])
    ]
    before, after = feed(rows), feed([*rows[:2], "A new notice, just in", *rows[2:]])
    row = "a 36 px row {} at y=87; what is below moved {} 36 px"
    assert descriptions(before, after) == [row.format("appeared", "down"), "moved 36 px down"]
    assert descriptions(after, before) == [row.format("disappeared", "up"), "moved 36 px up"]


def test_a_gap_groups_by_distance_alone():
    after = dashboard(value="186", below="472")
    assert len(diff_images(BEFORE, after, gap=40).regions) == 1
    assert len(diff_images(BEFORE, dashboard(radius=16), gap=6).regions) == 4


def photograph():
    coarse = np.random.RandomState(0).randint(30, 210, (40, 40, 3), np.uint8)
    return Image.fromarray(coarse).resize((320, 320), Image.Resampling.BICUBIC)


def noisy(image, spread=12):
    noise = np.random.RandomState(1).randint(-spread, spread + 1, (image.height, image.width, 3))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def as_jpeg(image):
    image.save(file := io.BytesIO(), "JPEG", quality=85)
    return Image.open(file)


WHOLE = {
    "darker": ("brightness", lambda image: ImageEnhance.Brightness(image).enhance(0.9)),
    "brighter": ("brightness", lambda image: image.point(lambda value: min(255, value + 6))),
    "warmer": ("tint", lambda image: ImageChops.multiply(image, Image.new("RGB", image.size, "#fff0dc"))),
    "blurred": ("blur", lambda image: image.filter(ImageFilter.GaussianBlur(1.5))),
    "noisy": ("noise", noisy),
    "compressed": ("noise", as_jpeg),
}


@pytest.mark.parametrize("image", [BEFORE, photograph()], ids=["screenshot", "photograph"])
@pytest.mark.parametrize("effect", WHOLE)
def test_a_change_to_the_whole_image_is_one_region(image, effect):
    kind, apply = WHOLE[effect]
    regions = diff_images(image, apply(image)).regions
    assert [(region.kind, region.box) for region in regions] == [(kind, (0, 0, *image.size))]


@pytest.mark.parametrize("effect", ["darker", "warmer", "noisy", "compressed"])
def test_a_change_to_the_whole_image_does_not_hide_a_digit(effect):
    kind, apply = WHOLE[effect]
    whole, digit = diff_images(BEFORE, apply(dashboard(value="186"))).regions
    assert (whole.kind, digit.kind) == (kind, "content_changed")
    assert 214 <= digit.box[0] < digit.box[2] <= 228


def test_the_measures_of_a_whole_change():
    image = photograph()
    grey = Image.new("RGB", (200, 200), (100, 100, 100))
    assert diff_images(grey, noisy(grey)).regions[0].details["sigma"] == pytest.approx(7.2, abs=0.2)
    blurred = WHOLE["blurred"][1](image)
    assert diff_images(blurred, image).regions[0].details == {"sigma": 1.5, "blurrier": "before"}
    assert diff_images(image, WHOLE["brighter"][1](image)).regions[0].details == {"change": 6}


@pytest.mark.parametrize(("reach", "kind"), [(1500, "noise"), (700, "content_changed")])
def test_thousands_of_specks_are_one_region(reach, kind):
    before = np.full((1500, 1500), 255, np.uint8)
    after = before.copy()
    after[10:reach:10, 10:reach:10] = 0
    (region,) = diff_images(before, after).regions
    assert (region.kind, region.changed_pixels) == (kind, (reach // 10 - 1) ** 2)


def test_too_many_changes_are_capped_and_all_counted():
    before = np.zeros((1200, 1200), np.uint8)
    after = np.tile(np.pad(np.full((3, 3), 255, np.uint8), (0, 57)), (20, 20))
    *listed, rest = diff_images(before, after).regions
    assert (len(listed), rest.details) == (200, {"parts": 400 - 200})
    assert sum(region.changed_pixels for region in (*listed, rest)) == 400 * 9


@pytest.mark.parametrize("other", [ImageChops.invert(BEFORE), feed(LINES * 6).resize(BEFORE.size)])
def test_another_picture_is_not_a_change_to_the_whole_image(other):
    assert not {region.kind for region in diff_images(BEFORE, other).regions} & WHOLE_IMAGE_KINDS


def test_a_long_page_is_explained_in_bands():
    page = np.tile(np.asarray(BEFORE), (18, 1, 1))
    darker = np.tile(np.asarray(dashboard(page="#c8c8c8")), (18, 1, 1))
    assert descriptions(page, darker) == ["recoloured from #f3f4f6 to #c8c8c8"]
    assert descriptions(page, np.roll(page, 7, axis=0)) == ["moved 7 px down"]


@pytest.mark.parametrize(
    "change", [{"value": "186"}, {"card_text": "Revenue 1,284"}, {"badge": (120, 175)}], ids=str
)
@pytest.mark.parametrize("shift", [(0, 3), (0, 37), (9, 0), (14, 50)], ids=str)
def test_a_page_that_moved_does_not_hide_a_change_on_it(change, shift):
    assert [region.kind for region in diff_images(BEFORE, ImageChops.offset(BEFORE, *shift)).regions] == [
        "moved"
    ]
    regions = diff_images(BEFORE, ImageChops.offset(dashboard(**change), *shift)).regions
    assert {region.kind for region in regions} != {"moved"}


@pytest.mark.parametrize(
    ("backdrop", "moved"),
    # Nothing can predict the part of a photograph that a move uncovers.
    [(Image.new("RGB", (320, 320), "white"), "moved 6 px right"), (photograph(), "content changed")],
    ids=["plain", "busy"],
)
def test_a_button_that_moved_does_not_hide_its_new_label(backdrop, moved):
    def button(x, label):
        image = backdrop.copy()
        image.paste("#000044", (x, 100, x + 80, 130))
        draw_text(image, (x + 8, 106), label, "sans", 14, "yellow")
        return image

    assert descriptions(button(100, "Pay 196"), button(106, "Pay 196")) == [moved]
    assert "content changed" in descriptions(button(100, "Pay 196"), button(106, "Pay 186"))


@pytest.mark.parametrize(("start", "end"), [(20, 20.5), (20, 52.25), (20, 250.5)])
def test_text_redrawn_at_a_fraction_of_a_pixel_has_moved_unless_a_digit_changed(start, end):
    def line(x, text):
        fine = Image.new("L", (1600, 160), 255)
        fine.paste(0, (round(4 * x), 40), ink(text, "sans", 56))
        return fine.reduce(4)

    (region,) = diff_images(line(start, "Total 196 orders"), line(end, "Total 196 orders")).regions
    assert region.kind == "moved"
    assert region.details == pytest.approx({"dx": end - start, "dy": 0}, abs=0.1)
    altered = diff_images(line(start, "Total 196 orders"), line(end, "Total 186 orders"))
    assert "moved" not in {region.kind for region in altered.regions}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0, 2**32 - 1), st.integers(1, 90), st.integers(1, 90), st.integers(1, 4), st.booleans())
def test_regions_account_for_every_changed_pixel(seed, width, height, channels, deep):
    rng = np.random.RandomState(seed)
    kind = np.uint16 if deep else np.uint8

    def scribbled(image):
        image = image.copy()
        for _ in range(rng.randint(6)):
            x, y = rng.randint(width), rng.randint(height)
            part = image[y : y + rng.randint(1, 50), x : x + rng.randint(1, 50)]
            part[:] = rng.randint(1, np.iinfo(kind).max, part.shape if rng.rand() < 0.2 else channels)
        return image

    before = scribbled(np.full((height, width, channels), 200, kind))
    after = scribbled(np.roll(before, rng.randint(-3, 4), axis=rng.randint(2)))
    changed = (before != after).any(axis=2)
    difference = diff_images(before, after)
    assert difference.same == (not changed.any())
    assert difference.changed_pixels == sum(r.changed_pixels for r in difference.regions) == changed.sum()
    for region in difference.regions:
        x1, y1, x2, y2 = region.box
        assert 0 <= x1 < x2 <= width and 0 <= y1 < y2 <= height
        changed[y1:y2, x1:x2] = False
    assert not changed.any()


@pytest.mark.parametrize("size", [11, 14])
@pytest.mark.parametrize("step", [0, 4, 4.5])
def test_no_altered_digit_passes_as_a_move_or_a_new_colour(size, step):
    def line(x, digit):
        fine = Image.new("L", (400, 120), 255)
        fine.paste(0, (round(4 * x), 24), ink(f"17{digit}42", "mono", 4 * size))
        return fine.reduce(4)

    for old, new in combinations(range(10), 2):
        kinds = {region.kind for region in diff_images(line(10, old), line(10 + step, new)).regions}
        assert kinds == {"content_changed"}, (old, new)


def test_a_move_is_found_in_an_image_with_too_many_changes_to_explain():
    cells = np.full((200, 18, 200, 18), 255, np.uint8)
    cells[2:-2, :4, 2:-2, :4] = np.random.RandomState(0).randint(0, 200, (196, 4, 196, 4))
    before = cells.reshape(3600, 3600)
    assert [r.describe() for r in diff_images(before, np.roll(before, 3, 1)).regions] == ["moved 3 px right"]
