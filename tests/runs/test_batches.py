"""`--batch`, through the real SDKs."""

import os
import signal
from itertools import count

import pytest

from spot_diff_bench import BatchPending, InputError, StopRun, estimate, eyechart, generate, run
from spot_diff_bench.api import leaderboard
from spot_diff_bench.models.hosted.batches import OpenAIBatches
from spot_diff_bench.runs import batch as batching
from tests.support.batch_server import CANCELLED, EXPIRED, MISSING, Batch, BatchServer
from tests.support.fault_server import Response, error, reset
from tests.support.killing import run_apart
from tests.support.running import Knower, lines, pages, small_cases

APIS = pytest.mark.parametrize("api", ["openai", "anthropic"])
CASES = small_cases(7)
"""The first is asked directly, to try the settings."""


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(batching, "FIRST_POLL", 0.001)
    monkeypatch.setattr(batching, "LISTING_DELAY", 0.01)
    monkeypatch.setattr("spot_diff_bench.models.model.FIRST_WAIT", 0.0005)
    with BatchServer() as server:
        server.knower = Knower(CASES)
        server.script = lambda request: "\u2028" + server.knower(request.question)
        server.options = {"model": "m", "base_url": server.url, "batch": True, "price": "0,1000"}
        yield server


def asked_once_each(server):
    return sorted(server.knower.asked) == [case.id for case in CASES] and len(server.submitted) == 6


@pytest.mark.parametrize("api", ["openai", "openai_responses", "anthropic"])
def test_a_batch_sends_what_a_direct_call_does_at_half_the_price(server, tmp_path, api):
    direct = run(api, CASES, tmp_path / "direct", **server.options | {"batch": False, "concurrency": 1})
    batched = run(api, CASES, tmp_path / "batched", **server.options)
    bodies = [request.body for request in server.requests]
    assert (bodies[:7], len(server.submitted)) == (bodies[7:], 6)
    assert (batched.tracks, batched.tracks["count"].score) == (direct.tracks, 1)
    assert (direct.cost.total, batched.cost.total) == (0.07, 0.01 + 6 * 0.005)
    assert batched.latency.n == 1


def test_the_dry_run_of_a_batch_is_half_as_dear():
    direct, batched = (estimate("openai", CASES, model="gpt-4o", batch=batch) for batch in (False, True))
    assert batched.cost == pytest.approx([dollars / 2 for dollars in direct.cost])


@APIS
def test_a_kill_at_any_step_loses_no_reply_and_submits_none_twice(server, tmp_path, api):
    folders, killed_at = (tmp_path / str(number) for number in count()), set()

    def survives(dies_at_call=None, dies_at_write=None, is_served=True):
        out, calls = next(folders), count()
        server.batches.clear()
        server.knower.asked.clear()
        process = run_apart(api, CASES, out, dies_at_write=dies_at_write, **server.options)

        def on_step(step, act):
            if dies_at_call not in (next(calls), step):
                return act()
            killed_at.add(step)
            os.kill(process.pid, signal.SIGKILL)
            return act() if is_served else reset

        server.on_step, server.polls = on_step, 0
        process.start()
        process.join()
        server.on_step = lambda step, act: act()
        assert process.exitcode in (0, -signal.SIGKILL)
        result = run(api, CASES, out, **server.options)
        assert (result.tracks["count"].score, result.cost.total) == (1, 0.04)
        assert asked_once_each(server)
        assert (len(lines(out / "responses.jsonl")), list(out.glob("batches/*.json"))) == (7, [])
        return process.exitcode == 0

    assert not survives("create", is_served=False)
    next(call for call in count() if survives(dies_at_call=call))
    assert killed_at >= {"list", "create", "poll", "download"}
    assert next(write for write in count() if survives(dies_at_write=write)) >= 3


@APIS
@pytest.mark.parametrize("is_created", [True, False])
def test_a_batch_whose_answer_was_lost_is_told_from_a_colleagues(server, tmp_path, api, is_created):
    def on_step(step, act):
        if step != "create" or server.batches:
            return act()
        if is_created:
            act()
        for number in range(3):
            theirs = [{"custom_id": f"theirs-{index}"} for index in range(6)]
            server.batches.append(Batch(f"theirs_{number}", theirs, results=theirs))
            server._files |= {f"theirs_{number}{end}": theirs for end in ("", "-output", "-error")}
        return reset

    server.on_step = on_step
    assert run(api, CASES, tmp_path, **server.options).tracks["count"].score == 1
    server.batches = [batch for batch in server.batches if "theirs" not in batch.id]
    assert asked_once_each(server)


