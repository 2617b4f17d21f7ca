"""`run` from Python: adapters of a user's own, statuses, and what the folder holds."""

import asyncio
import json
import threading
from dataclasses import replace

import pytest

from spot_diff_bench import Reply, run
from spot_diff_bench import score as score_again
from spot_diff_bench.core.case import Usage
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import StopRun
from spot_diff_bench.stored.run import read_run
from spot_diff_bench.tracks import Variant
from tests.support.fault_server import completion, error, flaky
from tests.support.running import Knower, lines, real_cases, small_cases


def test_a_plain_function_an_async_one_and_an_object_are_adapters(tmp_path):
    cases = small_cases(3)
    knower = Knower(cases)

    async def later(question):
        return Reply(knower(question), usage=Usage(7, 2))

    for number, adapter in enumerate([knower, later, lambda question: later(question)]):
        score = run(adapter, cases, tmp_path / str(number))
        assert (score.tracks["count"].score, score.complete) == (1, True)
    assert score.usage == Usage(21, 6)


def test_it_works_inside_a_running_loop_as_in_a_notebook(tmp_path):
    cases = small_cases(2)

    async def cell():
        return run(Knower(cases), cases, tmp_path)

    assert asyncio.run(cell()).tracks["count"].score == 1


def test_plain_functions_run_side_by_side_when_asked_to(tmp_path):
    meeting = threading.Barrier(3, timeout=30)
    assert run(lambda question: str(meeting.wait()), small_cases(6), tmp_path, concurrency=3).complete


@pytest.mark.parametrize("fault", [ValueError("No."), StopIteration(), None, 3, Reply(None)])
def test_a_failure_is_no_wrong_answer_and_is_asked_again(tmp_path, fault):
    cases = small_cases(4)
    knower = Knower(cases)
    faults = [fault]

    def adapter(question):
        if not faults or knower.id_of(question) != cases[2].id:
            return knower(question)
        if isinstance(faults.pop(), Exception):
            raise fault
        return fault

    first = run(adapter, cases, tmp_path)
    track = first.tracks["count"]
    assert (track.score, track.partial, track.status["error"], first.complete) == (None, 1, 1, False)
    knower.asked.clear()
    assert run(adapter, cases, tmp_path).tracks["count"].score == 1
    assert knower.asked == [cases[2].id]


def test_each_reply_is_on_disk_before_the_next_is_asked(tmp_path):
    stored = []

    def adapter(question):
        path = tmp_path / "responses.jsonl"
        stored.append(len(lines(path)) if path.exists() else 0)
        return "1"

    run(adapter, small_cases(5), tmp_path)
    assert stored == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_the_score_is_the_same_when_30_percent_of_requests_fail(server, tmp_path, api):
    cases = small_cases(70) + small_cases(30, "change_spot")
    knower = Knower(cases)

    def model(request):
        return "Answer: 0" if knower.id_of(request.question).endswith("3") else knower(request.question)

    server.script = model
    clean = run(api, cases, tmp_path / "clean", model="m")
    server.script = flaky(model, 0.3)
    rough = run(api, cases, tmp_path / "rough", model="m", retries=20)
    assert len(server.script.failed) >= 40
    assert clean.tracks["count"].score == pytest.approx(0.9)
    assert rough.complete
    assert rough.tracks == clean.tracks


def test_a_bad_key_stops_the_run_and_its_settings_may_change(server, tmp_path):
    cases = small_cases(50)
    server.script = lambda request: error(401)
    with pytest.raises(StopRun, match="OPENAI_API_KEY"):
        run("openai", cases, tmp_path, model="mistyped", concurrency=4)
    assert len(server.requests) <= 4
    server.script = lambda request: "Answer: 1"
    assert run("openai", cases, tmp_path, model="m", limit=2).model == "m"


def test_replies_on_their_way_are_kept_when_the_run_must_stop(tmp_path):
    stopped = asyncio.Event()
    order = iter(range(99))

    async def adapter(question):
        if next(order) == 3:
            stopped.set()
            raise StopRun("No credit.")
        await stopped.wait()
        await asyncio.sleep(0.01)
        return "paid for"

    with pytest.raises(StopRun):
        run(adapter, small_cases(20), tmp_path, concurrency=4)
    assert [line["reply"] for line in lines(tmp_path / "responses.jsonl")] == ["paid for"] * 3


