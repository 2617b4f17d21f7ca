"""Prices, the dry run's dollars, and the cap."""

import json
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spot_diff_bench import Reply, Usage, estimate, eyechart, give_up, run, score
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import TryAgain
from spot_diff_bench.models.money.budget import CapReached
from tests.support.fault_server import USAGE, completion, error, hang, in_turn, message
from tests.support.killing import run_apart
from tests.support.running import lines, pages, real_cases, small_cases

CENT = {"model": "m", "price": "0,1000"}
"""The server's 10 output tokens then cost a cent."""
VERDICT = '{"mutations": [], "hallucinations": []}'


def costs(cost):
    return lambda question: Reply("Answer: 1", usage=Usage(cost=cost))


@pytest.mark.parametrize(
    ("api", "model", "response", "cost"),
    [
        ("openai", "gpt-4o", completion("1"), (100 * 2.5 + 10 * 10) / 1e6),
        (
            "openai",
            "gpt-4o",
            completion("1", usage=USAGE | {"prompt_tokens_details": {"cached_tokens": 80}}),
            (20 * 2.5 + 80 * 1.25 + 10 * 10) / 1e6,
        ),
        ("openai", "gpt-4o", completion("1", usage=USAGE | {"total_tokens": 200}), (250 + 100 * 10) / 1e6),
        ("openai", "gpt-4o", completion("1", usage=USAGE | {"cost": 0.5}), 0.5),
        (
            "openai",
            "m",
            completion(
                "1", usage={"cost": 0, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.19}}
            ),
            0.19,
        ),
        (
            "anthropic",
            "claude-opus-4-7",
            message("1", usage={"input_tokens": 10, "cache_creation_input_tokens": 100, "output_tokens": 2}),
            (10 * 5 + 100 * 6.25 + 2 * 25) / 1e6,
        ),
    ],
)
def test_a_call_is_priced_by_the_list_unless_its_cost_is_reported(
    server, tmp_path, api, model, response, cost
):
    server.script = lambda request: response
    assert run(api, small_cases(1), tmp_path, model=model).cost.total == pytest.approx(cost)


@pytest.mark.parametrize(("model", "usage"), [("m", USAGE), ("gpt-oss-120b", USAGE), ("gpt-4o", None)])
def test_an_unknown_cost_is_not_0(server, tmp_path, model, usage):
    server.script = lambda request: completion("1", usage=usage)
    result = run("openai", small_cases(1), tmp_path, model=model)
    assert (result.cost, result.usage.cost) == (None, None)


def test_a_later_price_changes_no_stored_cost_and_a_part_is_no_total(server, tmp_path):
    run("openai", small_cases(1), tmp_path, model="m")
    run("openai", small_cases(2), tmp_path, **CENT)
    run("openai", small_cases(3), tmp_path, model="m")
    cost = run("openai", small_cases(4), tmp_path, model="m", price=(0, 2000)).cost
    assert [line["usage"]["cost"] for line in lines(tmp_path / "responses.jsonl")] == [None, 0.01, 0.01, 0.02]
    assert (cost.total, cost.per_case, cost.unpriced_calls) == (None, None, 1)
    assert cost.sources == ["--price 0,1000", "--price 0,2000"]


def test_the_gate_the_judge_and_billed_failures_all_count(server, tmp_path):
    server.script = in_turn(completion("Half an", "error"), error(500), "Answer: 1")
    assert run("openai", small_cases(1), tmp_path / "retried", **CENT).cost.total == 0.02
    failed = run("openai", small_cases(2)[1:], tmp_path / "failed", retries=0, **CENT)
    assert (failed.complete, failed.cost.total) == (False, 0.01)

    server.script = lambda request: VERDICT if request.body["model"] == "j" else "It got bolder."
    gated = run("openai", small_cases(1, "change_spot"), tmp_path / "gated", tools="diff", **CENT)
    assert (gated.cost.total, gated.cost.per_case.median) == (0.01, 0.01)
    judge = {"protocol": "open", "judge_model": "j", "judge_price": "0,100", "probe": False}
    assert run("openai", pages(1), tmp_path / "judged", **judge, **CENT).cost.per_case.mean == 0.011


def test_cost_and_latency_of_a_case_have_a_median_and_a_95th_percentile(tmp_path):
    turns = iter(range(1, 22))

    def adapter(question):
        time.sleep(0.3 if (turn := next(turns)) > 19 else 0.002)
        return Reply("1", usage=Usage(cost=turn))

    result = run(adapter, small_cases(21), tmp_path)
    assert (result.cost.total, result.cost.per_case.median, result.cost.per_case.p95) == (231, 11, 20)
    assert 0 < result.latency.median < 0.3 <= result.latency.p95
    assert score(tmp_path) == result


def test_cases_that_were_given_up_do_not_make_a_case_look_cheap(server, tmp_path):
    server.script = lambda request: "1" if len(server.requests) == 1 else error(400)
    run("openai", small_cases(3), tmp_path, concurrency=1, **CENT)
    per_case = give_up(tmp_path).cost.per_case
    assert (per_case.median, per_case.n) == (0.01, 1)


