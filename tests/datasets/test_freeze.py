import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from spot_diff_bench import BenchError, generate, load_dataset, run
from spot_diff_bench.datasets import splits
from spot_diff_bench.datasets.freeze import DATA_FOLDER, SHIPPED_FOLDER, digest_of, load_freeze
from spot_diff_bench.tracks import get_track

FREEZE = load_freeze()


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(SHIPPED_FOLDER / "color", tmp_path / "set" / "color")
    return tmp_path / "set"


def edit_cases(dataset, change):
    file = dataset / "color" / "cases.jsonl"
    records = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    change(records)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.mark.parametrize("name", [name for name in FREEZE.tracks if get_track(name).reproducible])
def test_the_seed_makes_the_shipped_pixels_prompts_and_truths_again(name, tmp_path):
    generate(tmp_path, split="lite", tracks=[name])
    assert load_dataset(tmp_path) == load_dataset(tracks=[name])
    assert digest_of(load_dataset(tmp_path)) == FREEZE.tracks[name].digest


def test_the_shipped_cases_verify_and_fit_their_budget(cli):
    result = cli("verify")
    assert (result.exit_code, "All 807 cases match" in result.output) == (0, True)
    assert sum(FREEZE.tracks[name].n for name in FREEZE.profiles["core"]) == 511
    assert sum(file.stat().st_size for file in DATA_FOLDER.rglob("*")) < 95_000_000
    used = {image.source for case in load_dataset() for image in case.images}
    assert used == set(SHIPPED_FOLDER.rglob("*.png"))


def test_every_frozen_case_carries_the_canary():
    for file in SHIPPED_FOLDER.glob("*/cases.jsonl"):
        assert all(FREEZE.canary in line for line in file.read_text("utf-8").splitlines())


def test_verify_names_each_case_that_differs_and_how(cli, copy):
    def change(records):
        records[1]["truth"] = "red" if records[1]["truth"] != "red" else "blue"
        records[2]["prompt"] += " Please."
        records[3]["id"] = "mine"

    edit_cases(copy, change)
    result = cli("verify", copy)
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "color-0001: differs from the freeze in truth",
        "color-0002: differs from the freeze in prompt",
        "color-0003: missing",
        "mine: not a case of this split",
    ]


def test_verify_accepts_one_track_unless_the_whole_split_is_asked_for(cli, copy):
    assert cli("verify", copy).exit_code == 0
    result = cli("verify", copy, "--split", "lite")
    assert (result.exit_code, "count: the track is missing" in result.output) == (1, True)


def alter(path):
    image = Image.open(path).convert("RGB")
    image.putpixel((0, 0), (1, 2, 3))
    image.save(path)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: path.unlink(), "Cannot read"),
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "is corrupt"),
        (lambda path: path.write_bytes(b""), "is not a PNG"),
        (alter, "was altered"),
    ],
)
def test_a_bad_image_is_named_before_any_model_is_asked(damage, words, copy, tmp_path, cli):
    path = load_dataset(copy)[20].images[0].source
    damage(path)
    asked = []
    with pytest.raises(BenchError, match=f"color-0020: .*{words}") as error:
        run(adapter=asked.append, dataset=copy, out=tmp_path / "run")
    assert path.name in str(error.value)
    assert not asked
    assert cli("verify", copy).exit_code == 1


def test_the_same_pixels_in_other_bytes_are_still_frozen(cli, copy):
    path = load_dataset(copy)[0].images[0].source
    Image.open(path).convert("RGBA").save(path, compress_level=1)
    assert cli("verify", copy).exit_code == 0


def test_identity_tells_frozen_sampled_and_changed_cases_apart():
    cases = load_dataset(tracks=["count", "color"])
    whole = FREEZE.identify(cases)
    assert (whole.split, whole.frozen) == ("lite", {"count", "color"})
    assert FREEZE.identify(reversed(cases)) == whole
    part = FREEZE.identify(cases[1:])
    assert (part.split, part.frozen, part.sampled) == ("sample", {"color"}, {"count"})
    for edit in ({"truth": 99}, {"level": 5}, {"prompt": "?"}, {"attributes": {}}):
        changed = FREEZE.identify([replace(cases[0], **edit), *cases[1:]])
        assert (changed.split, changed.frozen, changed.sampled) == ("custom", {"color"}, set())
        assert changed.digest != whole.digest


def test_standard_is_made_on_first_use_mended_when_damaged_and_starts_with_lite():
    cases = load_dataset(split="standard", tracks=["relative_size"])
    assert FREEZE.identify(cases).split == "standard"
    assert cases[:48] == load_dataset(tracks=["relative_size"])
    cases[5].images[0].source.unlink()
    assert load_dataset(split="standard", tracks=["relative_size"])[5].images[0].open().size == (896, 672)
    sizes = {name: frozen.n for name, frozen in FREEZE.split("standard").items()}
    assert sizes.pop("diffspot") == 176
    assert min(sizes.values()) >= 400


def test_a_machine_that_draws_other_pixels_is_told_and_not_signed_as_frozen(monkeypatch, caplog, tmp_path):
    small = FREEZE.splits["standard"]["color"].model_copy(update={"n": 4})
    monkeypatch.setitem(FREEZE.splits["standard"], "color", small)
    monkeypatch.setattr("spot_diff_bench.tracks.color.BACKGROUND", (191, 190, 190))
    monkeypatch.setenv(splits.CACHE_VARIABLE, str(tmp_path))
    cases = load_dataset(split="standard", tracks=["color"])
    assert "draws other pixels than the freeze in 4 of 4 color cases" in caplog.text
    assert FREEZE.identify(cases).split == "custom"
