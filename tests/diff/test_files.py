import io
import struct
import sys
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from spot_diff_bench import InputError, diff_images
from tests.diff.screens import draw_text

RNG = np.random.RandomState(0)
COLOUR = Image.fromarray(RNG.randint(0, 4, (30, 40, 3), np.uint8) * 85)
GREY = COLOUR.convert("L")


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def deep_png(pixels):
    order = [2, 1, 0, 3][: pixels.shape[2]] if pixels.ndim == 3 else slice(None)
    return cv2.imencode(".png", pixels[..., order])[1].tobytes()


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_of(width, height, rows, depth=8, colour_type=2, extra=b""):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + extra + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


ENCODINGS = {
    "recompressed": (COLOUR, saved(COLOUR, compress_level=0)),
    "palette": (COLOUR, saved(COLOUR.quantize(64))),
    "opaque alpha": (COLOUR, saved(COLOUR.convert("RGBA"))),
    "16-bit": (COLOUR, deep_png(np.asarray(COLOUR).astype(np.uint16) * 257)),
    "webp": (COLOUR, saved(COLOUR, "WEBP", lossless=True)),
    "bmp": (COLOUR, saved(COLOUR, "BMP")),
    "gif": (COLOUR, saved(COLOUR.quantize(64), "GIF")),
    "tiff": (COLOUR, saved(COLOUR, "TIFF", compression="tiff_lzw")),
    "1-bit scan": (GREY.convert("1"), saved(GREY.convert("1"), "TIFF", compression="group4")),
    "2 MB profile": (COLOUR, saved(COLOUR.quantize(64), icc_profile=bytes(2 << 20))),
    "trailing bytes": (COLOUR, saved(COLOUR) + b"\n"),
    "array": (COLOUR, np.asarray(COLOUR)),
    "strided array": (COLOUR, np.asfortranarray(COLOUR)),
    "grey": (GREY.convert("RGB"), saved(GREY)),
    "grey and alpha": (GREY, saved(GREY.convert("LA"))),
    "16-bit grey": (GREY, deep_png(np.asarray(GREY).astype(np.uint16) * 257)),
    "16-bit PIL image": (GREY, Image.fromarray(np.asarray(GREY).astype(np.uint16) * 257)),
    "1-bit": (GREY.convert("1").convert("RGB"), saved(GREY.convert("1"))),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_one_picture_in_two_encodings_is_the_same_until_a_pixel_changes(encoding):
    picture, encoded = ENCODINGS[encoding]
    assert diff_images(saved(picture), encoded).same
    altered = picture.convert("RGB")
    altered.putpixel((7, 3), (1, 2, 3))
    assert [region.box for region in diff_images(encoded, saved(altered)).regions] == [(7, 3, 8, 4)]


def test_the_fast_decoder_may_be_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "kornia_rs", None)
    assert diff_images(saved(COLOUR), np.asarray(COLOUR)).same


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_rotation_is_applied(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    data = saved(COLOUR, kind, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert diff_images(data, np.asarray(upright)).same
    assert diff_images(data, data).before_size == upright.size


@pytest.mark.parametrize("shape", [(9, 9), (9, 9, 3), (9, 9, 4)])
def test_the_lowest_of_16_bits_counts(shape):
    before = np.full(shape, 40000, np.uint16)
    after = before.copy()
    after.reshape(9, 9, -1)[4, 5, -1] += 1
    assert [region.box for region in diff_images(deep_png(before), deep_png(after)).regions] == [(5, 4, 6, 5)]


@pytest.mark.parametrize("threshold", [0, 0.1])
@pytest.mark.parametrize("colour", ["#ffffff", "#000000"])
def test_a_change_of_alpha_alone_counts(colour, threshold):
    before, after = Image.new("RGBA", (40, 40)), Image.new("RGBA", (40, 40))
    before.paste(colour, (10, 10, 20, 20))
    after.paste(colour + "80", (10, 10, 20, 20))
    (region,) = diff_images(saved(before), saved(after), threshold=threshold).regions
    assert region.describe() == f"recoloured from {colour} to {colour}80"


def test_colour_under_full_transparency_does_not_count():
    assert diff_images(
        Image.new("RGBA", (5, 5), (9, 9, 9, 0)), Image.new("RGBA", (5, 5), (200, 0, 0, 0))
    ).same


@pytest.mark.parametrize(("depth", "colour_type"), [(8, 0), (8, 2), (16, 0), (16, 2)])
def test_a_transparent_colour_key_counts(depth, colour_type):
    channels = colour_type + 1
    rows = b"\0" + b"\0" * (channels * depth // 8) + b"\x50" * (channels * depth // 8)
    plain = png_of(2, 1, rows, depth, colour_type)
    keyed = png_of(2, 1, rows, depth, colour_type, chunk(b"tRNS", b"\0\0" * channels))
    assert [region.box for region in diff_images(plain, keyed).regions] == [(0, 0, 1, 1)]


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_a_transparent_level_counts_in_shallow_grey(depth):
    rows, width = b"\0\xff\0" * 16, 16 // depth
    keyed = png_of(width, 16, rows, depth, 0, chunk(b"tRNS", (2**depth - 1).to_bytes(2)))
    assert diff_images(png_of(width, 16, rows, depth, 0), keyed).changed_pixels == 8 * width
    expected = Image.new("RGBA", (width, 16), "black")
    expected.paste((0, 0, 0, 0), (0, 0, width // 2, 16))
    assert diff_images(expected, keyed).same


def test_the_lowest_of_16_bits_counts_in_a_tiff():
    pixels = np.full((4, 4, 3), 40000, np.uint16)
    scan = cv2.imencode(".tiff", pixels)[1].tobytes()
    pixels[1, 2, 0] += 1
    assert diff_images(scan, pixels).changed_pixels == 1


def test_different_sizes_are_a_difference_and_the_shared_part_is_still_compared():
    before, after = Image.new("RGB", (60, 40), "white"), Image.new("RGB", (60, 50), "white")
    after.paste("red", (5, 5, 10, 10))
    difference = diff_images(before, after)
    assert difference.changed_pixels == 600 + 25
    assert [(region.box, region.describe()) for region in difference.regions] == [
        ((0, 40, 60, 50), "the image's size changed from 60x40 to 60x50 px"),
        ((5, 5, 10, 10), "appeared"),
    ]
    assert [region.kind for region in diff_images(COLOUR, COLOUR.resize((80, 60))).regions] == ["image_size"]


def test_a_threshold_overlooks_faint_changes_only():
    before = Image.new("RGB", (60, 20), "#808080")
    after = before.copy()
    after.paste("#989898", (0, 0, 5, 5))
    after.paste("#9c9c9c", (40, 0, 45, 5))
    # On pixelmatch's scale, 0.1 is a step of 26.4 in grey.
    assert [region.box for region in diff_images(before, after, threshold=0.1).regions] == [(40, 0, 45, 5)]


def test_delta_e_ranks_colours_as_the_eye_does_and_the_threshold_keeps_its_scale():
    navy_olive = [Image.new("RGB", (8, 8), colour) for colour in ("#282c5a", "#282c0e")]
    two_cyans = [Image.new("RGB", (8, 8), colour) for colour in ("#00fafa", "#5afafa")]
    assert [diff_images(*pair, delta_e=5).same for pair in (navy_olive, two_cyans)] == [False, True]
    assert [diff_images(*pair, threshold=0.1).same for pair in (navy_olive, two_cyans)] == [True, False]


def test_text_smoothed_for_an_lcd_is_antialiasing_and_a_lost_letter_is_not():
    before, after = (
        Image.open(Path(__file__).parent / "images" / f"lcd-text-{side}.png").convert("RGB") for side in "ab"
    )
    assert diff_images(before, after).changed_pixels > 700
    assert diff_images(before, after, ignore_antialiasing=True).same
    rows, columns = np.nonzero(np.asarray(after.convert("L")) < 100)
    x, y = int(columns[0]), int(rows[0])
    after.paste(after.getpixel((0, 0)), (x - 3, y - 2, x + 4, y + 12))
    assert not diff_images(before, after, ignore_antialiasing=True).same


@pytest.mark.parametrize("colour", ["#000060", "#600000", "#0020a0"])
def test_thin_text_in_a_new_colour_is_not_antialiasing(colour):
    before, after = (Image.new("RGB", (120, 30), "white") for _ in "ab")
    draw_text(before, (8, 6), "still a link", "sans", 12, "black")
    draw_text(after, (8, 6), "still a link", "sans", 12, colour)
    assert diff_images(before, after, ignore_antialiasing=True).changed_pixels > 20


def test_antialiasing_is_overlooked_and_a_real_change_is_not():
    def edge(soft):
        image = Image.new("L", (40, 40), 255)
        ImageDraw.Draw(image).rectangle((0, 0, 19, 39), 0)
        for y in range(40):
            image.putpixel((20, y), soft + y)
        return image

    after = edge(140)
    assert diff_images(edge(60), after).changed_pixels == 40
    assert diff_images(edge(60), after, ignore_antialiasing=True).same
    after.paste(0, (30, 10, 33, 13))
    assert diff_images(edge(60), after, ignore_antialiasing=True).changed_pixels == 9


def test_ignored_boxes_may_overhang_and_end_exclusively():
    before, after = np.zeros((20, 20), np.uint8), np.zeros((20, 20), np.uint8)
    after[2:6, 2:6] = 255
    assert diff_images(before, after, ignore=[(-5, -5, 6, 1e9)]).same
    assert diff_images(before, after, ignore=[(0, 0, 5, 20)]).regions[0].box == (5, 2, 6, 6)


def test_a_new_size_is_overlooked_only_if_all_that_it_adds_is_ignored():
    short, tall = (Image.new("RGB", (200, height), "white") for height in (100, 101))
    for pair in ((short, tall), (tall, short)):
        assert diff_images(*pair, ignore=[(0, 100, 200, 101)]).same
        assert diff_images(*pair, ignore=[(0, 100, 199, 101)]).changed_pixels == 1


def huge_jpeg():
    data = bytearray(saved(COLOUR, "JPEG"))
    frame = data.index(b"\xff\xc0")
    data[frame + 5 : frame + 9] = struct.pack(">HH", 20000, 20000)
    return bytes(data)


BAD = {
    "truncated PNG": (saved(COLOUR)[:-20], "truncated or damaged"),
    "flipped bits": (saved(COLOUR)[:60] + b"????" + saved(COLOUR)[64:], "truncated or damaged"),
    "truncated JPEG": (saved(COLOUR, "JPEG")[:-200], "truncated or damaged"),
    "truncated WebP": (saved(COLOUR, "WEBP")[:-200], "truncated or damaged"),
    "huge PNG": (png_of(20000, 20000, b""), "20000x20000, past the limit of 150 megapixels"),
    "huge JPEG": (huge_jpeg(), "past the limit"),
    "empty": (b"", "is empty"),
    "text": (b"<html>Not found</html>", "not a PNG"),
    "pointer": (b"version https://git-lfs", "git lfs pull"),
    "animated": (saved(COLOUR, save_all=True, append_images=[GREY.convert("RGB")]), "animated"),
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_is_refused_by_name_even_against_itself(fault, tmp_path):
    data, message = BAD[fault]
    (path := tmp_path / "écran 图.png").write_bytes(data)
    for other in (path, COLOUR):
        with pytest.raises(InputError, match=f"écran 图.png.*{message}"):
            diff_images(other, path)


def test_a_png_with_too_few_rows_is_refused():
    with pytest.raises(InputError, match="truncated or damaged"):
        diff_images(png_of(4, 4, bytes(13)), np.zeros((4, 4), np.uint8))


@pytest.mark.parametrize(
    ("image", "options"),
    [
        (np.zeros((4, 4)), {}),
        (np.zeros((3, 8, 8), np.uint8), {}),
        (np.zeros((0, 4), np.uint8), {}),
        (None, {}),
        (COLOUR, {"threshold": 10}),
        (COLOUR, {"threshold": float("nan")}),
        (COLOUR, {"ignore": [0, 0, 4, 4]}),
        (COLOUR, {"ignore": [(9, 9, 4, 4)]}),
        (COLOUR, {"gap": -1}),
    ],
)
def test_bad_arguments_are_refused(image, options):
    with pytest.raises(InputError):
        diff_images(image, COLOUR, **options)
