"""Gold replies, rewards and the trainers' files. test_real_trainers.py gives them to the trainers."""

import json
import re
from contextlib import suppress
from itertools import islice

import datasets
import pandas
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from spot_diff_bench import (
    InputError,
    export,
    generate,
    gold_reply,
    import_cases,
    load_dataset,
    score_reply,
    sft_row,
    stream,
    trl_reward,
    trl_row,
    verl_reward,
)
from spot_diff_bench.tracks import track_names
from tests.support.facts import COORDS, LITE_TRACKS, pixel_hash

FRESH = {"seed": 5, "levels": {"change_spot": [64], "point": [8], "color": [8]}}


def chat(text):
    return [{"role": "assistant", "content": text}]


def loaded(file, tmp_path):
    return datasets.Dataset.from_parquet(str(file), cache_dir=str(tmp_path / "datasets"))


@pytest.fixture(scope="module")
def case():
    return next(stream(["relative_size"], seed=5))


@pytest.mark.parametrize("track", track_names())
def test_the_gold_reply_earns_full_marks_in_each_convention(track):
    cases = (
        load_dataset(tracks=[track], limit=24) if track in LITE_TRACKS else islice(stream([track], seed=5), 2)
    )
    for case in cases:
        for coords in COORDS:
            assert score_reply(case, gold_reply(case, coords=coords), coords=coords) == 1, (case.id, coords)
        assert score_reply(case, "") == 0


@pytest.mark.parametrize("format", ["trl", "sft", "verl"])
def test_a_trainers_file_holds_the_stream_and_its_rows_can_be_rewarded(format, tmp_path):
    written = export(tmp_path / "out", format, n=2, coords="norm1000_yx", **FRESH)
    cases = list(islice(stream(coords="norm1000_yx", **FRESH), 6))
    assert (written.path, written.cases) == (tmp_path / "out" / "train.parquet", 6)

    for row, case in zip(loaded(written.path, tmp_path), cases, strict=True):
        assert list(map(pixel_hash, row["images"])) == [image.digest for image in case.images]
        (message,), gold = row["prompt"], gold_reply(case)
        labels = "".join(f"Image {number + 1}:<image>" for number in range(len(case.images)))
        if format == "verl":
            assert message["content"] == labels + case.prompt
            truth = row["reward_model"]["ground_truth"]
            given = {
                "data_source": row["data_source"],
                "ground_truth": truth,
                "extra_info": row["extra_info"],
            }
            assert [verl_reward(solution_str=text, **given) for text in (gold, "No idea.")] == [1, 0]
        else:
            assert "".join(part["text"] or "<image>" for part in message["content"]) == labels + case.prompt
            replies = [row.get("completion", chat(gold)), chat("No idea.")]
            assert trl_reward(completions=replies, case=[row["case"]] * 2, trainer_state=None) == [1, 0]
        assert gold_reply(row) == gold


def test_rows_in_memory_are_those_of_the_file(tmp_path):
    file = export(tmp_path / "a.parquet", "sft", tracks=["point"], n=1, seed=5, coords="norm1").path
    (stored,), case = loaded(file, tmp_path), next(stream(["point"], seed=5))
    row = sft_row(case, coords="norm1")
    assert (row["case"], row["completion"]) == (stored["case"], stored["completion"])
    assert "as fractions" in row["prompt"][0]["content"][-1]["text"]
    assert list(map(pixel_hash, row["images"])) == [case.images[0].digest]
    assert row.keys() - trl_row(case).keys() == {"completion"}


def test_a_row_of_the_hf_export_is_scored_however_it_was_loaded(tmp_path):
    export(tmp_path / "hf", "hf", tracks=["change_spot", "vdiff"], limit=2)
    for track in ("change_spot", "vdiff"):
        (file,) = (tmp_path / "hf" / track).iterdir()
        cases, rows = load_dataset(tracks=[track], limit=2), loaded(file, tmp_path)
        replies = [gold_reply(case) for case in cases]
        for each in (rows, [row for _, row in pandas.read_parquet(file).iterrows()]):
            for row, case in zip(each, cases, strict=True):
                assert score_reply(row, gold_reply(case, coords="norm1000"), coords="norm1000") == 1
                assert [score_reply(row, text) for text in replies] == [
                    score_reply(case, text) for text in replies
                ]
        columns = rows[:]
        prompts = [[{"role": "user", "content": text}] for text in columns.pop("prompt")]
        assert trl_reward(prompts=prompts, completions=replies, **columns) == [1, 1]


