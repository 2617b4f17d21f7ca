"""vdiff made from a user's own photos."""

from collections import Counter

import numpy as np
import pytest
from PIL import Image, ImageFilter

from spot_diff_bench import InputError, generate, load_dataset
from spot_diff_bench.tracks import Draw, get_track
from spot_diff_bench.tracks.making import make_case
from spot_diff_bench.tracks.vdiff.photos import BUNDLED, load_photo
from spot_diff_bench.tracks.vdiff.plan import LOW_LEVEL

TRACK = get_track("vdiff")


@pytest.fixture
def photo():
    return load_photo(BUNDLED[0]).copy()


def test_ordinary_photos_are_usable_at_any_depth(tmp_path, photo):
    (tmp_path / "più").mkdir()
    grey = photo.convert("L")
    sticker = photo.convert("RGBA")
    sticker.paste((0, 0, 0, 0), (0, 0, 60, 448))
    files = {
        "a.JPG": photo.resize((900, 600)),
        "cmyk.jpg": photo.convert("CMYK"),
        "deep.png": Image.fromarray(np.asarray(grey).astype(np.uint16) * 257),
        "grey.png": grey,
        "più/写真.webp": photo,
        "sticker.png": sticker,
    }
    for name, image in files.items():
        image.save(tmp_path / name)
    (tmp_path / ".DS_Store").write_bytes(b"\0")

    sources = TRACK.survey(tmp_path)

    assert sources.skipped == {}
    assert sources.usable == tuple(tmp_path / name for name in files)
    assert {(load_photo(path).mode, load_photo(path).size) for path in sources.usable} == {
        ("RGB", (448, 448))
    }
    assert load_photo(tmp_path / "deep.png").tobytes() == load_photo(tmp_path / "grey.png").tobytes()
    assert min(load_photo(tmp_path / "sticker.png").getpixel((5, 5))) > 150


def test_a_photo_is_turned_upright(tmp_path, photo):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.rotate(90).save(tmp_path / "phone.jpg", quality=95, exif=exif)
    assert np.abs(np.asarray(load_photo(tmp_path / "phone.jpg"), int) - np.asarray(photo)).mean() < 4


def test_each_unusable_file_is_skipped_with_its_reason(tmp_path, photo):
    photo.save(tmp_path / "good.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:4000])
    (tmp_path / "empty.png").touch()
    (tmp_path / "notes.txt").write_text("not a photo")
    photo.resize((600, 100)).save(tmp_path / "small.png")
    photo.point(lambda value: value // 8).save(tmp_path / "night.png")
    photo.filter(ImageFilter.GaussianBlur(12)).save(tmp_path / "blurred.png")

    sources = TRACK.survey(tmp_path)

    assert sources.usable == (tmp_path / "good.jpg",)
    reasons = {path.stem: reason for path, reason in sources.skipped.items()}
    expected = {
        "cut": "damaged",
        "empty": "empty",
        "notes": "not a PNG",
        "small": "at least 224 px",
        "night": "black or white",
        "blurred": "too little detail",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[name] for name, words in expected.items()), reasons


def test_generate_makes_only_low_level_cases_from_the_photos(tmp_path, photo):
    folder = tmp_path / "photos"
    folder.mkdir()
    photo.save(folder / "colour.jpg")
    photo.convert("L").save(folder / "grey.jpg")

    generate(tmp_path / "out", tracks=["vdiff"], n=12, seed=1, images=folder, workers=1)

    cases = load_dataset(tmp_path / "out")
    assert Counter(case.attributes["offered"] for case in cases) == dict.fromkeys(LOW_LEVEL, 3)
    assert {TRACK.cluster(case) for case in cases} == {"colour.jpg", "grey.jpg"}
    assert [TRACK.flaw(case) for case in cases] == [None] * 12


def test_a_photo_that_hides_every_change_is_never_used(tmp_path):
    Image.new("RGB", (448, 448)).save(black := tmp_path / "black.png")
    index = next(
        index
        for index in range(4)
        if make_case(Draw(1, "vdiff", index, sources=BUNDLED[:1])).attributes["offered"] == "illumination"
    )
    with pytest.raises(InputError, match=r"does not show on photos such as .*black\.png"):
        make_case(Draw(1, "vdiff", index, sources=(black,)))
    assert TRACK.cluster(make_case(Draw(1, "vdiff", index, sources=(black, BUNDLED[0])))) == "astronaut.png"
