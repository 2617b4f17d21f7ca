"""`compare --fail-if-worse`, and the signs that a provider serves a model otherwise."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from spot_diff_bench import assert_no_worse, compare, run
from spot_diff_bench.core.case import GIVEN_UP
from tests.scoring.simulated import NO_ANSWER, counting_cases, in_turn, read_lines, write_run
from tests.support.fault_server import FaultServer, Response, completion, message, output
from tests.support.running import small_cases


@pytest.fixture
def night(tmp_path):
    """A run on `n` cases that gets the first `right` of them right, and whose last replies are `ending`."""

    def night(name, right, *ending, n=60, hours_ago=0.0):
        replies = ["Answer: 5"] * right + ["Answer: 4"] * (n - right - len(ending)) + list(ending)
        began = (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat()
        return write_run(tmp_path / name, counting_cases(n), in_turn(*replies), started=began)

    return night


@pytest.fixture
def check(cli, tmp_path):
    """Gives the exit code and the words, once it has seen that both reports agree with that code."""

    def check(*arguments):
        markdown, junit = tmp_path / "out/summary.md", tmp_path / "out/junit.xml"
        result = cli("compare", *arguments, "--fail-if-worse", "--markdown", markdown, "--junit", junit)
        (headline,) = markdown.read_text("utf-8").split("### ")[1:]
        assert headline.startswith({0: "Passed", 1: "Failed"}.get(result.exit_code, "No verdict"))
        tags = {each.tag for each in ElementTree.parse(junit).iter()} & {"failure", "error"}
        assert tags == {0: set(), 1: {"failure"}}.get(result.exit_code, {"error"})
        return result.exit_code, " ".join(result.output.split())

    return check


def test_a_loss_fails_and_a_pass_says_what_it_could_have_missed(night, check, tmp_path):
    baseline = night("baseline", 54, hours_ago=900)
    code, said = check(baseline, night("same", 53))
    assert code == 0 and re.search(
        r"count: From 0.900 to 0.883. A loss of up to \d(\.\d)? points could", said
    )
    code, said = check(baseline, night("worse", 36))
    assert code == 1 and "count: From 0.900 to 0.600. It lost 30 points (" in said
    assert check(night("weak", 20, hours_ago=1), night("strong", 54))[0] == 0


def test_a_summary_is_replaced_unless_it_is_githubs(night, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "step"))
    baseline = night("baseline", 54, hours_ago=30)
    for new in (night("same", 53), night("worse", 9)):
        for name in ("summary.md", "step"):
            cli("compare", baseline, new, "--fail-if-worse", "--markdown", tmp_path / name)
    for name, verdicts in {"summary.md": ["Failed"], "step": ["Passed", "Failed"]}.items():
        assert re.findall(r"^### (\w+)", (tmp_path / name).read_text("utf-8"), re.MULTILINE) == verdicts


def test_python_and_json_give_the_same_verdicts(night, cli, tmp_path):
    baseline, same, worse = (
        night("baseline", 54, hours_ago=30),
        night("same", 53, hours_ago=20),
        night("w", 9),
    )
    options = {"markdown": tmp_path / "a.md", "junit": tmp_path / "a.xml"}
    found = assert_no_worse(baseline, same, profile={"count": 1}, tracks=["count"], limit=54, max_age=21)
    (finding,) = found.findings
    assert finding.loss == pytest.approx(1 / 54, abs=1e-6) and finding.loss < finding.most_loss < 0.15
    with pytest.raises(AssertionError, match="It lost 75 points"):
        assert_no_worse(baseline, worse, markdown=options["markdown"], junit=options["junit"])
    assert all("75 points" in path.read_text("utf-8") for path in options.values())
    with pytest.raises(AssertionError, match=r"20\.0 hours ago"):
        assert_no_worse(baseline, same)
    assert (
        json.loads(cli("compare", baseline, worse, "--fail-if-worse", "--json").stdout)["status"] == "worse"
    )


@pytest.mark.parametrize("last", [None, {"error": "HTTP 500"}, {"reply": "", "finish_reason": GIVEN_UP}])
def test_a_failed_call_in_either_run_is_no_pass(night, check, last):
    for runs in (
        (night("a", 54, hours_ago=1), night("b", 54, last)),
        (night("c", 54, last, hours_ago=1), night("d", 54)),
    ):
        code, said = check(*runs)
        assert code == 3 and "A reply is missing for 1 case, such as count-0059" in said


def test_stale_replies_are_no_pass(night, check, tmp_path):
    baseline, yesterday = night("baseline", 54, hours_ago=2), night("yesterday", 54, hours_ago=24)
    for runs, words in {
        (night("first", 54, hours_ago=99), yesterday): "begun 24.0 hours ago",
        (baseline, baseline): "the baseline's own replies",
        (baseline, shutil.copytree(baseline, tmp_path / "copy")): "the baseline's own replies",
        (night("tonight", 30), baseline): "Give the baseline first",
    }.items():
        code, said = check(*runs)
        assert code == 3 and words in said
    assert check(tmp_path / "first", yesterday, "--max-age", "inf")[0] == 0


def test_a_check_that_could_not_fail_is_no_pass(night, check):
    for runs in (
        (night("a", 3, n=3, hours_ago=1), night("b", 0, n=3)),
        (night("mute", 0, *[NO_ANSWER] * 60, hours_ago=1), night("d", 0)),
    ):
        code, said = check(*runs)
        assert code == 3 and "nothing that could be shown to get worse" in said


def test_bad_input_replaces_an_earlier_pass(night, check, cli, tmp_path):
    baseline, new = night("baseline", 54, hours_ago=1), night("new", 54)
    for arguments, words in {
        (tmp_path / "never-run",): "not a run folder",
        (night("part", 9, n=9),): "different cases",
        (new, "--max-age", "nan"): "--max-age is nan",
    }.items():
        assert check(baseline, new)[0] == 0
        code, said = check(baseline, *arguments)
        assert code == 2 and words in said
    assert "need --fail-if-worse" in cli("compare", baseline, new, "--junit", tmp_path / "j.xml").output
    assert "takes two runs" in cli("compare", baseline, "--fail-if-worse").output


@pytest.mark.parametrize(
    ("adapter", "form"), [("openai", completion), ("openai_responses", output), ("anthropic", message)]
)
def test_a_change_in_what_was_served_is_named(tmp_path, cli, adapter, form):
    def served(name, tokens=900, model="m", **fields):
        usage = {"prompt_tokens": tokens, "input_tokens": tokens, "completion_tokens": 3, "output_tokens": 3}
        body = form("Answer: 3").body | {"model": "m-0301", "usage": usage} | fields
        with FaultServer(lambda request: Response(body)) as server:
            run(adapter, small_cases(2), tmp_path / name, model=model, base_url=server.url, probe=False)
        return tmp_path / name

    before = served("before", system_fingerprint="fp_1", provider="Acme")
    stored = read_lines(before / "responses.jsonl")[0]["served"]
    assert stored == {"model": "m-0301", "system_fingerprint": "fp_1", "provider": "Acme"}
    assert compare(before, served("same", 901, provider="Acme")).changes == []
    assert compare(before, served("other", 400, "another", provider="Bolt")).changes == []
    after = served("after", 400, system_fingerprint="fp_2\x1b[2J", provider="Acme")
    fingerprint, tokens = compare(before, after).changes
    assert fingerprint == r"The system_fingerprint that was served changed from fp_1 to fp_2\x1b[2J."
    assert "fell from 900 to 400 a call, in 2 of 2 calls" in tokens
    for flags in ((), ("--fail-if-worse",)):
        assert tokens in " ".join(cli("compare", before, after, *flags).output.split())
