"""Questions out, replies in."""

import json
import re
import shlex

import pytest

from spot_diff_bench import BenchError, Question, export, import_replies, load_dataset, run
from spot_diff_bench.api import leaderboard
from spot_diff_bench.tracks import Variant
from tests.exchange.helpers import changed, identical, write_lines, write_table
from tests.support.running import Knower, lines

COUNT = {"tracks": ["count"], "limit": 4}
COUNT_FLAGS = ("--track", "count", "--limit", 4)


def answer(folder, model):
    """What someone with nothing but the exported folder sends back."""
    return [
        {
            "id": line["id"],
            "reply": model(
                Question(line["prompt"], tuple((folder / name).read_bytes() for name in line["images"]))
            ),
        }
        for line in lines(folder / "prompts.jsonl")
    ]


@pytest.fixture
def replies(tmp_path):
    export(tmp_path / "questions", **COUNT)
    return answer(tmp_path / "questions", Knower(load_dataset(**COUNT)))


@pytest.fixture
def bring(cli, tmp_path):
    def bring(records, *flags):
        file = write_lines(tmp_path / "replies.jsonl", records)
        return cli("import-replies", file, "--model", "m", "--out", tmp_path / "run", *COUNT_FLAGS, *flags)

    return bring


def count_score(tmp_path):
    return json.loads((tmp_path / "run/score.json").read_text("utf-8"))["tracks"]["count"]


def test_an_import_scores_as_a_run_of_the_same_model_does(tmp_path):
    options = {"limit": 2, "coords": "norm1000", "circular": True, "repeats": 2}
    knower = Knower(load_dataset(limit=2), Variant("norm1000", circular=True))

    def model(question):
        return knower(question) if len(question.images[0]) % 3 else "I cannot tell."

    export(tmp_path / "questions", **options)
    file = write_lines(tmp_path / "replies.jsonl", answer(tmp_path / "questions", model))
    imported = import_replies(file, "m", tmp_path / "imported", **options)
    asked = run(model, out=tmp_path / "asked", **options)
    assert (imported.signature, imported.tracks) == (asked.signature, asked.tracks)
    assert 0 < sum(track.score for track in imported.tracks.values()) < len(imported.tracks)
    assert (imported.model, imported.adapter) == ("m", "imported")


def test_the_folder_gives_nothing_away(tmp_path):
    cases = load_dataset(tracks=["change_spot"], limit=32)
    assert any(case.images[0] == case.images[1] for case in cases)
    export(tmp_path, tracks=["change_spot"], limit=32)
    questions = lines(tmp_path / "prompts.jsonl")
    for line in questions:
        assert line.keys() == {"format", "id", "prompt", "images"}
        assert re.fullmatch("q[0-9a-f]{15}", line["id"])
        assert line["images"] == [f"images/{line['id']}_{number}.png" for number in (1, 2)]
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.relative_to(tmp_path).as_posix() for path in files} == {
        "README.md",
        "prompts.jsonl",
        *(name for line in questions for name in line["images"]),
    }
    assert not any(path.is_symlink() or path.stat().st_nlink > 1 for path in files)
    knower = Knower(cases)
    answer(tmp_path, knower)
    assert sorted(knower.asked) == [case.id for case in cases] != knower.asked


def test_the_printed_command_imports_the_replies(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ("--track", "change_spot", "--track", "vdiff", "--limit", 1, "--coords", "norm1", "--circular")
    printed = cli("export", "--format", "prompts", "--out", "q", *flags).output.splitlines()[-1]
    write_lines(tmp_path / "REPLIES.jsonl", answer(tmp_path / "q", lambda question: "Answer: A"))
    assert cli(*shlex.split(printed)[1:]).exit_code == 0
    assert len(lines(tmp_path / "DIR/responses.jsonl")) == 5


def test_missing_ids_are_errors_until_a_later_file_fills_them(bring, replies, tmp_path):
    failed = {"id": replies[2]["id"], "reply": None}
    result = bring([*replies[:2], failed])
    assert result.exit_code == 3
    assert (count_score(tmp_path)["score"], count_score(tmp_path)["status"]["error"]) == (None, 2)
    missing = [line["id"] for line in replies[2:]]
    assert (tmp_path / "run/missing_ids.txt").read_text().split() == missing

    assert bring([failed, *replies[1:]]).exit_code == 0
    assert count_score(tmp_path)["score"] == 1
    assert len(lines(tmp_path / "run/responses.jsonl")) == 4
    assert not (tmp_path / "run/missing_ids.txt").exists()


def test_missing_ids_are_named(bring, replies, caplog):
    bring(replies[1:])
    assert replies[0]["id"] in caplog.text


def test_unknown_and_repeated_ids_are_named_and_nothing_is_written(bring, replies, tmp_path):
    result = bring([*replies, {"id": "count-0000", "reply": "3"}, replies[1]])
    assert result.exit_code == 2
    assert "count-0000 (line 5)" in result.output
    assert f"{replies[1]['id']} (lines 2, 6)" in result.output
    assert not (tmp_path / "run").exists()


def test_a_later_file_cannot_change_an_answer(bring, replies, tmp_path):
    bring([{**replies[0], "reply": "Answer: 999"}])
    result = bring(replies)
    assert result.exit_code == 2
    assert replies[0]["id"] in result.output
    assert len(lines(tmp_path / "run/responses.jsonl")) == 1


def test_another_model_cannot_fill_the_gaps(bring, replies):
    bring(replies[:1])
    assert "--model was m and is now other" in bring(replies[1:], "--model", "other").output


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        ({"reply": "Let me count 1, 2", "finish_reason": "length"}, "truncated"),
        ({"reply": None, "finish_reason": "MAX_TOKENS"}, "truncated"),
        ({"reply": "Let me", "finish_reason": " Length. "}, "truncated"),
        ({"reply": "Let me", "finishReason": "FinishReason.MAX_TOKENS"}, "truncated"),
        ({"reply": "Let me", "stop_reason": "max_tokens"}, "truncated"),
        ({"reply": None, "finish_reason": "content_filter"}, "unparsed"),
        ({"reply": ""}, "unparsed"),
        ({"reply": "Error 503", "finish_reason": "error"}, "error"),
        ({"reply": "", "error": {"code": 500}}, "error"),
        ({"error": "timeout"}, "error"),
    ],
)
def test_how_a_reply_ended_decides_its_status(bring, replies, tmp_path, fields, status):
    bring([{"id": replies[0]["id"], **fields}, *replies[1:]])
    assert count_score(tmp_path)["status"][status] == 1
    assert bring(replies).exit_code == (2 if status == "unparsed" else 0)
    assert count_score(tmp_path)["score"] == (0.75 if status == "unparsed" else 1)