def test_a_run_gives_up_when_nothing_gets_a_reply(server, tmp_path, caplog):
    server.script = lambda request: error(400, "Temperature is not allowed.")
    score = run("openai", small_cases(60), tmp_path, model="m", concurrency=2)
    assert len(server.requests) <= 13
    assert score.tracks["count"].status["error"] == 60
    assert "Temperature is not allowed" in caplog.text


def test_a_streak_that_a_late_reply_ends_costs_no_slots(tmp_path):
    order, active, widest = iter(range(99)), set(), []
    streak_seen = asyncio.Event()

    async def adapter(question):
        turn = next(order)
        if turn == 0:
            await streak_seen.wait()
            await asyncio.sleep(0.3)
        elif turn <= 14:
            if turn == 12:
                streak_seen.set()
            raise ValueError("Refused.")
        active.add(turn)
        await asyncio.sleep(0.01)
        widest.append(len(active))
        active.remove(turn)
        return "Answer: 1"

    score = run(adapter, small_cases(24), tmp_path, concurrency=3)
    assert (score.tracks["count"].status["answered"], max(widest)) == (10, 3)


def test_a_config_files_paths_may_start_at_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run.yaml").write_text("adapter: blind\nout: ~/mine\n")
    first = run(dataset=small_cases(1), config="run.yaml")
    assert (tmp_path / "home/mine/score.json").exists()
    assert score_again("~/mine") == first


@pytest.mark.parametrize(
    ("track", "odd"),
    [
        ("text_confusable", {"script": ["Latin"]}),
        ("text_confusable", {"script": 3}),
        ("change_spot", {"changes": None}),
    ],
)
def test_attributes_that_cannot_be_summed_up_are_refused_before_any_call(server, tmp_path, track, odd):
    good, bad = small_cases(2, track)
    with pytest.raises(InputError, match=f"'{bad.id}' cannot be scored"):
        run("openai", [good, replace(bad, attributes=bad.attributes | odd)], tmp_path, model="m")
    assert not server.requests


def test_cases_that_always_fail_do_not_starve_the_rest(tmp_path):
    cases = small_cases(20)
    knower = Knower(cases)

    def adapter(question):
        return knower(question) if knower.id_of(question) >= cases[14].id else None

    run(adapter, cases, tmp_path)
    assert run(adapter, cases, tmp_path).tracks["count"].status["answered"] == 6


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply("", "length"), "truncated"),
        (Reply("The top row has 3 of them, and", "length"), "truncated"),
        (Reply("<think>Answer: 3\nOr is", "length"), "truncated"),
        (Reply("Answer: 1", "length"), "truncated"),
        (Reply("Answer: 12\nI counted them by", "length"), "answered"),
        (Reply("Answer: 12", "refusal"), "unparsed"),
        (Reply(""), "unparsed"),
        (Reply("The top row has 3", "max_tokens"), "truncated"),
        (Reply("The top row has 3", "FinishReason.MAX_TOKENS"), "truncated"),
        (Reply("Answer: 12", "content_filter"), "unparsed"),
        (Reply("Answer: 12", None), "answered"),
        (Reply("Upstream failed after 3 tries.", "error"), "error"),
    ],
)
def test_statuses(tmp_path, reply, status):
    assert run(lambda question: reply, small_cases(1), tmp_path).tracks["count"].status[status] == 1