def test_the_cap_holds_across_resumes_and_stops_evenly(server, tmp_path):
    cases = small_cases(20) + small_cases(20, "color")
    for cap, calls in ((0.105, 10), (0.105, 10), (None, 10), (0.2, 20)):
        result = run("openai", cases, tmp_path, max_cost=cap, max_tokens=10, **CENT)
        assert len(server.requests) == calls
    assert [track.status["error"] for track in result.tracks.values()] == [10, 10]
    low, high = result.stopped_at_cap.to_finish
    assert (result.stopped_at_cap.spent, 0.15 < low <= 0.2 <= high < 0.25) == (0.2, True)
    assert "Finishing would cost" in score(tmp_path).warnings[0]
    result = run("openai", cases, tmp_path, model="m", max_cost="inf", max_tokens=10)
    assert (result.complete, result.stopped_at_cap, result.cost.total) == (True, None, 0.4)


@given(
    st.lists(st.tuples(st.integers(1, 100), st.booleans()), min_size=30),
    st.floats(0.1, 1.5),
    st.integers(1, 16),
)
@settings(max_examples=12)
def test_under_a_token_cap_no_replies_pass_the_cost_cap(tmp_path_factory, replies, cap, concurrency):
    billed = []

    def adapter(question):
        tokens, fails = replies[len(billed) % len(replies)]
        billed.append(tokens / 1000)
        time.sleep(0.001)
        if fails and len(billed) % 2:
            failure = TryAgain("Lost.", after=0)
            failure.usage = Usage(0, tokens)
            raise failure
        return Reply("1", usage=Usage(0, tokens))

    options = {"max_cost": cap, "max_tokens": 100, "concurrency": concurrency, "retries": 0}
    try:
        result = run(adapter, small_cases(30), tmp_path_factory.mktemp("run"), **options, **CENT)
    except CapReached:
        result = None
    assert sum(billed) <= cap + 1e-9
    assert not result or result.cost.total == pytest.approx(sum(billed))
    assert not (result and result.stopped_at_cap) or sum(billed) > cap - 0.1


def test_without_a_token_cap_the_dearest_call_is_reserved(tmp_path):
    result = run(costs(0.3), small_cases(9), tmp_path, max_cost=1, concurrency=8)
    assert result.cost.total == 0.9


def test_with_no_price_it_stops_before_the_second_call(server, tmp_path):
    for _ in range(2):
        stop = run("openai", small_cases(9), tmp_path, model="m", max_cost=50).stopped_at_cap
    assert (len(server.requests), stop.to_finish, "--price" in stop.reason) == (1, None, True)
    run("openai", small_cases(9), tmp_path, max_cost=0.03, max_tokens=11, **CENT)
    assert len(server.requests) == 2


def test_a_cap_below_one_call_asks_nothing_and_what_is_free_needs_no_price(server, tmp_path):
    with pytest.raises(CapReached, match=r"may cost \$0.1000"):
        run("openai", small_cases(2), tmp_path / "a", max_cost=0.05, max_tokens=100, **CENT)
    assert not server.requests
    assert run("blind", small_cases(3), tmp_path / "b", max_cost=0).complete


def test_a_call_that_timed_out_counts_as_its_worst_case_for_good(server, tmp_path):
    server.script = lambda request: hang
    options = {"max_cost": 0.025, "max_tokens": 10, **CENT}
    with pytest.raises(CapReached, match="bill never came"):
        run("openai", small_cases(1), tmp_path, timeout=0.3, **options)
    server.script = lambda request: "1"
    with pytest.raises(CapReached, match=r"\$0.0200 is counted"):
        run("openai", small_cases(1), tmp_path, **options)


def test_under_a_cap_the_judge_is_left_its_share(server, tmp_path):
    server.script = lambda request: VERDICT if request.body["model"] == "j" else "It got bolder."
    judge = {"protocol": "open", "judge_model": "j", "judge_price": "0,1000", "probe": False}
    result = run("openai", pages(80), tmp_path, max_cost=0.7, **judge, **CENT)
    asked = Counter(request.body["model"] for request in server.requests)
    assert 0 <= asked["m"] - asked["j"] <= 8
    assert 0.68 <= result.cost.total <= 0.7


def test_what_the_model_cannot_spend_still_pays_the_judge(server, tmp_path):
    server.script = lambda request: VERDICT if request.body["model"] == "j" else "It got bolder."
    judge = {"protocol": "open", "judge_model": "j", "judge_price": "0,100", "probe": False}
    result = run("openai", pages(9), tmp_path, max_cost=0.135, max_tokens=100, **judge, **CENT)
    assert Counter(request.body["model"] for request in server.requests) == {"m": 4, "j": 4}
    assert (result.tracks["diffspot"].status["answered"], result.stopped_at_cap.spent) == (4, 0.044)


