import json
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from spot_diff_bench.cli import main
from tests.diff.screens import dashboard, feed

BEFORE, MOVED = dashboard(), dashboard(value_x=4)
ROWS = [
    f"{word} order {n * 37}"
    for n, word in enumerate(["Paid", "Sent", "Held", "Lost", "Open", "Void", "Late", "Done"])
]


def diff(*arguments):
    return CliRunner().invoke(main, ["diff", *map(str, arguments)])


@pytest.fixture
def pair(tmp_path):
    BEFORE.save(tmp_path / "前.png")
    MOVED.save(tmp_path / "après.png")
    return tmp_path / "前.png", tmp_path / "après.png"


@pytest.fixture
def folders(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder, image, form in ((old, BEFORE, "NFC"), (new, MOVED, "NFD")):
        (folder / "sub").mkdir(parents=True)
        BEFORE.save(folder / unicodedata.normalize(form, "même.PNG"))
        image.save(folder / "sub" / "<b>table.png")
        (folder / "._junk.png").write_text(form)
        (folder / "notes.txt").write_text(form)
    BEFORE.save(old / "gone.jpg")
    BEFORE.save(new / "fresh.webp")
    return old, new


def test_exit_codes_and_text(pair, tmp_path):
    same, moved = diff(pair[0], pair[0]), diff(*pair)
    assert (same.exit_code, same.stdout) == (0, "no difference\n")
    assert moved.exit_code == 1
    assert moved.stdout.endswith("moved 4 px right\n")
    assert diff(*pair, "--ignore", "200,150,300,180").exit_code == 0
    (tmp_path / "cut.png").write_bytes(pair[0].read_bytes()[:900])
    for arguments in (
        (pair[0], tmp_path / "cut.png"),
        (pair[0], tmp_path / "missing.png"),
        (pair[0], tmp_path),
        (*pair, "--ignore", "1,2,3"),
        (*pair, "--ignore", "top"),
        (*pair, "--threshold", "5"),
        (*pair, "--out", tmp_path / "overlay.txt"),
    ):
        result = diff(*arguments)
        assert (result.exit_code, result.stdout) == (2, "")
        assert "Error:" in result.stderr


def test_json_and_overlay(pair, tmp_path):
    result = diff(*pair, "--json", "--out", tmp_path / "made" / "overlay.png")
    data = json.loads(result.stdout)
    (region,) = data["regions"]
    assert (region["kind"], region["dx"], region["dy"]) == ("moved", 4, 0)
    with Image.open(tmp_path / "made" / "overlay.png") as overlay:
        assert overlay.size == BEFORE.size
        colours = overlay.crop(region["box"]).getcolors()
    assert sum(count for count, (red, green, _) in colours if red - green > 100) == data["changed_pixels"]


def test_an_input_is_never_overwritten(pair):
    original = pair[1].read_bytes()
    assert diff(*pair, "--out", pair[1]).exit_code == 2
    assert pair[1].read_bytes() == original


def test_folders_are_matched_by_name(folders):
    result = diff(*folders, "--json")
    assert result.exit_code == 1
    assert {file["name"]: file["status"] for file in json.loads(result.stdout)["files"]} == {
        "fresh.webp": "added",
        "gone.jpg": "removed",
        "même.PNG": "same",
        "sub/<b>table.png": "changed",
    }
    assert diff(folders[0], folders[0]).exit_code == 0


def test_an_unreadable_file_fails_the_folder_and_the_rest_is_reported(folders, tmp_path):
    for folder in folders:
        (folder / "cut.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    result = diff(*folders, "--out", tmp_path / "report")
    assert result.exit_code == 2
    assert result.stdout.endswith("1 changed, 1 added, 1 removed, 1 unreadable, 1 same\n")
    page = (tmp_path / "report" / "index.html").read_text("utf-8")
    for text in ("fresh.webp", "gone.jpg", "même.PNG", "&lt;b&gt;table.png", "moved 4 px right", "truncated"):
        assert text in page
    assert "<b>table" not in page


def test_folders_without_images_do_not_pass(tmp_path):
    assert diff(tmp_path, tmp_path).exit_code == 2


def test_processes_give_the_same_result_and_no_heavy_module_loads(folders):
    for shift in range(1, 9):
        BEFORE.save(folders[0] / f"{shift}.png")
        dashboard(value_x=shift).save(folders[1] / f"{shift}.png")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "spot_diff_bench",
        "diff",
        *folders,
        "--json",
        "--jobs",
        "2",
    ]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert json.loads(result.stdout) == json.loads(diff(*folders, "--json", "--jobs", 1).stdout)
    loaded = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"pydantic", "rich", "scipy", "jinja2", "openai", "ruamel", "xml"}


@pytest.mark.parametrize(("mode", "fault"), [("RGB", None), ("RGBA", None), ("L", None), ("L", 0), ("L", 1)])
def test_a_large_pair_is_decoded_or_refused(tmp_path, mode, fault):
    image, paths = Image.new(mode, (2100, 2000), "white"), [tmp_path / "a.png", tmp_path / "b.png"]
    image.save(paths[0], compress_level=1)
    image.paste("black", (2090, 1995, 2100, 2000))
    image.save(paths[1], compress_level=1)
    if fault is not None:
        # Another image's header, so that the checksums hold and only decoding fails.
        Image.new("RGB", image.size).save(tmp_path / "other.png", compress_level=1)
        paths[fault].write_bytes((tmp_path / "other.png").read_bytes()[:33] + paths[fault].read_bytes()[33:])
    command = [sys.executable, "-m", "spot_diff_bench", "diff", *paths, "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
    if fault is None:
        assert [region["box"] for region in json.loads(result.stdout)["regions"]] == [
            [2090, 1995, 2100, 2000]
        ]
    else:
        assert result.returncode == 2
        assert f"{paths[fault].name} is truncated or damaged" in result.stderr


def overlay_of(before, after, folder, *flags):
    before.save(folder / "a.png")
    after.save(folder / "b.png")
    result = diff(folder / "a.png", folder / "b.png", "--out", folder / "overlay.png", *flags)
    with Image.open(folder / "overlay.png") as overlay:
        pixels = np.asarray(overlay).astype(int)
    return result, pixels[..., 0] - pixels[..., 1]


@pytest.mark.parametrize(("side", "corner"), [(8, 0), (16, 0), (24, 9), (24, 20), (48, 2), (90, 0)])
def test_no_label_or_outline_covers_the_change_in_an_icon(tmp_path, side, corner):
    before, after = (Image.new("RGB", (side, side), "black") for _ in "ab")
    after.paste("white", (corner, corner, corner + 4, corner + 4))
    _, redness = overlay_of(before, after, tmp_path)
    assert (redness[corner : corner + 4, corner : corner + 4] > 100).all()


@pytest.mark.parametrize("word", ["appeared", "disappeared"])
def test_the_cause_leads_and_is_marked_more_strongly_than_what_it_moved(tmp_path, word):
    pages = [feed(ROWS), feed([*ROWS[:2], "A brand new line", *ROWS[2:]])]
    result, redness = overlay_of(*(pages if word == "appeared" else pages[::-1]), tmp_path)
    assert result.stdout.startswith(f"a 36 px row {word}")
    assert redness[84:110].max() > 3 * redness[130:].max() > 0
    assert redness[:50].max() == 0
