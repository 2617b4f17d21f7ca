"""`sweep`, against servers on loopback."""

import json
import os
import signal
import threading
from collections import Counter
from dataclasses import replace

import pytest
from filelock import FileLock
from ruamel.yaml import YAML

from spot_diff_bench import InputError, Reply, Usage, estimate_sweep, score, sweep
from spot_diff_bench.runs import batch as batching
from tests.support.batch_server import BatchServer
from tests.support.fault_server import FaultServer, error
from tests.support.observer import Observer
from tests.support.running import Knower, lines, saved_cases, small_cases

CASES = [
    replace(case, size=(8, 8)) for track in ("count", "relative_size") for case in small_cases(30, track)
]
CENT, FIVE_CENTS = {"price": "0,1000"}, {"price": "0,5000"}
"""For the server's 10 output tokens."""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = saved_cases(CASES, tmp_path_factory.mktemp("cases"))
    return {"adapter": "openai", "dataset": str(folder), "max_tokens": 10}


def asked(server):
    return Counter(request.body["model"] for request in server.requests)


def names(config):
    return list(estimate_sweep(config).runs)


def test_the_file_runs_each_model_and_ends_in_the_table_of_compare(server, shared, tmp_path, cli):
    knower = Knower(CASES)
    server.script = lambda r: "Answer: 0" if r.body["model"] == "acme/poor" else knower(r.question)
    models = ["good", "acme/poor", {"model": "claude", "adapter": "anthropic"} | FIVE_CENTS]
    YAML().dump(shared | CENT | {"models": models, "limit": 10}, tmp_path / "s.yaml")
    command = "sweep", tmp_path / "s.yaml", "--out", tmp_path / "out"

    dry = cli(*command, "--dry-run").stdout
    assert "all 69 $1.61 to $1.61" in " ".join(dry.split())
    assert not server.requests
    assert not (tmp_path / "out").exists()

    result = cli(*command)
    said = " ".join(result.stdout.split())
    assert result.exit_code == 0
    assert "=1 claude 1.000" in said
    assert "3 acme/poor 0.000" in said
    assert "good costs $10.00 for 1,000 cases, against $50.00 for claude" in said
    assert "Spent $1.40." in said
    assert result.stdout.startswith(cli("compare", tmp_path / "out").stdout)
    assert score(tmp_path / "out/runs/acme-poor").tracks["count"].n == 10

    assert cli(*command).stdout == result.stdout
    assert asked(server) == {"good": 20, "acme/poor": 20, "claude": 20}


def test_the_budget_is_spent_on_shared_cases_and_holds_across_resumes(server, shared, tmp_path):
    config = shared | {"models": [{"model": "cheap"} | CENT, {"model": "dear"} | FIVE_CENTS]}
    first = sweep(config, tmp_path, max_cost=1.5)
    paid = asked(server)
    assert 1.44 <= paid["cheap"] * 0.01 + paid["dear"] * 0.05 == pytest.approx(first.spent)
    assert first.spent <= 1.5 + 1e-9
    assert (first.stopped_at_cap, first.complete, first.problems) == (True, False, {})
    assert first.ranking.cases >= 24
    assert first.to_finish[0] < 3.6 - first.spent < first.to_finish[1]
    assert all(score(tmp_path / "runs" / name).stopped_at_cap for name in ("cheap", "dear"))

    # Neither forgetting the flag nor dropping a model from the file frees any money.
    assert sweep(config | {"models": config["models"][1:]}, tmp_path).spent <= 1.5 + 1e-9
    assert asked(server)["dear"] == paid["dear"]

    last = sweep(config, tmp_path, max_cost=10)
    assert (last.complete, last.ranking.cases, last.spent) == (True, 60, pytest.approx(3.6))
    assert asked(server) == {"cheap": 60, "dear": 60}
    assert score(tmp_path / "runs/dear").stopped_at_cap is None


def test_providers_run_together_and_one_providers_models_in_turn(server, shared, tmp_path):
    meeting = threading.Barrier(2, timeout=60)

    def meet(request):
        if request.body["model"] != "second":
            meeting.wait()
        return "Answer: 1"

    server.script = meet
    with FaultServer(meet) as other:
        models = ["first", "second", {"model": "far", "base_url": other.url}]
        result = sweep(shared | {"models": models, "concurrency": 1, "retries": 0}, tmp_path, limit=2)
    assert result.complete
    assert [request.body["model"] for request in server.requests] == ["first"] * 4 + ["second"] * 4
    assert next(result.money()) == "The cost is unknown: these calls have no price."


def test_failing_models_leave_the_others_to_finish(server, shared, tmp_path, cli):
    faults = {"no-key": error(401, "Bad key."), "down": error(500)}
    server.script = lambda request: faults.get(request.body["model"], "Answer: 1")
    models = ["no-key", "down", {"model": "unpriced", "price": None}, "fine"]
    config = shared | CENT | {"models": models, "retries": 0, "max_cost": 5, "limit": 10}
    YAML().dump(config, tmp_path / "s.yaml")
    result = cli("sweep", tmp_path / "s.yaml", "--out", tmp_path / "out")
    said = " ".join(result.stdout.split())
    assert (result.exit_code, asked(server)["fine"], asked(server)["unpriced"]) == (3, 20, 1)
    assert "Ranked on the 20 cases" in said
    assert all(words in said for words in ("Bad key.", "down: ", "No price is known for unpriced"))
    assert "no-key: " in result.stderr
    assert "Bad key." in (tmp_path / "out/ranking.html").read_text("utf-8")

    faults.clear()
    mended = sweep(config | {"models": [*models[:2], "unpriced", "fine"]}, tmp_path / "out")
    assert (mended.complete, len(mended.ranking.standings), asked(server)["fine"]) == (True, 4, 20)


