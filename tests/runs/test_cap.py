"""The cap is a cap: what a provider really bills stays under it, whatever the replies' lengths."""

import asyncio
import json
import re
import threading
from random import Random

import pytest

from spot_diff_bench import Reply, Usage, run, sweep
from tests.support.batch_server import BatchServer
from tests.support.fault_server import FaultServer, completion, error, hang, message
from tests.support.killing import run_apart
from tests.support.running import lines, pages, saved_cases, small_cases

INPUT_TOKENS = 40
PRICE = "10,1000"
"""An output token costs a tenth of a cent."""
VERDICT = '{"mutations": [], "hallucinations": []}'


class Provider:
    """It obeys the token limit, and keeps the bill. A question's reply has the same length each time."""

    def __init__(self, lengths, reports_cost=False, share=1.0):
        self.bill, self.limits = 0.0, []
        self._lengths, self._known = iter(lengths), {}
        self._reports_cost, self._share, self._lock = reports_cost, share, threading.Lock()

    def __call__(self, request):
        limit = request.body.get("max_tokens") or request.body.get("max_completion_tokens")
        with self._lock:
            key = request.body["model"], *request.parts
            wanted = (
                self._known[key] if key in self._known else self._known.setdefault(key, next(self._lengths))
            )
            length = min(wanted, limit or wanted)
            cost = (INPUT_TOKENS * 10 + length * 1000) / 1e6
            # A batch's requests come with no headers, and at half the price.
            self.bill += cost * (1 if request.headers else self._share)
            self.limits.append(limit)
        text = "Maybe 7, but" if length < wanted else VERDICT if request.body["model"] == "j" else "Answer: 1"
        if "/messages" in request.path:
            usage = {"input_tokens": INPUT_TOKENS, "output_tokens": length}
            return message(text, "max_tokens" if length < wanted else "end_turn", usage)
        usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": length}
        return completion(
            text,
            "length" if length < wanted else "stop",
            usage | ({"cost": cost} if self._reports_cost else {}),
        )


def hundredfold(seed):
    """From 10 to 1,000 tokens. Half of the seeds lull the run with short replies first."""
    rng = Random(seed)
    yield from [10] * (8 if seed % 2 else 0)
    while True:
        yield round(10 * 100 ** rng.random())


@pytest.mark.parametrize("seed", range(12))
def test_the_bill_stays_under_the_cap_and_most_of_the_cap_is_used(server, tmp_path, seed):
    rng = Random(seed)
    api, priced = ("anthropic", True) if seed % 6 == 5 else ("openai", seed % 3 != 2)
    provider = server.script = Provider(hundredfold(seed), reports_cost=not priced)
    cap = rng.uniform(20, 24) * 1.0004
    options = {"max_tokens": rng.choice([None, None, 1000]), "concurrency": rng.choice([1, 8, 64])}
    price = PRICE if priced else None
    result = run(api, small_cases(160), tmp_path, model="m", price=price, max_cost=cap, **options)
    assert 0.8 * cap <= provider.bill <= cap
    assert result.cost.total == pytest.approx(provider.bill)
    assert None not in provider.limits
    assert result.tracks["count"].status["truncated"] == 0


def test_a_reply_that_our_limit_cut_off_is_not_scored_and_is_asked_again_when_there_is_money(
    server, tmp_path, cli
):
    provider = server.script = Provider([10] * 8 + [5000] * 4)
    command = ["run", "--adapter", "openai", "--model", "m", "--price", PRICE, "--out", tmp_path / "run"]
    command += ["--dataset", saved_cases(small_cases(12), tmp_path / "cases"), "--max-cost"]
    stopped = cli(*command, 1)
    status = json.loads((tmp_path / "run/score.json").read_bytes())["tracks"]["count"]["status"]
    assert (stopped.exit_code, "cap of $1.00" in " ".join(stopped.output.split())) == (3, True)
    assert (provider.bill <= 1, status) == (True, {"answered": 8, "unparsed": 0, "truncated": 0, "error": 4})
    assert "Maybe 7, but" in [line["reply"] for line in lines(tmp_path / "run/responses.jsonl")]
    assert cli(*command, 100).exit_code == 0
    assert provider.bill == pytest.approx(
        json.loads((tmp_path / "run/score.json").read_bytes())["cost"]["total"]
    )