@APIS
def test_requests_that_got_no_reply_are_errors_that_the_next_run_asks(server, tmp_path, api):
    server.fate = {0: EXPIRED, 1: CANCELLED, 2: MISSING}.get
    odd = {CASES[4].id: error(500), CASES[5].id: Response({"answer": "seven"})}
    script = server.script
    server.script = lambda request: odd.get(server.knower.id_of(request.question)) or script(request)
    assert run(api, CASES, tmp_path, **server.options).tracks["count"].status["error"] == 5
    stored = lines(tmp_path / "responses.jsonl")
    assert ("expired" in stored[1]["error"], "seven" in stored[5]["body"]) == (True, True)
    server.fate, server.script = lambda index: None, script
    assert run(api, CASES, tmp_path, **server.options).tracks["count"].score == 1
    assert [len(batch.requests) for batch in server.batches] == [6, 5]


def test_no_wait_submits_and_leaves_and_the_same_command_collects(server, tmp_path, cli):
    generate(tmp_path / "cases", tracks=["color"], n=3, seed=3, workers=1)
    server.script = lambda request: "Answer: red"
    command = ["run", "--adapter", "openai", "--model", "m", "--base-url", server.url, "--batch", "--no-wait"]
    command += ["--dataset", tmp_path / "cases", "--out", tmp_path / "out"]
    for _ in range(2):
        result = cli(*command)
        assert (result.exit_code, "1 open batch: 2 requests" in result.output) == (3, True)
    assert "Still in open batches: 2 requests" in cli("score", tmp_path / "out").output
    assert "2 more wait in open batches" in cli(*command, "--dry-run").output
    assert (cli(*command).exit_code, len(server.batches)) == (0, 1)


def test_an_open_batch_is_collected_without_the_flag_and_holds_its_settings(server, tmp_path):
    with pytest.raises(BatchPending):
        run("openai", CASES, tmp_path, wait=False, **server.options)
    with pytest.raises(InputError, match="--temperature"):
        run("openai", CASES, tmp_path, temperature=1, **server.options)
    assert run("openai", CASES, tmp_path, **server.options | {"batch": False}).complete
    assert asked_once_each(server)


def test_batches_are_split_by_requests_and_by_bytes(server, tmp_path, monkeypatch):
    monkeypatch.setattr(OpenAIBatches, "most_requests", 4)
    run("openai", CASES, tmp_path / "a", **server.options)
    monkeypatch.setattr(OpenAIBatches, "most_bytes", int(2.6 * len(str(server.submitted[0]))))
    run("openai", CASES, tmp_path / "b", **server.options)
    assert [len(batch.requests) for batch in server.batches] == [4, 2, 2, 2, 2]


def test_a_full_queue_names_batch_size_which_keeps_the_queue_short(server, tmp_path, caplog):
    server.queue_is_full = True
    assert not run("openai", CASES, tmp_path, **server.options).complete
    assert "smaller --batch-size" in caplog.text
    queued = []

    def on_step(step, act):
        queued.append(sum(len(batch.requests) for batch in server.batches if batch.results is None))
        return act()

    server.queue_is_full, server.on_step = False, on_step
    assert run("openai", CASES, tmp_path, batch_size=4, **server.options).complete
    assert max(queued) == 4


def test_the_cap_reserves_for_open_batches(server, tmp_path):
    """A request may cost a cent and does cost half of one, so the first round frees money for a second."""
    options = server.options | {"max_cost": 0.061, "max_tokens": 20}
    for _ in range(2):
        with pytest.raises(BatchPending):
            run("openai", CASES, tmp_path, wait=False, **options)
        assert len(server.batches) == 1
    result = run("openai", CASES, tmp_path, **options)
    assert ([len(batch.requests) for batch in server.batches], result.cost.total) == ([5, 1], 0.04)