def test_raising_the_cap_asks_only_the_truncated_cases_and_is_recorded(server, tmp_path):
    cases = small_cases(6)
    knower = Knower(cases)

    def model(request):
        if knower.id_of(request.question) == cases[0].id:
            return completion(f"{knower(request.question)}\nAnd so, as", "length")
        wordy = knower.id_of(request.question) >= cases[4].id and request.body["max_tokens"] < 100
        return completion(None, "length") if wordy else knower(request.question)

    server.script = model
    for _ in range(2):
        score = run("openai", cases, tmp_path, model="m", max_tokens=10)
    assert (score.tracks["count"].status["truncated"], len(server.requests)) == (2, 6)
    assert any("--max-tokens" in warning for warning in score.warnings)

    score = run("openai", cases, tmp_path, model="m", max_tokens=100)
    assert (score.tracks["count"].score, len(server.requests), score.usage.input_tokens) == (1, 8, 800)
    (change,) = read_run(tmp_path).settings.changes
    assert "--max-tokens was 10 and is now 100" in change


def test_repeats_give_the_mean_and_the_agreement(tmp_path):
    cases = small_cases(4)
    knower = Knower(cases)

    def adapter(question):
        right = knower(question)
        return "Answer: 999" if knower.asked[-1] == cases[0].id and len(knower.asked) > 4 else right

    track = run(adapter, cases, tmp_path, repeats=2).tracks["count"]
    assert (track.n, track.score, track.agreement) == (4, 7 / 8, 3 / 4)


def test_the_declared_box_convention_is_asked_for_and_read(tmp_path):
    cases = real_cases("change_spot", 2)
    knower = Knower(cases, Variant(coords="norm1000_yx"))
    score = run(knower, cases, tmp_path, coords="norm1000_yx")
    assert score.tracks["change_spot"].score == 1
    assert "norm1000_yx" in score.signature


def test_circular_asks_each_rotation(tmp_path):
    cases = real_cases("vdiff", 2)
    knower = Knower(cases, Variant(circular=True))
    assert run(knower, cases, tmp_path, circular=True).tracks["vdiff"].score == 1
    assert sorted(line["rotation"] for line in lines(tmp_path / "responses.jsonl")) == [
        0,
        0,
        1,
        1,
        2,
        2,
        3,
        3,
    ]


def test_settings_are_recorded_and_secrets_are_not(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-key-SECRET")

    def quotes_the_first_request(request):
        sent = [
            request.path,
            request.headers["Authorization"],
            request.headers["X-Token"],
            request.body["api_key"],
        ]
        return error(400, " ".join(sent)) if request is server.requests[0] else "1"

    server.script = quotes_the_first_request
    run(
        "openai",
        small_cases(2),
        tmp_path,
        model="m",
        temperature=0.5,
        base_url=f"{server.url}?key=query-SECRET",
        headers={"X-Token": "header-SECRET"},
        extra_body={"seed": 1, "api_key": "body-SECRET"},
    )
    recorded = json.loads((tmp_path / "run.json").read_text())
    assert (recorded["temperature"], recorded["reasoning_effort"], recorded["extra_body"]["seed"]) == (
        0.5,
        None,
        1,
    )
    assert "HTTP 400" in caplog.text
    assert "SECRET" not in caplog.text + "".join(path.read_text("utf-8") for path in tmp_path.glob("*.*"))


@pytest.mark.parametrize(
    ("adapter", "options", "cause"),
    [
        ("gpt", {}, "no adapter 'gpt'"),
        (None, {}, "needs an adapter"),
        ("openai", {}, "Give --model"),
        ("blind", {"temperature": 1}, "no use for --temperature"),
        ("local", {"model": "m", "temperature": 1}, "greedily"),
        ("no_such_module:ask", {}, "No module named"),
        ("json:no_such_name", {}, "no_such_name"),
        ("math:pi", {}, "must be a function"),
        ("blind", {"max_token": 1}, "Did you mean 'max_tokens'"),
        ("blind", {"limit": 0}, "limit"),
        ("blind", {"coords": "percent"}, "coords"),
        ("blind", {"tracks": ["color"]}, "no cases of color"),
        ("blind", {"protocol": "open"}, "--judge-model"),
        ("blind", {"judge_model": "j"}, "--protocol open"),
        ("blind", {"protocol": "open", "judge_model": "j"}, "has an open protocol"),
    ],
)
def test_bad_requests_are_refused(server, tmp_path, adapter, options, cause):
    with pytest.raises(InputError, match=cause):
        run(adapter, small_cases(1), tmp_path, **options)
    assert not (tmp_path / "run.json").exists()
