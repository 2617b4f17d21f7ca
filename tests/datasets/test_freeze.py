import json
import shutil
from dataclasses import replace
from itertools import count

import pytest
from PIL import Image

from spot_diff_bench import BenchError, composite_index, generate, load_dataset, run, stream, verify
from spot_diff_bench.tracks import get_track
from tests.support.facts import CANARY, DATA, SPLITS

LITE, HARD = SPLITS["lite"], SPLITS["hard"]


@pytest.fixture
def copy(tmp_path):
    shutil.copytree(DATA / "synthetic" / "color", tmp_path / "set" / "color")
    return tmp_path / "set"


@pytest.fixture
def scored(tmp_path):
    """The score of a new run on these cases."""
    numbers = count()
    return lambda cases: run(lambda question: "", list(cases), tmp_path / str(next(numbers)), probe=False)


def whole_tracks(score):
    return {name for name, track in score.tracks.items() if track.frozen}


def edit_cases(dataset, change):
    file = dataset / "color" / "cases.jsonl"
    records = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    change(records)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.mark.parametrize("name", [name for name in LITE["tracks"] if get_track(name).reproducible])
def test_the_seed_makes_the_shipped_pixels_prompts_and_truths_again(name, tmp_path):
    generate(tmp_path, split="lite", tracks=[name], workers=1)
    assert load_dataset(tmp_path) == load_dataset(tracks=[name])
    assert verify(tmp_path).ok


def test_the_shipped_cases_verify_and_fit_their_budget(cli):
    result = cli("verify")
    assert (result.exit_code, "All 807 cases match" in result.output) == (0, True)
    assert sum(LITE["tracks"][name]["n"] for name in LITE["profiles"]["core"]) == 511
    assert sum(file.stat().st_size for file in DATA.rglob("*")) < 95_000_000
    shipped = [*load_dataset(), *load_dataset(split="hard", tracks=["diffspot"])]
    assert {image.source for case in shipped for image in case.images} == set(DATA.rglob("*.png"))


def test_every_frozen_case_carries_the_canary():
    for file in DATA.glob("*/*/cases.jsonl"):
        assert all(CANARY in line for line in file.read_text("utf-8").splitlines())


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


def test_a_signature_tells_frozen_sampled_and_changed_cases_apart(scored):
    cases = load_dataset(tracks=["count", "color"])
    whole = scored(cases)
    assert (whole.dataset.split, whole_tracks(whole)) == ("lite", {"count", "color"})
    assert scored(reversed(cases)).signature == whole.signature
    first, colors = cases[0], [case for case in cases if case.track == "color"]
    part = scored([first, *colors])
    assert (part.dataset.split, whole_tracks(part)) == ("sample", {"color"})
    for edit in ({"truth": 99}, {"level": 5}, {"prompt": "?"}, {"attributes": {}}):
        changed = scored([replace(first, **edit), *colors])
        assert (changed.dataset.split, whole_tracks(changed)) == ("custom", {"color"})
        assert changed.dataset.digest != part.dataset.digest


def test_standard_is_made_on_first_use_and_starts_with_lite(scored):
    cases = load_dataset(split="standard", tracks=["relative_size"])
    assert scored(cases).dataset.split == "standard"
    assert cases[:48] == load_dataset(tracks=["relative_size"])
    sizes = {name: frozen["n"] for name, frozen in SPLITS["standard"]["tracks"].items()}
    assert sizes.pop("diffspot") == 176
    assert min(sizes.values()) >= 400


@pytest.fixture
def _empty_cache(monkeypatch, tmp_path):
    """Its cases are drawn in this process."""
    monkeypatch.setenv("SPOT_DIFF_BENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


@pytest.mark.usefixtures("_empty_cache")
def test_a_damaged_split_is_mended():
    load_dataset(split="hard", tracks=["odd_tilt"])[5].images[0].source.unlink()
    assert load_dataset(split="hard", tracks=["odd_tilt"])[5].images[0].open().size == (896, 672)


@pytest.mark.usefixtures("_empty_cache")
def test_a_machine_that_draws_other_pixels_is_told_and_not_signed_as_frozen(monkeypatch, caplog, scored):
    track = get_track("odd_tilt")
    make = track.make

    def make_otherwise(draw):
        draft = make(draw)
        draft.images[0].putpixel((0, 0), (1, 2, 3))
        return draft

    monkeypatch.setattr(track, "make", make_otherwise)
    cases = load_dataset(split="hard", tracks=[track.name])
    assert "draws other pixels than the freeze in 48 of 48 odd_tilt cases" in caplog.text
    assert scored(cases).dataset.split == "custom"


def test_all_of_hard_is_made_as_frozen_and_signs_as_its_own_version(tmp_path):
    score = run("blind", split="hard", out=tmp_path)
    assert score.signature.startswith("version:0.2.0|split:hard|data:")
    assert sum(track.n for track in score.tracks.values()) <= 800
    assert list(score.vpi) == list(HARD["profiles"]) and None not in score.vpi.values()
    means = {name: track.score for name, track in score.tracks.items()}
    assert composite_index(means, split="hard") == pytest.approx(score.vpi["balanced"], abs=1e-6)
    assert composite_index(means) is None


@pytest.mark.parametrize("split", ["lite", "hard"])
def test_the_freeze_states_the_levels_and_metric_of_each_track(split):
    for name, frozen in SPLITS[split]["tracks"].items():
        levels = {case.level for case in load_dataset(split=split, tracks=[name])}
        assert set(frozen["levels"]) == levels
        assert frozen["primary_metric"] == get_track(name).primary_metric


def test_a_track_of_two_splits_is_signed_by_the_one_that_its_cases_are_of(scored):
    old, new = (load_dataset(split=name, tracks=["count"]) for name in ("lite", "hard"))
    found = [scored(cases).dataset for cases in (old, old[:3], new, new[:3], [*old[:3], *new[3:6]])]
    assert [(dataset.version, dataset.split) for dataset in found] == [
        ("0.1.0", "lite"),
        ("0.1.0", "sample"),
        ("0.2.0", "hard"),
        ("0.2.0", "sample"),
        ("0.1.0", "custom"),
    ]


def test_generate_makes_hard_or_its_levels_on_another_seed(cli, tmp_path):
    for name, seed in (("frozen", None), ("fresh", 7)):
        generate(tmp_path / name, split="hard", tracks=["text_read"], seed=seed, workers=1)
        assert (CANARY in (tmp_path / name / "text_read/cases.jsonl").read_text("utf-8")) == (seed is None)
    assert "match the frozen split hard" in cli("verify", tmp_path / "frozen").output
    fresh = load_dataset(tmp_path / "fresh")
    assert {case.level for case in fresh} == set(HARD["tracks"]["text_read"]["levels"])
    frozen = load_dataset(tmp_path / "frozen")
    assert not {case.digest() for case in fresh} & {case.digest() for case in frozen}


def test_no_splits_seed_can_be_streamed():
    assert HARD["seed"].bit_length() == 64
    for split in SPLITS.values():
        with pytest.raises(BenchError, match="own test cases"):
            stream(seed=split["seed"])
