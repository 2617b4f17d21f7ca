"""Random lists that gain or lose rows, at every depth of colour."""

import random

import numpy as np
import pytest
from PIL import Image

from spot_diff_bench import diff_images
from tests.diff.screens import draw_text

WORDS = ["pears", "were", "shipped", "to", "the", "north", "depot", "on", "Monday", "by", "van"]


def line(rng, pitch):
    image = Image.new("RGB", (320, pitch), "white")
    draw_text(image, (12, 3), " ".join(rng.sample(WORDS, 4)) + f" {rng.randrange(999)}", "sans", 14, "black")
    return np.asarray(image)


@pytest.mark.parametrize("seed", range(24))
def test_new_rows_are_one_cause_and_hide_no_blot_below_them(seed):
    rng = random.Random(seed)
    pitch, at, count = rng.randint(20, 40), rng.randint(0, 7), rng.randint(1, 3)
    rows = [line(rng, pitch) for _ in range(12)]
    before = np.vstack(rows)
    after = np.vstack(rows[:at] + [line(rng, pitch) for _ in range(count)] + rows[at:])
    x, y = rng.randint(10, 300), rng.randint((at + count + 2) * pitch, len(after) - 4)
    blotted = after.copy()
    blotted[y : y + 3, x : x + 3] = 200, 0, 0
    if seed % 3 == 1:
        before, after, blotted = (image.astype(np.uint16) * 257 for image in (before, after, blotted))
    if seed % 3 == 2:
        before, after, blotted = (
            np.dstack((i, np.full_like(i[..., 0], 128))) for i in (before, after, blotted)
        )

    for first, second, kind in ((before, after, "appeared"), (after, before, "disappeared")):
        (cause,) = diff_images(first, second).causes
        assert (cause.kind, cause.details["row"]) == (kind, count * pitch)
        assert at * pitch <= cause.box[1] < cause.box[3] <= (at + count) * pitch

    difference = diff_images(before, blotted)
    boxes = [cause.box for cause in difference.causes]
    assert any(x1 <= x + 1 < x2 and y1 <= y + 1 < y2 and y2 - y1 <= pitch for x1, y1, x2, y2 in boxes)
    changed = (before != blotted[: len(before)]).any(axis=2).sum() + 320 * count * pitch
    assert difference.changed_pixels == changed


@pytest.mark.parametrize("seed", range(60))
def test_any_two_sizes_give_regions_inside_the_images_that_count_each_pixel(seed):
    rng = random.Random(seed)
    blocks = np.random.RandomState(seed).rand(40, 12) < rng.choice([0.05, 0.2])
    page = np.kron(blocks, np.full((rng.randint(1, 9), rng.randint(1, 25)), 200)).astype(np.uint8)
    kept = [page[start : start + rng.randint(1, len(page))] for start in rng.sample(range(len(page)), 2)]
    other = np.vstack((page[: rng.randrange(len(page))], *kept))[:, : rng.choice([None, None, 11])]
    height, width = np.minimum(page.shape, other.shape)
    changed = (page[:height, :width] != other[:height, :width]).sum() + page.size + other.size
    difference = diff_images(page, other)
    assert difference.changed_pixels == changed - 2 * height * width
    for x1, y1, x2, y2 in (region.box for region in difference.regions):
        assert 0 <= x1 < x2 <= page.shape[1] and 0 <= y1 < y2 <= max(len(page), len(other))