def test_the_reply_is_the_assistants_last_message(case):
    right = gold_reply(case)
    wrong = "Answer: left" if case.truth != "left" else "Answer: right"
    completions = [
        right,
        chat([{"type": "text", "text": right[:5]}, {"type": "text", "text": right[5:]}]),
        [*chat(wrong), {"role": "tool", "content": wrong}, *chat(right)],
        [*chat(wrong), {"role": "tool", "content": right}],
        chat(None),
        [{"role": "assistant", "tool_calls": [{"name": "zoom"}]}],
        right,
    ]
    cases = [trl_row(case)["case"]] * 6 + [None]
    assert trl_reward(completions=completions, case=cases) == [1, 1, 1, 0, 0, 0, None]


@pytest.mark.parametrize(
    ("source", "words"),
    [({"prompt": "?"}, "holds no case"), (7, "not a int"), ("12", "is not a case"), ({"case": "{}"}, "id")],
)
def test_what_holds_no_case_is_refused(source, words):
    with pytest.raises(InputError, match=words):
        score_reply(source, "Answer: 1")


KEYS = st.sampled_from(["role", "content", "text", "case", "reward_model", "ground_truth", "id", "images"])
ANYTHING = st.recursive(
    st.none() | st.integers() | st.text(max_size=4) | st.just("assistant"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=30)
@given(ANYTHING)
def test_any_other_value_is_refused_or_earns_nothing(case, value):
    with suppress(InputError):
        assert score_reply(case, value) in (0, 1)
    for source in (value, json.dumps(value)):
        with pytest.raises(InputError):
            gold_reply(source)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--seed", 42], "own test cases"),
        (["--split", "lite"], "own test cases"),
        (["--dataset", "frozen"], "own test cases, such as relative_size-0000"),
        (["--dataset", "frozen", "--seed", 1], "no use for --seed"),
        (["--limit", 3], "--n"),
        (["--n", 0], "from 1 up"),
        (["--circular"], "no use for --circular"),
        (["--track", "count", "--level", 1000], "from 1 to 600"),
    ],
)
def test_a_refused_export_writes_nothing(flags, words, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "frozen" in flags:
        generate("frozen", tracks=["relative_size"], n=1)
    result = cli("export", "--format", "trl", "--out", "out", *flags)
    assert result.exit_code != 0 and words in result.output
    assert {path.name for path in tmp_path.iterdir()} <= {"frozen"}


OWN = ("own_choice", "own_yes_no", "own_number", "own_text", "own_boxes", "own_point")
ASKS_FOR = {
    "pixel": r"\[x.*\] in pixels",
    "norm1000": r"\[x.*\] on a scale of 0 to 1000",
    "norm1000_yx": r"\[y.*\] on a scale of 0 to 1000",
    "norm1": r"\[x.*\] as fractions",
}
OWN_CASES = """image,question,answer,kind,options
a.png,Which colour?,red,choice,blue|red|green
a.png,Is it red?,Yes.,,
a.png,How wide?,-1234.5,number,
a.png,What is it?,A red square,text,
a.png,Find the squares.,"[[1, 2, 4, 9], [200, 30, 301, 97]]",boxes,
a.png,Click the dot.,"[299, 95, 300, 96]",point,
"""


@pytest.mark.parametrize("coords", COORDS)
def test_own_cases_of_each_kind_have_a_gold_reply_in_a_trainers_file(coords, tmp_path):
    Image.new("RGB", (301, 97), "red").save(tmp_path / "a.png")
    (tmp_path / "q.csv").write_text(OWN_CASES)
    import_cases(tmp_path / "q.csv", tmp_path / "own")
    file = export(tmp_path / "a.parquet", "sft", dataset=tmp_path / "own", coords=coords).path
    rows = pyarrow.parquet.read_table(file).to_pylist()
    assert {row["track"]: score_reply(row, row["completion"]) for row in rows} == dict.fromkeys(OWN, 1)
    for row in rows:
        if row["track"] in ("own_boxes", "own_point"):
            assert re.search(ASKS_FOR[coords], row["prompt"][0]["content"][-1]["text"])


def test_a_prompt_with_verls_own_placeholder_is_refused(case, tmp_path):
    generate(tmp_path / "cases", tracks=[case.track], n=1, seed=5)
    file = tmp_path / "cases" / case.track / "cases.jsonl"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"prompt": f"<image>{case.prompt}"}))
    with pytest.raises(InputError, match="relative_size-0000 holds <image>"):
        export(tmp_path / "out", "verl", dataset=tmp_path / "cases")
    assert not (tmp_path / "out").exists()