def test_the_limit_that_anthropic_needs_is_ours_too(server, tmp_path):
    provider = server.script = Provider([20_000])
    assert run("anthropic", small_cases(1), tmp_path, model="m").tracks["count"].status["answered"] == 1
    assert provider.limits == [16_000, 64_000]


@pytest.mark.parametrize(
    "refusal",
    [
        "max_tokens is too large: {}. This model supports at most 3000 completion tokens.",
        "max_tokens is too large.",
    ],
)
def test_a_server_that_refuses_our_limit_still_works_and_its_own_maximum_truncates(server, tmp_path, refusal):
    provider = Provider([10, 2500, 9000])
    server.script = lambda request: (
        error(400, refusal.format(limit))
        if (limit := request.body["max_tokens"]) > 3000
        else provider(request)
    )
    result = run("openai", small_cases(3), tmp_path, model="m", price=PRICE, max_cost=500, concurrency=1)
    assert result.tracks["count"].status == {"answered": 2, "unparsed": 0, "truncated": 1, "error": 0}
    assert result.cost.total == pytest.approx(provider.bill)


def test_a_generous_cap_costs_no_concurrency_even_at_the_start(server, tmp_path):
    meeting = threading.Barrier(16, timeout=60)
    server.script = lambda request: f"Answer: {meeting.wait()}"
    options = {"price": "2.5,10", "max_cost": 100, "concurrency": 16, "probe": False, "retries": 0}
    assert run("openai", small_cases(32), tmp_path, model="m", **options).complete


def test_a_call_is_priced_in_the_tier_that_served_it(server, tmp_path):
    def total(name, tier):
        reply = completion("Answer: 1")
        reply.body["service_tier"] = tier
        server.script = lambda request: reply
        return run("openai", small_cases(1), tmp_path / name, model="gpt-5.4").cost.total

    assert total("a", "priority") == pytest.approx(2 * total("b", "default"))


def test_a_function_passes_the_cap_by_one_call_at_most(tmp_path):
    bills = iter([0.01] * 8 + [5] * 8)

    async def adapter(question):
        cost = next(bills)
        await asyncio.sleep(0.001)
        return Reply("Answer: 1", usage=Usage(cost=cost))

    assert run(adapter, small_cases(16), tmp_path, max_cost=1, concurrency=8).cost.total == 5.08


def test_the_cap_holds_across_kills(server, tmp_path):
    provider, options = Provider(hundredfold(1)), {"model": "m", "price": PRICE, "base_url": server.url}
    for dies_at in (12, 5):
        child, first = (
            run_apart("openai", small_cases(90), tmp_path, max_cost=9, **options),
            len(server.requests),
        )

        def script(request, child=child, last=first + dies_at):
            response = provider(request)
            if len(server.requests) < last:
                return response
            child.kill()
            return hang

        server.script = script
        child.start()
        child.join(60)
    server.script = provider
    result = run("openai", small_cases(90), tmp_path, max_cost=9, **options)
    assert result.cost.total < provider.bill <= 9


def test_the_judge_is_under_the_same_cap(server, tmp_path):
    provider = server.script = Provider(hundredfold(3))
    judge = {"protocol": "open", "judge_model": "j", "judge_price": PRICE}
    result = run("openai", pages(40), tmp_path, model="m", price=PRICE, max_cost=4, **judge)
    assert (result.stopped_at_cap is not None, provider.bill <= 4) == (True, True)


