import contextlib
import subprocess
import sys
import time

import psutil
import pytest

from spot_diff_bench import generate, load_dataset
from tests.support.facts import pixel_hash

COLOR = ("--track", "color")


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def test_identical_cases_are_left_alone(cli, tmp_path):
    assert "change_spot: 3 cases written" in cli("generate", "--out", tmp_path, "--n", 3).output
    before = snapshot(tmp_path)
    assert "identical" in cli("generate", "--out", tmp_path, "--n", 3, "--seed", 42).output
    assert "further cases were kept" in cli("generate", "--out", tmp_path, "--n", 2).output
    assert snapshot(tmp_path) == before


def test_different_cases_need_force_which_removes_only_our_own_images(cli, tmp_path):
    cli("generate", "--out", tmp_path, *COLOR, "--n", 4, "--seed", 1)
    (mine := tmp_path / "color" / "images" / "mine.png").write_bytes(b"mine")
    before = snapshot(tmp_path)
    refused = cli("generate", "--out", tmp_path, *COLOR, "--n", 4, "--seed", 2)
    assert (refused.exit_code, "--force" in refused.output) == (2, True)
    assert snapshot(tmp_path) == before
    assert cli("generate", "--out", tmp_path, *COLOR, "--n", 3, "--seed", 2, "--force").exit_code == 0
    assert set(tmp_path.rglob("*.png")) == {mine, *(case.images[0].source for case in load_dataset(tmp_path))}


def test_a_larger_n_extends_and_a_damaged_image_is_restored(tmp_path):
    generate(tmp_path, tracks=["color"], n=3, seed=1)
    load_dataset(tmp_path)[1].images[0].source.write_bytes(b"junk")
    (result,) = generate(tmp_path, tracks=["color"], n=5, seed=1)
    assert (result.n, result.unchanged) == (5, 3)
    images = [case.images[0] for case in load_dataset(tmp_path)]
    assert [pixel_hash(image.open()) for image in images] == [image.source.stem for image in images]


def test_a_killed_generation_resumes_and_makes_the_same_cases(tmp_path):
    command = [sys.executable, "-m", "spot_diff_bench", "generate", "--out", tmp_path / "a", "--seed", "1"]
    process = subprocess.Popen([*command, *COLOR, "--n", "5000", "--workers", "2"])
    journal = tmp_path / "a" / "color" / ".unfinished.jsonl"
    while process.poll() is None and not (journal.exists() and journal.read_bytes().count(b"\n") > 6):
        time.sleep(0.01)
    workers, waited = psutil.Process(process.pid).children(), 0
    process.kill()
    process.wait()
    for worker in workers:
        with contextlib.suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                assert (waited := waited + 1) < 600, "a worker outlived its parent"
                time.sleep(0.1)
    # Marking a finished case shows that it is taken over and not made again.
    marked = journal.read_bytes().replace(b'"condition"', b'"kept": true, "condition"', 1)
    journal.write_bytes(marked + b'{"id": "color-00')
    generate(tmp_path / "a", tracks=["color"], n=12, seed=1)
    generate(tmp_path / "b", tracks=["color"], n=12, seed=1)
    resumed, whole = load_dataset(tmp_path / "a"), load_dataset(tmp_path / "b")
    assert resumed[0].attributes["kept"]
    assert resumed[1:] == whole[1:]
    assert not journal.exists()


def test_chosen_levels_are_dealt_evenly(cli, tmp_path):
    cli("generate", "--out", tmp_path, "--track", "relative_size", "--n", 6, "--level", 1.5, "--level", 2)
    assert sorted(case.level for case in load_dataset(tmp_path)) == [1.5] * 3 + [2] * 3


def test_the_browser_track_at_the_frozen_seed_is_the_shipped_pixels(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    generate(tmp_path, tracks=["diffspot"], n=3)
    assert load_dataset(tmp_path) == load_dataset(tracks=["diffspot"], limit=3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--track", "colour"), "The tracks are: change_spot"),
        (("--n", 0), "at least 1"),
        (("--split", "huge"), "The splits are: lite, standard"),
        (("--split", "lite", "--n", 3), "not both"),
        (("--html", "."), "--track diffspot"),
        ((*COLOR, "--level", 500), "from 1 to 96"),
        ((*COLOR, "--level", "nan"), "from 1 to 96"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(arguments, words, cli, tmp_path):
    result = cli("generate", "--out", tmp_path / "out", *arguments)
    assert (result.exit_code, words in result.output) == (2, True), result.output
    assert not (tmp_path / "out").exists()