def test_empty_cells_as_pandas_writes_them_are_empty(bring, replies, tmp_path):
    empty = dict.fromkeys(("error", "finish_reason"), float("nan"))
    assert bring([reply | empty for reply in replies]).exit_code == 0
    assert count_score(tmp_path)["score"] == 1


def test_an_unknown_ending_is_not_taken_for_a_finished_reply(bring, replies):
    result = bring([{**line, "finish_reason": "out of steam"} for line in replies])
    assert (result.exit_code, "out_of_steam" in result.output) == (2, True)


def test_replies_fit_no_other_wording(bring, replies, tmp_path):
    result = bring(replies, "--coords", "norm1000")
    assert result.exit_code == 2
    assert "exported with --coords pixel, and this import has --coords norm1000" in result.output


def test_replies_fit_no_other_cases_with_the_same_ids(tmp_path):
    first, second = (write_table(tmp_path / f"{n}.parquet", [changed(n, id="same")]) for n in (1, 2))
    export(tmp_path / "q", dataset=first)
    file = write_lines(tmp_path / "replies.jsonl", answer(tmp_path / "q", lambda question: "No change."))
    with pytest.raises(BenchError, match="belong to other cases"):
        import_replies(file, "m", tmp_path / "run", dataset=second)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_reads_like_a_clean_one(replies, tmp_path, encoding):
    records = [
        {
            "ID": f" {line['id'].upper()} ",
            "Reply": int(line["reply"].split()[-1]),
            "Finish Reason": "",
            "x": 1,
        }
        for line in replies
    ]
    file = tmp_path / "replies.txt"
    file.write_bytes("\r\n\r\n".join(map(json.dumps, records)).encode(encoding))
    assert import_replies(file, "m", tmp_path / "run", **COUNT).tracks["count"].score == 1


def test_any_text_survives(bring, replies, tmp_path):
    text = " a\u2028b\0\ud800\r\nAnswer: 3 "
    bring([{**replies[0], "reply": text}])
    assert lines(tmp_path / "run/responses.jsonl")[0]["reply"] == text


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "holds no replies"),
        ([[{"id": "q1", "reply": "3"}]], "is a list. Write each reply on a line of its own"),
        ([{"id": "q1", "response": "3"}], "line 1 has no 'reply'; its fields are: id, response"),
        ([{"id": "q1", "reply": {"text": "3"}}], "line 1: reply"),
    ],
)
def test_a_bad_file_gets_its_cause(bring, records, message):
    result = bring(records)
    assert (result.exit_code, message in result.output) == (2, True)


def test_free_descriptions_are_judged_on_import(tmp_path, server):
    data = write_table(tmp_path / "data.parquet", [changed(1), identical(2)])
    export(tmp_path / "q", dataset=data, protocol="open")
    file = write_lines(tmp_path / "replies.jsonl", answer(tmp_path / "q", lambda question: "It is red."))
    server.script = lambda request: '{"mutations": [{"verdict": "correct"}], "hallucinations": ["red"]}'
    options = {"dataset": data, "protocol": "open", "judge_model": "j", "judge_base_url": server.url}
    for _ in range(2):
        metrics = import_replies(file, "m", tmp_path / "run", **options).tracks["diffspot"].metrics
        assert (metrics["diff"], metrics["no_diff"], len(server.requests)) == (1, 0, 2)
    assert len(lines(tmp_path / "run/predictions.jsonl")) == 2


def test_an_imported_run_goes_on_the_leaderboard(tmp_path):
    export(tmp_path / "q", tracks=["color"])
    file = write_lines(tmp_path / "r.jsonl", answer(tmp_path / "q", Knower(load_dataset(tracks=["color"]))))
    import_replies(file, "m", tmp_path / "run", tracks=["color"], temperature=0.5)
    leaderboard.add(tmp_path / "run", "m", root=tmp_path / "board")
    (entry,) = leaderboard.check(tmp_path / "board").entries
    assert (entry.score.tracks["color"].score, entry.score.temperature) == (1, 0.5)


def test_an_export_replaces_nothing(cli, tmp_path):
    (tmp_path / "replies.jsonl").write_text("paid for")
    result = cli("export", "--format", "prompts", "--out", tmp_path, *COUNT_FLAGS)
    assert (result.exit_code, [path.name for path in tmp_path.iterdir()]) == (2, ["replies.jsonl"])
