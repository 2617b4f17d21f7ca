"""Photos keep their decoded pixels, are turned upright, and their boxes follow."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from spot_diff_bench import InputError, load_dataset

MARK = [10, 6, 30, 20]


def save_marked(path, orientation):
    """A black photo of 80 by 60 raw pixels, with a white box at `MARK`."""
    image, exif = Image.new("RGB", (80, 60)), Image.Exif()
    image.paste("white", MARK)
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = orientation, "the owner"
    image.save(path, exif=exif, quality=95)


def white_box(case):
    return list(case.images[0].open().convert("L").point(lambda level: 255 * (level > 127)).getbbox())


@pytest.mark.parametrize("name", ["a.jpg", "a.webp"])
def test_a_photo_is_stored_as_png_with_its_decoded_pixels_and_no_metadata(bring, photos, name):
    save_marked(photos / name, 6)
    (case,) = bring(f"image,question,answer\n{name},Q?,1")
    with Image.open(photos / name) as photo:
        assert np.array_equal(case.images[0].open(), ImageOps.exif_transpose(photo))
    assert case.size == (60, 80)
    assert case.images[0].png().startswith(b"\x89PNG")
    assert b"the owner" not in case.images[0].png()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_on_the_raw_pixels_still_fits(bring, photos, orientation):
    save_marked(photos / "a.jpg", orientation)
    (case,) = bring(f'image,question,answer\na.jpg,Where?,"{MARK}"', boxes_on="raw")
    assert case.truth == [white_box(case)]


def test_a_box_that_fits_either_way_needs_a_flag(bring, photos):
    save_marked(photos / "a.jpg", 6)
    sheet = f'image,question,answer\na.jpg,Where?,"{MARK}"'
    with pytest.raises(InputError, match=r"row 2: .*--boxes-on"):
        bring(sheet)
    assert bring(sheet, boxes_on="upright")[0].truth == [MARK]


def test_boxes_shrink_with_their_photo(bring, photos):
    save_marked(photos / "a.png", 1)
    (case,) = bring(f'image,question,answer\na.png,Where?,"{MARK}"', max_side=40)
    assert case.truth == [white_box(case)] == [[5, 3, 15, 10]]


def test_a_row_for_each_box_makes_one_case(bring):
    rows = (
        "filename,class,xmin,ymin,xmax,ymax\np0.png,cat,1,2,9,9\np0.png,cat,20,20,30,30\np0.png,dog,5,5,8,8"
    )
    cats, dogs = bring(rows, question="Find each {group}.")
    assert (cats.truth, dogs.truth) == ([[1, 2, 9, 9], [20, 20, 30, 30]], [[5, 5, 8, 8]])
    assert dogs.prompt.startswith("Find each dog.")


def test_coco_gives_a_case_for_each_category_in_each_image(bring, photos):
    save_marked(photos / "a.jpg", 6)
    coco = {
        "images": [
            {"id": 1, "file_name": "a.jpg", "width": 80, "height": 60},
            {"id": 2, "file_name": "p0.png", "width": 80, "height": 60},
        ],
        "categories": [{"id": 7, "name": "sign"}, {"id": 8, "name": "person"}],
        "annotations": [
            {"image_id": 1, "category_id": 7, "bbox": [10, 6, 20, 14]},
            {"image_id": 2, "category_id": 7, "bbox": [70, 50, 20, 20]},
            {"image_id": 2, "category_id": 8, "bbox": [0, 0, 9, 9], "iscrowd": 1},
        ],
    }
    turned, clipped = bring(json.dumps(coco), "instances.json", boxes_on="raw")
    assert turned.truth == [white_box(turned)]
    assert clipped.truth == [[70, 50, 80, 60]]
    assert 'every "sign"' in clipped.prompt
    assert any("crowd" in note for note in bring.imported.notes)


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_sensors_bits_in_a_16_bit_file_are_visible(bring, photos, name, channels, bits):
    pixels = np.full((60, 80, channels), 1 << (bits - 2), np.uint16)
    pixels[6:20, 10:30], pixels[..., 3:] = (1 << bits) - 1, 65535
    cv2.imwrite(str(photos / name), pixels)
    (case,) = bring(f"image,question,answer\n{name},Q?,1")
    assert white_box(case) == MARK
    assert case.images[0].open().getextrema() == ((64, 255),) * 3
    assert (f"{bits}-bit data" in " ".join(bring.imported.notes)) == (bits < 16)


def test_a_pair_is_brightened_by_one_amount(bring, photos):
    pixels = np.full((60, 80), 800, np.uint16)
    cv2.imwrite(str(photos / "a.png"), pixels)
    pixels[6:20, 10:30] = 4000
    cv2.imwrite(str(photos / "b.png"), pixels)
    (case,) = bring("before,after,question,answer\na.png,b.png,Changed?,yes")
    assert [picture.open().getpixel((0, 0)) for picture in case.images] == [(50, 50, 50)] * 2


def save_large(path, size):
    image = Image.new("L", size)
    image.paste(255, (1600, 800, 4000, 2400))
    image.save(path)
    return f'image,question,answer\n{path.name},Where?,"[1600, 800, 4000, 2400]"'


def test_a_photo_past_the_limit_is_imported_if_it_is_shrunk(bring, photos):
    sheet = save_large(photos / "a.jpg", (8160, 6144))
    with pytest.raises(InputError, match=r"8160×6144.*--max-side"):
        bring(sheet)
    (case,) = bring(sheet, max_side=1020)
    assert case.size == (1020, 768)
    assert case.truth == [white_box(case)] == [[200, 100, 500, 300]]


SHORT_OF_MEMORY = """
import resource, sys, numpy
from spot_diff_bench import InputError, import_cases

with open("/proc/self/statm") as sizes:
    cap = int(sizes.read().split()[0]) * resource.getpagesize() + 120_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
import_cases(sys.argv[1], sys.argv[2], max_side=1000)
try:
    import_cases(sys.argv[1], sys.argv[2] + "-whole")
except InputError as error:
    print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")
def test_with_little_memory_a_photo_is_shrunk_or_the_cause_is_named(photos):
    (photos / "q.csv").write_text(save_large(photos / "a.jpg", (8000, 6000)), "utf-8")
    command = [sys.executable, "-c", SHORT_OF_MEMORY, photos / "q.csv", photos / "out"]
    assert "not enough memory" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    (case,) = load_dataset(photos / "out")
    assert case.truth == [white_box(case)] == [[200, 100, 500, 300]]