def test_a_verdict_that_cannot_be_read_is_paid_for_once_in_a_run(server, tmp_path):
    server.script = lambda request: "It got bolder."
    judge = {"protocol": "open", "judge_model": "j", "judge_price": "0,100", "probe": False}
    run("openai", pages(6), tmp_path, max_cost=1, **judge, **CENT)
    assert Counter(request.body["model"] for request in server.requests) == {"m": 6, "j": 6}


def test_with_no_price_a_billed_failure_is_the_last_call_too(server, tmp_path):
    server.script = lambda request: completion("", "aborted")
    with pytest.raises(CapReached, match="No price is known"):
        run("openai", small_cases(9), tmp_path, model="m", max_cost=50)
    assert len(server.requests) == 1


def test_a_call_that_a_gateway_gave_up_on_counts_as_its_worst_case(server, tmp_path):
    server.script = lambda request: error(504, "Gateway timeout.")
    with pytest.raises(CapReached, match="bill never came"):
        run("openai", small_cases(1), tmp_path, max_cost=0.025, max_tokens=10, **CENT)
    assert len(server.requests) == 2


def test_a_kill_during_a_retry_leaves_the_billed_attempts_counted(server, tmp_path):
    def script(request):
        if request.attempt < 3:
            return completion("", "aborted")
        child.kill()
        return hang

    server.script = script
    options = {"base_url": server.url, "max_cost": 1, "max_tokens": 10, **CENT}
    (child := run_apart("openai", small_cases(1), tmp_path, **options)).start()
    child.join(60)
    left = estimate("openai", small_cases(1), tmp_path, **options)
    assert (left.spent, left.held) == pytest.approx((0.02, 0.01))


def test_a_resumed_run_reserves_for_as_many_input_tokens_as_were_billed(tmp_path):
    outputs, options = iter([1, 100]), {"price": "1,1000", "max_tokens": 100, "max_cost": 0.18}

    def adapter(question):
        return Reply("1", usage=Usage(50_000, next(outputs)))

    run(adapter, small_cases(1), tmp_path, **options)
    assert run(adapter, small_cases(2), tmp_path, **options).cost.total == 0.051


def test_the_dry_run_follows_the_detail_and_then_the_measured_usage(server, tmp_path):
    cases, options = real_cases("count", 4), {"model": "gpt-4o", "repeats": 10, "max_tokens": 50}
    low, high = (estimate("openai", cases, detail=detail, **options) for detail in ("low", "high"))
    assert low.input_tokens < high.input_tokens
    assert 0 < low.cost[0] < high.cost[0] < high.cost[1]
    assert "Cost: unknown" in estimate("openai", cases, model="m").describe()

    run("openai", cases, tmp_path, **options | {"repeats": 1})
    measured = estimate("openai", cases, tmp_path, **options)
    assert measured.cost == pytest.approx((36 * 0.00035,) * 2, rel=0.06)
    assert "4 measured calls" in measured.describe()


def test_an_eye_chart_has_a_dry_run_and_a_cap(server, tmp_path, cli):
    flags = [
        "--adapter",
        "openai",
        "--model",
        "m",
        "--price",
        "0,1000",
        "--max-tokens",
        10,
        "--out",
        tmp_path,
    ]
    flags += ["--track", "relative_size", "--calls", 12, "--no-probe"]
    assert "Cost: $0.1200 to $0.1200" in cli("eyechart", *flags, "--dry-run").output
    assert (server.requests, list(tmp_path.iterdir())) == ([], [])
    assert cli("eyechart", *flags, "--max-cost", 0.001).exit_code == 3
    stopped = cli("eyechart", *flags, "--max-cost", 0.06)
    assert (stopped.exit_code, len(server.requests), "Finishing" in stopped.output) == (3, 6, True)
    options = {"tracks": ["relative_size"], "calls": 12, "max_tokens": 10, **CENT}
    assert cli("eyechart", *flags, "--dry-run").output.startswith("6 requests")
    assert eyechart("openai", tmp_path, max_cost=1, **options).stopped_at_cap is None


def test_an_eye_chart_takes_its_calls_and_seed_from_a_file_and_a_cap_once_finished(server, tmp_path, cli):
    config, out = tmp_path / "chart.yaml", tmp_path / "chart"
    config.write_text(f"adapter: openai\nmodel: m\nout: {out}\ntrack: count\nCalls: 12\nseed: 5\nprobe: no\n")
    dry_run = "eyechart", "--config", config, "--dry-run"
    assert [cli(*dry_run, *more).output[:11] for more in ([], ["--calls", 20])] == [
        "12 requests",
        "20 requests",
    ]
    assert "no use for --calls" in cli("run", "--config", config).output
    assert cli("eyechart", "--config", config).exit_code == 0
    chart = eyechart(config=config, max_cost=3).eyechart
    assert (chart.seed, chart.limits[0].calls, json.loads((out / "run.json").read_bytes())["max_cost"]) == (
        5,
        12,
        3,
    )


@pytest.mark.parametrize(
    "options", [{"price": "2"}, {"price": "1,2,3"}, {"price": "a,b"}, {"price": "-1,2"}, {"max_cost": "nan"}]
)
def test_a_faulty_price_or_cap_is_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        estimate("blind", small_cases(1), **options)
