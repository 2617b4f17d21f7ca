"""Running on files in the schema of the published DiffSpot data."""

import json
import random
import shutil
from collections import Counter

import pytest

from spot_diff_bench import BenchError, InputError, load_dataset, run, score
from tests.exchange.helpers import BOX, bbox, changed, digests, identical, python, screenshot, write_table
from tests.support.running import lines

PEAK_MEMORY = """
import sys, pyarrow
from spot_diff_bench import load_dataset

assert len(load_dataset(sys.argv[1])) == 150
print(pyarrow.default_memory_pool().max_memory())
"""
ROWS = [
    changed(1),
    changed(2, "border", "hard"),
    changed(3, "color", "medium", **bbox(-1, -1, -1, -1)),
    identical(4),
    identical(5, difficulty="unknown"),
]


@pytest.fixture
def data(tmp_path):
    write_table(tmp_path / "set/data/test-00000-of-00002.parquet", ROWS[:3])
    write_table(tmp_path / "set/data/test-00001-of-00002.parquet", ROWS[3:])
    return tmp_path / "set"


def test_rows_become_cases(data):
    cases = load_dataset(data)
    assert [(case.id, case.level, case.truth) for case in cases] == [
        ("row-1", "easy", {"operator": "color", "box": BOX}),
        ("row-2", "hard", {"operator": "border", "box": BOX}),
        ("row-3", "medium", {"operator": "color", "box": None}),
        ("row-4", "no_diff", None),
        ("row-5", "no_diff", None),
    ]
    assert [image.png() for image in cases[0].images] == [
        screenshot(1)["bytes"],
        screenshot(1, "red")["bytes"],
    ]


def test_a_box_is_cut_to_the_screenshot(tmp_path):
    file = write_table(tmp_path / "a.parquet", [changed(1, **bbox(-10, 150, 60, 400))])
    assert load_dataset(file)[0].truth["box"] == [0, 150, 50, 200]


def test_the_structured_protocol(data, tmp_path):
    def model(question):
        assert "font_weight" in question.prompt
        answer = {"changed": question.images[0] != question.images[1], "property": "color", "box": BOX}
        return f"Answer: {json.dumps(answer if answer['changed'] else {'changed': False})}"

    score = run(model, data, tmp_path / "run")
    metrics = score.tracks["diffspot"].metrics
    assert [metrics[name] for name in ("easy", "medium", "hard", "no_diff", "overall")] == [1, 1, 0, 1, 0.8]
    assert (metrics["without_location"], score.dataset.split) == (1, "custom")
    assert {line["prompt_version"] for line in lines(tmp_path / "run/predictions.jsonl")} == {"structured"}


def test_the_open_protocol_asks_the_rows_own_prompt_and_writes_predictions(data, tmp_path, server):
    def model(question):
        assert question.prompt == "Is anything different?"
        if question.images[0] == screenshot(2)["bytes"]:
            raise RuntimeError("no reply")
        return "<think>hm</think> It turned red."

    server.script = lambda request: '{"mutations": [{"verdict": "correct"}], "hallucinations": []}'
    options = {"protocol": "open", "judge_model": "j", "judge_base_url": server.url, "retries": 0}
    score = run(model, data, tmp_path / "run", model="m", **options)
    assert score.tracks["diffspot"].status["answered"] == 4
    assert sum("#buy" in r.prompt and "The button turned red." in r.prompt for r in server.requests) == 2
    assert lines(tmp_path / "run/predictions.jsonl") == [
        {
            "id": f"row-{page}",
            "split": split,
            "model": "m",
            "prompt_version": "v1.0",
            "raw_response": "<think>hm</think> It turned red.",
            "prediction": "It turned red.",
        }
        for page, split in ((1, "easy"), (3, "medium"), (4, "no_diff"), (5, "no_diff"))
    ]


def test_a_limit_spreads_over_a_sorted_file_and_unpacks_only_its_cases(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOT_DIFF_BENCH_CACHE", str(tmp_path / "cache"))
    rows = [changed(page, difficulty=("easy", "medium", "hard")[page // 6]) for page in range(18)]
    file = write_table(tmp_path / "a.parquet", rows + [identical(page) for page in range(18, 24)])
    few = load_dataset(file, limit=4)
    assert Counter(case.level for case in few) == dict.fromkeys(("easy", "medium", "hard", "no_diff"), 1)
    assert len(list((tmp_path / "cache").rglob("*.png"))) == 7
    assert set(digests(few)) < set(digests(load_dataset(file, limit=9)))


def test_the_first_rows_of_a_run_cannot_pass_for_its_sample(data, tmp_path):
    run("blind", data, tmp_path / "run")
    with pytest.raises(InputError, match="first rows may all be of one tier"):
        score(tmp_path / "run", limit=1)


def test_a_damaged_or_deleted_cache_mends_itself(data, tmp_path, monkeypatch):
    monkeypatch.setenv("SPOT_DIFF_BENCH_CACHE", str(tmp_path / "cache"))
    first = load_dataset(data)
    first[0].images[0].source.write_bytes(screenshot(9)["bytes"])
    shutil.rmtree(first[1].images[0].source.parent)
    again = load_dataset(data)
    assert digests(again) == digests(first)
    assert [case.images[0].png() for case in again] == [row["image_before"]["bytes"] for row in ROWS]


def test_one_large_row_group_is_not_read_at_once(tmp_path):
    def padded(page):
        image = screenshot(page)
        return image | {"bytes": image["bytes"] + random.Random(page).randbytes(200_000)}

    rows = [changed(page, image_before=padded(page)) for page in range(150)]
    file = write_table(tmp_path / "a.parquet", rows, write_batch_size=4)
    assert file.stat().st_size > 30e6
    assert python(PEAK_MEMORY, file) < 10e6


def test_part_of_a_data_set_is_used_only_if_it_is_named(data, tmp_path):
    part = data / "data/test-00000-of-00002.parquet"
    assert 0 < len(load_dataset(part)) < len(load_dataset(data))
    (folder := tmp_path / "cut-short").mkdir()
    (folder / part.name).write_bytes(part.read_bytes())
    with pytest.raises(InputError, match="only 1 of the 2 files"):
        load_dataset(folder)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (changed(2, id="row-1"), "The id 'row-1' is in both .*row 1 and .*row 2"),
        (changed(2, image_after={"bytes": None, "path": "2.png"}), "row 2, image 2 holds no image bytes"),
        (changed(2, image_after=screenshot(2, kind="JPEG")), "row 2, image 2 is not a PNG"),
        (changed(2, image_after={"bytes": screenshot(2)["bytes"][:99], "path": ""}), "image 2 is corrupt"),
        (changed(2, mutation_dicts_json=[]), "row 2 is a visual_diff"),
        (changed(2, mutation_dicts_json=["{"]), "row 2: mutation_dicts_json"),
        (changed(2, "shadow"), "row 2, case 'row-2' cannot be scored"),
        (changed(2, difficulty="no_diff"), "row 2, case 'row-2' cannot be scored"),
        (changed(2, task_type="caption"), "row 2: task_type"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, message):
    with pytest.raises(BenchError, match=message):
        load_dataset(write_table(tmp_path / "a.parquet", [changed(1), row]))


def test_a_file_that_is_no_data_set_gets_its_cause(tmp_path):
    with pytest.raises(BenchError, match="lacks the columns image_before"):
        load_dataset(write_table(tmp_path / "a.parquet", [{"id": "a"}]))
    (tmp_path / "a.parquet").write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(BenchError, match="Git LFS"):
        load_dataset(tmp_path)
