import json

import pytest
from PIL import Image

from spot_diff_bench import BenchError, load_dataset, run

RECORD = {
    "id": "café",
    "track": "count",
    "prompt": "How many 猫?",
    "images": ["photos/my cat.png"],
    "truth": 3,
    "level": 3,
}


@pytest.fixture
def write(tmp_path):
    (tmp_path / "count" / "photos").mkdir(parents=True)
    Image.new("P", (30, 20)).save(tmp_path / "count" / "photos" / "my cat.png")
    Image.new("RGB", (30, 20)).save(tmp_path / "count" / "photo.jpg")

    def write(content):
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        (tmp_path / "count" / "cases.jsonl").write_bytes(content)
        return tmp_path

    return write


LINE = json.dumps(RECORD, ensure_ascii=False)


@pytest.mark.parametrize(
    "content",
    [
        f"\n{LINE}\r\n\r\n".encode("utf-8-sig"),
        f"{LINE}\r\n".encode("utf-16"),
        LINE.encode("utf-16-be"),
        f"{LINE}\r".encode(),
        {key.title(): value for key, value in RECORD.items()},
        {**RECORD, "images": ["photos\\my cat.png"], "level": "3", "note": "mine"},
        {**RECORD, "truth": "3"},
    ],
)
def test_a_cases_file_as_people_save_it_reads_like_a_clean_one(write, content):
    clean = load_dataset(write(RECORD))
    assert (clean[0].id, clean[0].size) == ("café", (30, 20))
    assert load_dataset(write(content)) == clean


def test_a_custom_dataset_runs_and_is_not_signed_as_frozen(write, tmp_path):
    score = run(adapter=lambda question: "3", dataset=write(RECORD), out=tmp_path / "run")
    assert score.tracks["count"].score == 1
    assert "not-frozen" in str(score.signature)
    assert set(score.vpi.values()) == {None}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "holds no cases"),
        (LINE.encode("gb18030"), "Save it as UTF-8"),
        (LINE[:-5].encode(), "line 1 is not valid JSON"),
        (f"{LINE}\n{LINE}".encode(), "line 2 repeats the id"),
        (b"[" * 100_000, "nested too deeply"),
        ([RECORD], "must be a JSON object"),
        ({**RECORD, "format": 2}, "later release"),
        ({**RECORD, "truth": "three"}, "cannot be scored"),
        ({**RECORD, "truth": float("nan")}, "NaN"),
        ({**RECORD, "level": "easy"}, "as a number"),
        ({**RECORD, "track": "cats"}, "no track 'cats'"),
        ({**RECORD, "track": "change_spot"}, "takes 2"),
        ({**RECORD, "images": []}, "at least one PNG"),
        ({**RECORD, "images": ["photo.jpg"]}, "is not a PNG"),
        ({**RECORD, "images": ["../../secret.png"]}, "outside the dataset"),
        ({key: value for key, value in RECORD.items() if key != "truth"}, "truth: Field required"),
    ],
)
def test_an_unusable_cases_file_gets_a_message_that_names_the_cause(write, content, words):
    with pytest.raises(BenchError, match=words):
        load_dataset(write(content))


def test_a_limit_is_for_each_track_and_covers_the_levels():
    cases = load_dataset(tracks=["relative_size", "count"], limit=8)
    assert [case.track for case in cases] == ["count"] * 8 + ["relative_size"] * 8
    assert len({(case.track, case.level) for case in cases}) == 16
