"""What an option overlooks, and what it must never let pass."""

import html
import io
import string

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw

from spot_diff_bench import assert_same_image, diff_images
from spot_diff_bench.diff.ci.rules import Rules
from spot_diff_bench.diff.pixels import changed_mask
from spot_diff_bench.diff.tolerance import Tolerance
from tests.diff.screens import chromium, dashboard
from tests.support.docs import block

FONTS = [f"{size}px {family}" for family in ("sans-serif", "serif", "monospace") for size in (11, 13, 16)]
LOOK_ALIKES = ["56", "68", "89", "38", "08", "17", "0O", "5S", "Il", "il", "1l", ".,", ":;", "ce", "EF", ". "]
SMOOTH = "text-rendering: geometricPrecision;"


@pytest.fixture(scope="module")
def shot():
    with chromium() as browser:
        page = browser.new_page()

        def shot(body, width, height):
            page.set_viewport_size({"width": width, "height": height})
            page.set_content(f'<body style="margin: 0; color: #222; font: 16px sans-serif">{body}')
            return np.asarray(
                Image.open(io.BytesIO(page.screenshot(full_page=True, caret="initial"))).convert("RGB")
            )

        yield shot


@pytest.fixture
def sample(tmp_path):
    """The manual's settings."""
    (path := tmp_path / "screenshots.yml").write_text(block("docs/screenshots.md", "the clock").text)
    return path


def prices(characters, style):
    """A cell of 80 x 50 px for each character in each font."""
    return "".join(
        f'<div style="position: absolute; left: {80 * x + 8}px; top: {50 * y + 8}px; font: {font}; {style}">'
        f"$64{html.escape(character)}</div>"
        for y, font in enumerate(FONTS)
        for x, character in enumerate(characters)
    )


@pytest.mark.parametrize("style", ["", SMOOTH])
def test_the_manuals_settings_fail_each_changed_character(shot, sample, style):
    size = 80 * len(LOOK_ALIKES), 50 * len(FONTS)
    before, after = (shot(prices(side, style), *size) for side in zip(*LOOK_ALIKES, strict=True))
    tolerance = Rules.load(sample, {}).tolerance()
    counts, exact = (
        mask.reshape(len(FONTS), 50, -1, 80).sum(axis=(1, 3))
        for mask in (changed_mask(before, after, tolerance), (before != after).any(axis=2))
    )
    assert exact.all()
    assert counts.tolist() == exact.tolist()
    with pytest.raises(AssertionError):
        assert_same_image(after[:50, :80], before[:50, :80], config=sample, out=sample.parent)


@pytest.mark.parametrize(
    "nudge", [*(f"margin-left: {px}px" for px in (0.03, 0.1, 0.25)), "transform: translate(0.4px, 0.4px)"]
)
def test_the_manuals_settings_pass_smoothing_but_no_digit_within_it(shot, sample, nudge):
    def page(digits, style):
        lines = (
            f'<div style="font: {font}; height: 40px">{string.ascii_letters} {digits}</div>' for font in FONTS
        )
        button = '<div style="width: 90px; height: 24px; border: 1px solid; border-radius: 9px">'
        return shot(f'<div style="padding: 8px; {SMOOTH}{style}">{"".join(lines)}{button}</div>', 720, 400)

    before, after = page("$64.50", ""), page("$64.50", nudge)
    assert (before != after).any(axis=2).sum() > 1000
    assert_same_image(after, before, config=sample)
    edited = changed_mask(before, page("$64.60", nudge), Rules.load(sample, {}).tolerance())
    assert edited[:400].reshape(-1, 40, 720).any(axis=(1, 2)).tolist() == [True] * len(FONTS) + [False]


@pytest.mark.parametrize("nudge", [0, 0.03, 0.25])
def test_an_l_is_no_i_though_the_lines_slid(shot, sample, nudge):
    def lines(letter, left):
        rest = "".join(f"<p>Order {n * 7919} holds a jar of quince jam" for n in range(5))
        return shot(f'<div style="margin-left: {8 + left}px; {SMOOTH}"><p>{letter}tem 4{rest}', 400, 240)

    tolerance = Rules.load(sample, {}).tolerance()
    assert not changed_mask(lines("I", 0), lines("I", nudge), tolerance).any()
    assert changed_mask(lines("I", 0), lines("l", nudge), tolerance).any()


def test_a_limit_passes_large_letters_whose_holes_are_smoothed_anew(shot):
    line = f'<p style="font: bold 44px sans-serif; margin: 0; {SMOOTH}">$6,048.90 bodega'
    before = Image.fromarray(shot(line * 3, 500, 170))
    after = Image.blend(before, ImageChops.offset(before, 1, 0), 0.4)
    after = Image.blend(after, ImageChops.offset(after, 0, 1), 0.4)
    assert diff_images(before, after, max_ratio=0.5).passed


