"""The same call resumes, whatever happened to the last one; another experiment is refused."""

import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import Reply, run
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import StopRun
from spot_diff_bench.stored.journal import Journal, read_journal
from spot_diff_bench.stored.records import Response
from spot_diff_bench.stored.run import read_run
from tests.support.fault_server import completion, error, in_turn
from tests.support.running import Knower, lines, small_cases

AWKWARD = "a\u2028b\u2029\x85\0\r\n\x1a\ud83d 日\ufeff"


def test_a_finished_run_asks_nothing_and_changes_nothing(tmp_path):
    cases = small_cases(3)
    knower = Knower(cases)
    run(knower, cases, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.glob("*.json*")}
    run(knower, cases, tmp_path)
    assert len(knower.asked) == 3
    assert {path: path.read_bytes() for path in tmp_path.glob("*.json*")} == before


def test_more_cases_tracks_and_repeats_extend_the_run(tmp_path):
    cases = small_cases(4) + small_cases(4, "color")
    knower = Knower(cases)
    run(knower, cases, tmp_path, tracks=["count"], limit=2)
    score = run(knower, cases, tmp_path, tracks=["color"], limit=1)
    assert {name: track.n for name, track in score.tracks.items()} == {"count": 2, "color": 1}
    run(knower, cases, tmp_path)
    assert sorted(knower.asked) == sorted(case.id for case in cases)
    assert run(knower, cases, tmp_path, limit=1).tracks["count"].n == 4
    assert run(knower, cases, tmp_path, repeats=2).complete
    assert len(knower.asked) == 16


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": "other"}, "--model was m and is now other"),
        ({"adapter": "anthropic"}, "--adapter was openai"),
        ({"temperature": 0}, "--temperature was not set and is now 0"),
        ({"reasoning_effort": "low"}, "--reasoning-effort"),
        ({"detail": "low"}, "--detail"),
        ({"extra_body": {"top_p": 0.5}}, "top_p"),
        ({"max_tokens": 9}, "--max-tokens was 50 and is now 9"),
        ({"max_tokens": None}, "--max-tokens was 50 and is now not set"),
        ({"repeats": 1}, "--repeats"),
        ({"coords": "norm1"}, "--coords"),
        ({"circular": True}, "--circular"),
        ({"tools": ["diff"]}, "--tools"),
    ],
)
def test_another_setting_is_refused_by_name(server, tmp_path, change, named):
    first = {"adapter": "openai", "model": "m", "max_tokens": 50, "repeats": 2, "out": tmp_path}
    run(dataset=small_cases(1), **first)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(InputError, match=named):
        run(dataset=small_cases(2), **first | change)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_pace_may_change(server, tmp_path):
    run("openai", small_cases(1), tmp_path, model="m")
    assert run("openai", small_cases(2), tmp_path, model="m", concurrency=1, timeout=99, retries=0).complete


def test_a_first_cap_must_be_above_the_replies_so_far(server, tmp_path):
    run("openai", small_cases(1), tmp_path, model="m")
    with pytest.raises(InputError, match="only be raised"):
        run("openai", small_cases(2), tmp_path, model="m", max_tokens=5)
    assert run("openai", small_cases(2), tmp_path, model="m", max_tokens=500).complete


def test_another_prompt_or_image_is_refused_by_name(tmp_path):
    first, second = small_cases(2)
    run("blind", [first], tmp_path)
    with pytest.raises(InputError, match="count-0000 differs in its prompt"):
        run("blind", [replace(first, prompt=f"Please. {first.prompt}")], tmp_path)
    with pytest.raises(InputError, match="count-0000 differs in its images"):
        run("blind", [replace(first, images=second.images)], tmp_path)


@pytest.mark.parametrize(("lost", "asked_again"), [(1, 0), (2, 1), (40, 1), (None, 1)])
def test_a_torn_last_line_costs_only_its_own_reply(tmp_path, lost, asked_again):
    cases = small_cases(4)
    knower = Knower(cases)

    def adapter(question):
        return f"日本語\n{knower(question)}"

    run(adapter, cases, tmp_path, limit=3)
    path = tmp_path / "responses.jsonl"
    whole = path.read_bytes()
    path.write_bytes(whole[:-lost] if lost else whole[: whole.rindex("本".encode()) + 1] + b"\0" * 9)
    assert len(read_run(tmp_path).responses) == 3 - asked_again
    assert run(adapter, cases, tmp_path).tracks["count"].score == 1
    assert (len(knower.asked), len(lines(path))) == (4 + asked_again, 4)