def test_a_sweep_with_no_reply_says_why(server, shared, tmp_path):
    server.script = lambda request: error(401, "Bad key.")
    result = sweep(shared | {"models": ["a"]}, tmp_path, limit=1)
    assert (result.ranking, result.page, result.complete) == (None, None, False)
    assert "Bad key." in result.problems["a"]


def test_an_interrupt_keeps_the_replies_and_starts_no_other_model(server, shared, tmp_path):
    def interrupt(request):
        if len(server.requests) == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return "Answer: 1"

    server.script = interrupt
    config = shared | {"models": ["a", "b"], "concurrency": 1}
    with pytest.raises(KeyboardInterrupt):
        sweep(config, tmp_path)
    assert asked(server) == {"a": len(lines(tmp_path / "runs/a/responses.jsonl"))}
    assert sweep(config, tmp_path).complete
    assert asked(server) == {"a": 60, "b": 60}


def test_batches_are_submitted_together_and_collected_later(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "FIRST_POLL", 0.001)
    with BatchServer() as server:
        server.polls = 1000
        config = shared | CENT | {"models": ["a", "b"], "base_url": server.url, "batch": True, "max_cost": 5}
        waiting = sweep(config | {"wait": False}, tmp_path, limit=3)
        assert (waiting.complete, len(server.batches), len(waiting.problems)) == (False, 2, 2)
        for batch in server.batches:
            batch.polls_left = 0
        done = sweep(config, tmp_path, limit=3)
    assert (done.complete, done.ranking.cases, len(server.batches)) == (True, 6, 2)


def test_eye_charts_share_a_seed_and_a_budget(tmp_path, monkeypatch):
    async def without_workers(pool, work, item):
        return work(item)

    monkeypatch.setattr("spot_diff_bench.core.parallel.Pool.run", without_workers)

    def model(name, limit):
        observer = Observer(tmp_path / "runs" / name, lambda level: level >= limit)
        return {"model": name, "adapter": lambda question: Reply(observer(question), usage=Usage(cost=0.01))}

    config = {
        "command": "eyechart",
        "track": "shift",
        "calls": 24,
        "probe": False,
        "models": [model("dull", 4), model("keen", 0.3)],
    }
    result = sweep(config, tmp_path, max_cost=0.245)
    charts = [standing.score for standing in result.ranking.standings]
    assert [(chart.model, chart.tracks["shift"].n) for chart in charts] == [("keen", 12), ("dull", 12)]
    assert charts[0].eyechart.seed == charts[1].eyechart.seed
    assert (result.stopped_at_cap, result.ranking.figure) == (True, None)
    assert [cell.leads for cell in result.ranking.limits[0].cells] == [True, False]


def test_grids_and_names(shared):
    shared = shared | {"limit": 1}
    grid = {"grid": {"Reasoning-Effort": ["low", "high"]}}
    models = [
        "acme/a",
        {"model": "b", "reasoning_effort": None, "grid": {"max_tokens": [5, 50]}},
        {"model": "c", "name": "../prod"},
        {"adapter": "blind", "reasoning_effort": None},
    ]
    assert names(shared | grid | {"models": models}) == [
        *("acme-a-low", "acme-a-high", "b-max_tokens-5", "b-max_tokens-50", "prod-low", "prod-high", "blind")
    ]
    assert names(shared | {"grid": {"model": ["a", "b"], "temperature": [0]}}) == names(
        shared | {"models": ["a", "b"], "temperature": 0}
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({}, "lists no models"),
        ({"models": "a"}, "must be a list"),
        ({"models": ["a", "A"]}, "several runs would be called a"),
        ({"models": ["a", {"model": "b", "temprature": 1}]}, "model 2: .*Did you mean 'temperature'"),
        ({"models": [{"model": "a", "limit": 3}]}, "limit holds for the whole sweep"),
        ({"models": [{"model": "a", "api_key": "SECRET"}]}, "keys come from the environment"),
        ({"models": ["a"], "calls": 20}, "is for an eye chart"),
        ({"models": ["a"], "max_cost": -1}, "max_cost"),
        ({"models": ["a"], "grid": {"temperature": 1}}, "must be a setting with a list"),
        ({"models": ["a"], "grid": {name: [1] * 9 for name in "abcdefghijkl"}}, "more than 100 runs"),
        ({"models": [{"model": "a", "adapter": "anthropic"}], "detail": "low"}, "set it to null"),
        ({"models": [{"model": "a", "base_url": "http://127.0.0.1:1"}], "api_key_env": "K"}, "wrong host"),
        (
            {
                "models": [{"model": "a", "api_key_env": "K"}],
                "grid": {"base_url": [f"http://127.0.0.1:{n}" for n in (1, 2)]},
            },
            "K would go to two hosts",
        ),
    ],
)
def test_a_faulty_file_is_refused_before_anything_is_asked(shared, config, message):
    with pytest.raises(InputError, match=message) as refusal:
        estimate_sweep(shared | config)
    assert "SECRET" not in str(refusal.value)


def test_a_folder_is_held_by_one_sweep_of_one_kind(shared, tmp_path):
    config = shared | {"models": [{"adapter": "blind"}], "limit": 1}
    with pytest.raises(InputError, match="no profile"):
        sweep(config, tmp_path, profile="blanced")
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another sweep"):
        sweep(config, tmp_path)
    assert sweep(config, tmp_path).complete
    assert json.loads((tmp_path / "sweep.json").read_bytes())["runs"] == ["blind"]
    with pytest.raises(InputError, match="holds a sweep of `run`"):
        sweep({"command": "eyechart", "models": [{"adapter": "blind"}]}, tmp_path)
    with pytest.raises(InputError, match="holds one run"):
        sweep(config, tmp_path / "runs/blind")