@pytest.mark.parametrize("letter", "04Cg")
def test_one_word_on_a_resampled_layer_is_smoothing(shot, letter):
    before = Image.fromarray(shot(f'<p style="margin-left: 8px; {SMOOTH}">$64{letter}', 80, 50))
    after = Image.blend(before, ImageChops.offset(before, 0, 1), 0.4)
    assert diff_images(before, after, ignore_antialiasing=True, delta_e=2).same


def test_a_gradient_may_be_rounded_in_another_way_but_a_fill_not_change():
    ramp = np.linspace(60, 90, 200) + np.random.RandomState(0).rand(2, 50, 200)
    assert diff_images(*ramp.astype(np.uint8), ignore_antialiasing=True).same
    fill = np.full((50, 200), 60, np.uint8)
    assert diff_images(fill, fill + 1, ignore_antialiasing=True).changed_pixels == fill.size


def test_a_change_counts_whole_wherever_it_lies_in_a_large_image():
    before = np.tile(np.asarray(dashboard()), (2, 2, 1))
    after = np.tile(np.asarray(dashboard(value="186")), (2, 2, 1))
    for offset in np.random.RandomState(0).randint(-14, 14, (6, 2)).tolist():
        old, new = (np.roll(each, np.add(offset, (26, 420)), (0, 1)) for each in (before, after))
        changed = changed_mask(old, new, Tolerance(ignore_antialiasing=True, delta_e=2))
        assert np.array_equal(changed, (old != new).any(axis=2))


@pytest.mark.parametrize(("text", "place"), [("", 0), ("Hello", 2), ("jogging", 7)])
def test_a_limit_passes_the_caret_in_a_field(shot, text, place):
    def field(colour):
        style = f"caret-color: {colour}; caret-animation: manual"
        focus = f"field.focus(); field.setSelectionRange({place}, {place})"
        return shot(f'<input id="field" style="{style}" value="{text}"><script>{focus}</script>', 200, 40)

    difference = diff_images(field("transparent"), field("black"), max_pixels=50)
    assert (difference.same, difference.passed) == (False, True)


@pytest.mark.parametrize("step", [(1, 0), (0, 1), (-1, 1)], ids=str)
def test_a_layer_that_is_resampled_between_pixels_is_smoothing(step):
    before = dashboard()
    after = Image.blend(before, ImageChops.offset(before, step[0], 0), 0.35)
    after = Image.blend(after, ImageChops.offset(after, 0, step[1]), 0.4)
    assert diff_images(before, after, ignore_antialiasing=True, delta_e=2).same


def ring(scale, resampling, radius=20):
    image = Image.new("L", (60 * scale, 60 * scale), 255)
    start, end = (30 - radius) * scale, (30 + radius) * scale - 1
    ImageDraw.Draw(image).ellipse((start, start, end, end), outline=0, width=scale)
    return image.resize((60, 60), Image.Resampling[resampling])


@pytest.mark.parametrize("other", [(4, "LANCZOS"), (2, "BILINEAR"), (3, "BICUBIC"), (1, "NEAREST")], ids=str)
def test_a_thin_ring_may_be_smoothed_in_another_way_but_not_grow(other):
    assert not diff_images(ring(8, "BOX"), ring(*other)).same
    assert diff_images(ring(8, "BOX"), ring(*other), ignore_antialiasing=True).same
    assert not diff_images(ring(8, "BOX"), ring(*other, radius=21), ignore_antialiasing=True).same


@pytest.mark.parametrize(
    "option", [{"ignore_antialiasing": True}, {"threshold": 0.2}, {"delta_e": 10}], ids=str
)
@pytest.mark.parametrize("change", [{"value": "186"}, {"bar": 91}, {"card": (1, 0)}], ids=str)
def test_once_a_pixel_of_a_change_counts_all_of_it_does(option, change):
    pair = dashboard(), dashboard(**change)
    assert diff_images(*pair, **option).changed_pixels == diff_images(*pair).changed_pixels


@pytest.mark.parametrize("colour", ["#333", "#229"])
def test_text_in_a_new_colour_is_not_smoothing(shot, sample, colour):
    before, after = (shot(f'<p style="color: {each}">Still a link', 120, 50) for each in ("#222", colour))
    assert changed_mask(before, after, Rules.load(sample, {}).tolerance()).sum() > 100


def test_faint_noise_all_around_a_change_is_no_part_of_it():
    before = np.random.RandomState(0).randint(200, 204, (200, 200, 3), np.uint8)
    after = before[::-1].copy()
    after[50:53, 50:53] = 0
    assert diff_images(before, after, delta_e=3).changed_pixels == 9
