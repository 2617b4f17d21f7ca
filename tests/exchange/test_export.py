"""Parquet for other tools."""

import json

import pyarrow.parquet as pq
import pytest

from spot_diff_bench import BenchError, export, load_dataset, run, verify
from tests.exchange.helpers import changed, digests, identical, python, write_lines, write_table
from tests.support.facts import CANARY, LITE_TRACKS

OPEN_WITH_DATASETS = """
import json, sys
import datasets

def pixels(image):
    return [*image.size, image.convert("RGB").getpixel((5, 5))]

ours, folder, file = sys.argv[1:]
found = {"configs": datasets.get_dataset_config_names(ours)}
for name in ("count", "vdiff"):
    rows = datasets.load_dataset(ours, name, split="test")
    found[name] = [list(map(pixels, row["images"])) for row in rows]
for name, rows in (
    ("folder", datasets.load_dataset(folder, split="test")),
    ("file", datasets.load_dataset("parquet", data_files=file, split="train")),
):
    found[name] = [[pixels(row["image_before"]), pixels(row["image_after"])] for row in rows]
print(json.dumps(found))
"""


def test_datasets_opens_both_schemas_with_the_images_decoded(tmp_path):
    export(tmp_path / "ours", "hf", limit=2)
    export(tmp_path / "theirs", "parquet", limit=2)
    export(tmp_path / "theirs.parquet", "parquet", limit=2)
    paths = (tmp_path / name for name in ("ours", "theirs", "theirs.parquet"))
    offline = {"HF_HUB_OFFLINE": 1, "HF_DATASETS_OFFLINE": 1, "HF_UPDATE_DOWNLOAD_COUNTS": 0}
    found = python(OPEN_WITH_DATASETS, *paths, HF_HOME=tmp_path / "hf", **offline)
    assert sorted(found.pop("configs")) == sorted(LITE_TRACKS)
    for name, track in {"count": "count", "vdiff": "vdiff", "folder": "diffspot", "file": "diffspot"}.items():
        images = [[image.open() for image in case.images] for case in load_dataset(tracks=[track], limit=2)]
        assert found[name] == [[[*i.size, list(i.getpixel((5, 5)))] for i in pair] for pair in images]


def test_every_track_comes_back_with_the_same_digests_and_bytes(cli, tmp_path):
    assert cli("export", "--format", "hf", "--out", tmp_path, "--limit", 3).exit_code == 0
    cases, back = load_dataset(limit=3), load_dataset(tmp_path)
    assert digests(back) == digests(cases)
    assert [case.images[-1].png() for case in back] == [case.images[-1].png() for case in cases]
    chosen = {"tracks": ["count"], "limit": 2}
    assert digests(load_dataset(tmp_path, **chosen)) == digests(load_dataset(**chosen))
    card = (tmp_path / "README.md").read_text("utf-8")
    assert all(words in card for words in (CANARY, "license: mit", "Noto Color Emoji"))


def test_a_whole_track_stays_frozen_over_several_shards(tmp_path):
    export(tmp_path / "data", "hf", tracks=["change_spot"])
    assert len(list((tmp_path / "data/change_spot").iterdir())) > 1
    assert verify(tmp_path / "data").ok
    assert run("blind", tmp_path / "data", tmp_path / "run").dataset.frozen
    assert not (tmp_path / "run/predictions.jsonl").exists()


def test_a_level_keeps_its_type(tmp_path):
    (case,) = load_dataset(tracks=["relative_size"], limit=1)
    (tmp_path / "a.png").write_bytes(case.images[0].png())
    record = {"track": case.track, "prompt": case.prompt, "images": ["a.png"], "truth": case.truth}
    write_lines(tmp_path / "cases.jsonl", [record | {"id": str(x), "level": x} for x in (2, 2.5, 1e-07)])
    cases = load_dataset(tmp_path)
    assert [repr(case.level) for case in cases] == ["2", "2.5", "1e-07"]
    export(tmp_path / "out", "hf", dataset=tmp_path)
    assert digests(load_dataset(tmp_path / "out")) == digests(cases)


def test_the_card_claims_no_licence_for_the_cases_of_others(tmp_path):
    export(tmp_path / "out", "hf", dataset=write_table(tmp_path / "a.parquet", [changed(1)]))
    card = (tmp_path / "out/README.md").read_text("utf-8")
    assert "license: unknown" in card
    assert CANARY not in card


def test_our_diffspot_cases_in_the_published_schema(tmp_path):
    cases = load_dataset(tracks=["diffspot"], limit=10)
    export(tmp_path / "a.parquet", "parquet", limit=10)
    rows = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert rows[0].keys() == changed(0).keys()
    assert len({row["user_query"] for row in rows}) == 1
    assert {row["task_type"] for row in rows} == {"visual_diff", "no_diff"}
    for case, row, back in zip(cases, rows, load_dataset(tmp_path / "a.parquet"), strict=True):
        assert (back.id, back.images, back.level) == (case.id, case.images, case.level)
        if case.truth is None:
            assert (back.truth, row["mutations_text"], row["target_bbox_w"]) == (None, [], -1)
            continue
        for name in ("operator", "box", "text", "new_text"):
            assert back.truth.get(name) == case.truth.get(name)
        assert json.loads(row["mutation_dicts_json"][0])["type"] == case.truth["operator"]
        assert (row["outside_diff"], 0 < row["pixel_diff"] <= row["target_diff"]) == (0, True)


def test_published_rows_pass_through_unchanged(tmp_path):
    source = write_table(tmp_path / "a.parquet", [changed(1), identical(2)])
    export(tmp_path / "b.parquet", "parquet", dataset=source)
    assert digests(load_dataset(tmp_path / "b.parquet")) == digests(load_dataset(source))
    assert pq.read_table(tmp_path / "b.parquet")["pixel_diff"].to_pylist() == [60 * 20 / (320 * 200), 0]


@pytest.mark.parametrize(
    ("format", "options", "message"),
    [
        ("csv", {}, "There is no format"),
        ("parquet", {"tracks": ["count"]}, "Use --format hf"),
        ("hf", {"coords": "norm1"}, "--format hf has no use for --coords"),
        ("prompts", {"tracks": ["count"], "protocol": "open"}, "None of these tracks"),
    ],
)
def test_a_bad_request_writes_nothing(tmp_path, format, options, message):
    with pytest.raises(BenchError, match=message):
        export(tmp_path / "out", format, **options)
    assert not list(tmp_path.iterdir())