def test_a_cap_that_is_given_later_reserves_for_the_batches_that_are_open(server, tmp_path):
    server.polls, options = 3, server.options | {"max_tokens": 10}
    with pytest.raises(BatchPending):
        run("openai", CASES[:4], tmp_path, wait=False, **options)
    assert run("openai", CASES, tmp_path, max_cost=0.031, **options).cost.total == 0.03


def test_open_batches_are_collected_though_they_hold_all_the_money(server, tmp_path):
    pairs, server.script = small_cases(2, "change_spot"), lambda request: "Answer: 1"
    options = server.options | {"max_cost": 0.041, "max_tokens": 10}
    with pytest.raises(BatchPending):
        run("openai", CASES, tmp_path, wait=False, **options)
    result = run("openai", CASES + pairs, tmp_path, **options)
    assert (result.tracks["count"].status["answered"], result.cost.total) == (7, 0.04)


@APIS
def test_a_proxys_page_in_place_of_the_results_loses_no_reply(server, tmp_path, api):
    pages_left = [Response(b"<html>Please sign in</html>")]
    server.on_step = lambda step, act: pages_left.pop() if step == "download" and pages_left else act()
    assert run(api, CASES, tmp_path, **server.options).complete
    assert asked_once_each(server)


def test_under_a_cap_batches_leave_the_judge_its_share(server, tmp_path):
    verdict = '{"mutations": [], "hallucinations": []}'
    server.script = lambda request: verdict if request.body["model"] == "j" else "It got bolder."
    judge = {"protocol": "open", "judge_model": "j", "judge_price": "0,500", "probe": False}
    options = {"max_tokens": 10, "judge_max_tokens": 10, **judge, **server.options}
    assert "Nothing was submitted" in run("openai", pages(6), tmp_path, max_cost=0.06, **options).warnings[0]
    result = run("openai", pages(6), tmp_path, max_cost=0.066, **options)
    assert (result.tracks["diffspot"].status["answered"], result.cost.total) == (6, 0.065)


def test_a_bad_setting_shows_before_any_batch(server, tmp_path):
    server.script = lambda request: error(400, "Temperature is not allowed.")
    assert not run("anthropic", CASES, tmp_path, **server.options).complete
    assert (len(server.requests), server.batches) == (3, [])


def test_a_refused_batch_leaves_nothing_open_and_a_lost_one_names_its_file(server, tmp_path):
    server.on_step = lambda step, act: error(400, "No batches for you.") if step == "create" else act()
    with pytest.raises(StopRun, match="No batches for you"):
        run("openai", CASES, tmp_path, **server.options)
    assert not list(tmp_path.glob("batches/*"))
    server.on_step = lambda step, act: error(404) if step == "poll" else act()
    with pytest.raises(StopRun, match=r"delete .*\.json to ask its cases anew"):
        run("openai", CASES, tmp_path, **server.options)


def test_the_judge_reads_a_batchs_replies(server, tmp_path):
    verdict = '{"mutations": [], "hallucinations": []}'
    server.script = lambda request: verdict if request.body["model"] == "j" else "It got bolder."
    assert run("openai", pages(3), tmp_path, protocol="open", judge_model="j", **server.options).complete
    assert len(server.submitted) == 2


def test_a_priced_run_from_a_batch_can_enter_the_leaderboard(server, tmp_path):
    server.script = lambda request: "Answer: left"
    result = run("openai", out=tmp_path / "run", tracks=["relative_size"], max_cost=9, **server.options)
    leaderboard.add(tmp_path / "run", "m", root=tmp_path / "board")
    (entry,) = leaderboard.check(tmp_path / "board").entries
    assert (entry.score.cost, entry.score.cost.per_case.median) == (result.cost, 0.005)


def test_what_cannot_go_in_a_batch_is_refused_with_the_reason(server, tmp_path):
    with pytest.raises(InputError, match="depend on the last round"):
        eyechart("openai", tmp_path, **server.options)
    with pytest.raises(InputError, match="second call depends"):
        run("openai", CASES, tmp_path, tools="diff", **server.options)
    with pytest.raises(InputError, match="no batch API"):
        run("blind", CASES, tmp_path, batch=True)
    with pytest.raises(InputError, match="belongs to --batch"):
        run("blind", CASES, tmp_path, wait=False)
