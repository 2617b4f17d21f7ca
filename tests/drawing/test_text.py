from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageChops

from spot_diff_bench import InputError
from spot_diff_bench.tracks.drawing.text import (
    CJK_FONTS,
    EMOJI_FONT,
    FONT_FOLDER,
    LATIN_FONTS,
    baseline,
    covers,
    draw_text,
    emoji_image,
    font_path,
    text_mask,
)

ASCII = "".join(map(chr, range(0x20, 0x7F)))


@pytest.mark.parametrize("font", LATIN_FONTS)
def test_a_latin_font_draws_each_ascii_character_differently(font):
    assert len({text_mask(character, font, 20).tobytes() for character in ASCII}) == len(ASCII)


def test_every_font_is_named_in_the_licence():
    licence = (FONT_FOLDER / "LICENSE.txt").read_text(encoding="utf-8")
    assert all(font_path(font).name in licence for font in (*LATIN_FONTS, *CJK_FONTS, EMOJI_FONT))


def test_a_missing_glyph_or_font_is_refused_by_name():
    assert not covers("sans", "a山")
    with pytest.raises(InputError, match="no glyph for '山'"):
        text_mask("a山", "sans", 12)
    with pytest.raises(InputError, match="no bundled font 'Arial'"):
        text_mask("a", "Arial", 12)


@pytest.mark.parametrize("size", [6, 10.5, 48])
def test_size_is_the_em_and_letters_stand_on_the_baseline(size):
    assert text_mask("山水", "cjk_sans", size).width == 2 * size
    assert text_mask("H", "sans", size).getbbox()[3] == baseline("sans", size)


def test_text_stays_inside_the_box_that_is_returned():
    image = Image.new("RGB", (120, 60), "white")
    left, top, right, bottom = draw_text(image, (10, 7), "Jog", "serif", 30, (200, 0, 0))
    ink = ImageChops.invert(image).getbbox()
    assert (left, top) == (10, 7)
    assert left <= ink[0] and top <= ink[1] and ink[2] <= right and ink[3] <= bottom
    assert (200, 0, 0) in {color for _, color in image.getcolors()}


def test_an_emoji_is_in_colour_on_the_given_background():
    pixels = np.asarray(emoji_image("🍅", 24, (0, 0, 255)))
    red, green, blue = pixels[18, 15]
    assert tuple(pixels[0, 0]) == (0, 0, 255)
    assert red > 200 and green < 100 and blue < 100


def test_threads_draw_the_same_pixels_as_one_thread():
    lines = [ASCII[start:] + ASCII[:start] for start in range(0, 95, 12)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda line: text_mask(line, "serif", 13.25), lines))
    # This size rounds to the same eighth of a pixel, and shares no cached glyph with the other.
    assert together == [text_mask(line, "serif", 13.26) for line in lines]