def test_an_eye_chart_is_under_the_cap(server, tmp_path, cli):
    provider = server.script = Provider([10] * 4 + [500] * 40)
    flags = ["--adapter", "openai", "--model", "m", "--price", PRICE, "--max-cost", 2, "--track", "count"]
    assert cli("eyechart", *flags, "--out", tmp_path).exit_code == 3
    assert 1 < provider.bill <= 2


def test_a_sweep_on_three_hosts_is_under_its_budget_and_reports_what_was_billed(tmp_path):
    provider, dataset = Provider([10] * 24 + [500] * 200), saved_cases(small_cases(40), tmp_path / "cases")
    with FaultServer(provider) as a, FaultServer(provider) as b, FaultServer(provider) as c:
        models = [{"model": f"m{n}", "base_url": each.url} for n, each in enumerate((a, b, c))]
        config = {"adapter": "openai", "dataset": str(dataset), "price": PRICE, "models": models}
        result = sweep(config, tmp_path / "out", max_cost=3)
        assert result.spent == pytest.approx(provider.bill)
        assert 2 < provider.bill <= 3

        # As a kill leaves it.
        (tmp_path / "out/runs/m0/unbilled.json").write_text('{"dollars": 0.25}')
        resumed = sweep(config, tmp_path / "out")
    assert (resumed.spent, resumed.held) == pytest.approx((provider.bill, 0.25))
    assert "Up to $0.2500 more may be billed" in " ".join(resumed.money())


@pytest.fixture
def batches(monkeypatch):
    monkeypatch.setattr("spot_diff_bench.runs.batch.FIRST_POLL", 0.001)
    with BatchServer() as server:
        server.options = {"model": "m", "base_url": server.url, "batch": True, "price": PRICE}
        yield server


@pytest.mark.parametrize("seed", range(4))
def test_batches_stay_under_the_cap_in_three_rounds(batches, tmp_path, seed):
    provider = batches.script = Provider(hundredfold(seed), share=0.5)
    api, cap = ("openai", "anthropic")[seed // 2], (2, 8)[seed % 2]
    result = run(api, small_cases(60), tmp_path, max_cost=cap, **batches.options)
    assert (provider.bill <= cap, len(batches.batches) <= 3) == (True, True)
    assert result.cost.total == pytest.approx(provider.bill)
    assert result.tracks["count"].status["truncated"] == 0
    assert result.complete or result.stopped_at_cap


@pytest.mark.parametrize("remedy", ["max_tokens", "max_cost"])
def test_a_cap_too_tight_for_batches_is_refused_first_with_remedies_that_work(batches, tmp_path, remedy):
    batches.script = Provider([10] * 141, share=0.5)
    options = batches.options | {"max_cost": 2, "max_tokens": 1000}
    reason = run("openai", small_cases(141), tmp_path, **options).stopped_at_cap.reason
    assert batches.batches == []
    tokens, cap = re.search(r"--max-tokens (\d+), or a --max-cost of ([\d.]+\d)", reason).groups()
    options[remedy] = int(tokens) if remedy == "max_tokens" else cap
    assert run("openai", small_cases(141), tmp_path, **options).complete
    assert 1 < len(batches.batches) <= 3


@pytest.mark.parametrize(
    "command", [["run", "--track", "color", "--limit", 1], ["eyechart", "--track", "count", "--calls", 12]]
)
def test_a_command_that_asked_nothing_says_so_first_with_the_date(tmp_path, cli, caplog, command):
    command += ["--adapter", "blind", "--out", tmp_path]
    cli(*command)
    assert "Nothing was asked" not in caplog.text
    recorded = json.loads((tmp_path / "run.json").read_bytes())
    (tmp_path / "run.json").write_text(
        json.dumps(recorded | dict.fromkeys(["started", "updated"], "2026-03-04T05:06:07+00:00"))
    )
    caplog.clear()
    cli(*command, "--max-cost", 5)
    assert caplog.messages[0].startswith("Nothing was asked: these replies are from 2026-03-04.")
    assert json.loads((tmp_path / "score.json").read_bytes())["date"] == "2026-03-04"