def test_a_damaged_line_elsewhere_is_named(tmp_path):
    run("blind", small_cases(2), tmp_path)
    path = tmp_path / "responses.jsonl"
    path.write_bytes(path.read_bytes()[1:])
    with pytest.raises(InputError, match=r"responses\.jsonl, line 1"):
        run("blind", small_cases(2), tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n\r\n", "\r"])
def test_replies_saved_again_by_an_editor_still_count(tmp_path, encoding, line_end):
    cases = small_cases(3)
    knower = Knower(cases)

    def adapter(question):
        return f"日本語\n{knower(question)}"

    run(adapter, cases, tmp_path, limit=2)
    path = tmp_path / "responses.jsonl"
    text = path.read_text("utf-8").replace('"reply"', '"Reply"').replace("\n", line_end)
    path.write_bytes(f"{line_end}{text.rstrip()}\x1a".encode(encoding))
    assert run(adapter, cases, tmp_path).tracks["count"].score == 1
    assert len(knower.asked) == 3
    assert [line.reply[:3] for line in read_run(tmp_path).responses.values()] == ["日本語"] * 3


@pytest.mark.parametrize("debris", [b"\0" * 7, b"{" + b"\0" * 8])
def test_a_first_reply_lost_to_a_power_cut_is_asked_again(tmp_path, debris):
    cases = small_cases(1)
    run(Knower(cases), cases, tmp_path)
    (tmp_path / "responses.jsonl").write_bytes(debris)
    assert run(Knower(cases), cases, tmp_path).tracks["count"].score == 1


@pytest.mark.parametrize(
    "spoil", [lambda line: b"\0" * 40 + line[40:], lambda line: line.decode().encode("utf-16")]
)
def test_replies_after_a_spoilt_start_are_never_dropped(tmp_path, spoil):
    run("blind", small_cases(3), tmp_path)
    path = tmp_path / "responses.jsonl"
    first, *rest = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(spoilt := spoil(first) + b"".join(rest))
    with pytest.raises(InputError, match="line 1"):
        run("blind", small_cases(3), tmp_path)
    assert path.read_bytes() == spoilt


def test_awkward_characters_survive_a_run(tmp_path):
    assert run(lambda question: Reply(AWKWARD, reasoning=AWKWARD), small_cases(2), tmp_path).complete
    assert [(line.reply, line.reasoning) for line in read_run(tmp_path).responses.values()] == [
        (AWKWARD, AWKWARD)
    ] * 2
    assert len(lines(tmp_path / "responses.jsonl")) == 2


@given(st.lists(st.text(st.sampled_from([*AWKWARD, '"', "\\"])), min_size=1, max_size=4), st.integers(0, 600))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_a_journal_cut_anywhere_keeps_each_whole_record_and_takes_more(tmp_path_factory, replies, kept):
    path = tmp_path_factory.mktemp("journal") / "responses.jsonl"

    def append(texts):
        journal = Journal(path)
        for text in texts:
            asyncio.run(journal.append(Response(case_id="c", reply=text)))
        journal.close()

    append(replies)
    whole = path.read_bytes()
    path.write_bytes(whole[:kept])
    append(["next"])
    assert [line.reply for line in read_journal(path)] == [*replies[: whole[: kept + 1].count(b"\n")], "next"]


def test_a_second_reply_to_one_question_does_not_count(tmp_path):
    run(lambda question: "first", small_cases(1), tmp_path)
    path = tmp_path / "responses.jsonl"
    path.write_text(path.read_text() + json.dumps(lines(path)[0] | {"reply": "second"}) + "\n")
    stored = read_run(tmp_path)
    assert [line.reply for line in stored.responses.values()] == ["first"]
    assert stored.doubled == list(stored.responses)


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "cases.jsonl").write_text("mine")
    with pytest.raises(InputError, match="is not a run"):
        run("blind", small_cases(1), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    with pytest.raises(InputError, match="Cannot use"):
        run("blind", small_cases(1), tmp_path / "cases.jsonl")


@pytest.mark.parametrize("first_cap", [None, 50])
def test_a_cap_that_the_server_refuses_can_be_lowered_again(server, tmp_path, first_cap):
    def capped(request):
        return error(400, "max_tokens is too large.") if request.body["max_tokens"] > 999 else "Answer: 1"

    cases = small_cases(2)
    server.script = in_turn(completion("Let me", "length"))
    run("openai", cases, tmp_path, model="m", max_tokens=first_cap, limit=1)
    server.script = lambda request: "Answer: 1"
    run("openai", cases[1:], tmp_path, model="m", max_tokens=first_cap)
    server.script = capped
    assert not run("openai", cases, tmp_path, model="m", max_tokens=10**6).complete
    score = run("openai", cases, tmp_path, model="m", max_tokens=500)
    assert (score.tracks["count"].status["answered"], score.max_tokens) == (2, 500)
    with pytest.raises(InputError, match="only be raised"):
        run("openai", cases, tmp_path, model="m", max_tokens=9)


def test_mistyped_repeats_can_be_lowered_to_those_that_have_replies(tmp_path):
    cases = small_cases(2)
    knower = Knower(cases)

    def adapter(question):
        if len(knower.asked) == 4:
            raise StopRun("Enough.")
        return knower(question)

    with pytest.raises(StopRun):
        run(adapter, cases, tmp_path, repeats=30)
    with pytest.raises(InputError, match="--repeats"):
        run(adapter, cases, tmp_path, repeats=1)
    score = run(adapter, cases, tmp_path, repeats=2)
    assert (score.complete, score.repeats, score.tracks["count"].score) == (True, 2, 1)


def test_resuming_with_fewer_cases_says_what_it_leaves_unasked(tmp_path, caplog):
    cases, replies = small_cases(3), iter(["Answer: 1", None, None])
    run(lambda question: next(replies), cases, tmp_path)
    assert not run(lambda question: "Answer: 1", cases, tmp_path, limit=1).complete
    assert "2 questions with no reply" in caplog.text


def test_a_resumed_run_says_that_its_replies_are_old(tmp_path, caplog):
    run(lambda question: "Answer: 1", small_cases(2), tmp_path)
    assert not caplog.text
    run(lambda question: "Answer: 2", small_cases(3), tmp_path)
    assert "2 stored replies kept, 1 to ask" in caplog.text
