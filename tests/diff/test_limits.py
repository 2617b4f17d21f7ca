"""A limit on changed pixels passes specks and the like, and never a changed character or a resized box."""

import json

import numpy as np
import pytest
from PIL import Image, ImageChops

from spot_diff_bench import diff_images
from tests.diff.screens import dashboard
from tests.diff.test_shifts import login


def marked(*boxes, colour="black", image=None):
    image = image or dashboard()
    for box in boxes:
        image.paste(colour, box)
    return image


def noisy(box, sigma, channels):
    pixels = np.asarray(dashboard()).astype(float)
    patch = pixels[box[1] : box[3], box[0] : box[2]]
    patch += np.random.RandomState(0).normal(0, sigma, (*patch.shape[:2], channels))
    return pixels.clip(0, 255).astype(np.uint8)


def specks(seed):
    return [(x, y, x + 1, y + 1) for x, y in np.random.RandomState(seed).randint(0, 400, (60, 2)).tolist()]


HARMLESS = {
    **{f"specks {seed}": lambda seed=seed: marked(*specks(seed), colour="red") for seed in range(3)},
    "a blot": lambda: marked((330, 350, 333, 353)),
    "a square": lambda: marked((330, 350, 340, 360)),
    "a square on text": lambda: marked((60, 58, 72, 70), colour="red"),
    "a caret alone": lambda: marked((120, 126, 121, 142)),
    "a caret after a word": lambda: marked((66, 128, 67, 145)),
    "a caret in a word": lambda: marked((47, 128, 48, 145)),
    "strong noise": lambda: noisy((200, 350, 220, 370), 40, 3),
    "strong grey noise": lambda: noisy((100, 125, 120, 141), 40, 1),
    "faint noise on text": lambda: noisy((30, 50, 90, 80), 4, 1),
    "smoothing": lambda: Image.blend(dashboard(), ImageChops.offset(dashboard(), 1, 0), 0.3),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_limit_passes_what_it_is_for(name):
    for pair in ((dashboard(), HARMLESS[name]()), (HARMLESS[name](), dashboard())):
        difference = diff_images(*pair, max_ratio=0.2)
        assert (difference.same, difference.objection, difference.passed) == (False, "", True)


@pytest.mark.parametrize("value", ["186", "19", "1961", "196.", "196-", "196l", "1.96", ""])
def test_no_limit_covers_a_character(value):
    for pair in ((dashboard(), dashboard(value=value)), (dashboard(value=value), dashboard())):
        difference = diff_images(*pair, max_ratio=1)
        assert not difference.passed
        assert "within the limit, but what looks like text changed at [2" in difference.summary()


@pytest.mark.parametrize("change", [{"bar": 91}, {"bar": 85}, {"button_width": 111}], ids=str)
def test_no_limit_covers_a_resized_box(change):
    difference = diff_images(dashboard(), dashboard(**change), max_pixels=500)
    assert not difference.passed
    assert "was resized from" in difference.headline()


def test_what_is_ignored_or_only_shifted_raises_no_objection():
    after = marked((330, 350, 333, 353), image=dashboard(value="186", bar=95))
    assert diff_images(
        dashboard(), after, max_pixels=9, ignore=[(195, 155, 240, 178), (375, 265, 585, 285)]
    ).passed
    options = {"ignore_shifts": True, "max_pixels": 200}
    assert diff_images(login(), marked((300, 400, 303, 403), image=login(top=7)), **options).passed
    assert not diff_images(login(), login(top=7, digit="6"), **options).passed


def test_the_command_says_why_a_pair_within_the_limit_failed(cli, tmp_path):
    dashboard().save(before := tmp_path / "a.png")
    dashboard(value="186").save(after := tmp_path / "b.png")
    result = cli("diff", before, after, "--max-pixels", 500)
    assert (result.exit_code, "within the limit, but" in result.stdout) == (1, True)
    assert "text" in json.loads(cli("diff", before, after, "--max-pixels", 500, "--json").stdout)["objection"]
