import asyncio
import json

import pytest
from click.testing import CliRunner

from spot_diff_bench import review_pairs
from spot_diff_bench.cli import main
from tests.review.scenes import BEFORE, CROWDED, MOVED
from tests.support.fault_server import FaultServer, completion, error

SEEN = "A blue square moved a little to the right."
YES = "Small moves are allowed.\nAnswer: acceptable"


@pytest.fixture
def diff(tmp_path, monkeypatch):
    """Run `diff --model` against a model that describes and decides as told."""
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    for side in "ab":
        (tmp_path / side).mkdir()

    def run(after, *flags, describes=SEEN, decides=YES, name="page.png"):
        (tmp_path / "a/page.png").write_bytes(BEFORE)
        (tmp_path / "b/page.png").write_bytes(after)
        with FaultServer(lambda request: describes if request.images else decides) as server:
            paths = [str(tmp_path / side / name) for side in "ab"]
            model = ["--model", "m", "--base-url", server.url, "--retries", "0"]
            return CliRunner().invoke(main, ["diff", *paths, *model, *flags]), server.requests

    return run


def test_no_difference_no_call(diff):
    result, requests = diff(BEFORE)
    assert (result.exit_code, requests) == (0, [])


def test_pairs_are_reviewed_from_python_even_in_a_notebook():
    async def cell():
        return review_pairs([(BEFORE, MOVED), (BEFORE, BEFORE)], lambda q: SEEN if q.images else YES)

    moved, same = asyncio.run(cell())
    assert ([region.outcome for region in moved.regions], same.regions) == (["acceptable"], ())


def test_one_call_describes_and_another_decides(diff):
    result, (describing, deciding) = diff(MOVED, "--rule", "Moves under {5} px are fine.")
    assert result.exit_code == 0
    assert f"1. acceptable: {SEEN} (Small moves are allowed.)" in result.stdout
    assert "moved 4 px right" in describing.prompt
    assert "are fine" not in describing.prompt
    assert "Moves under {5} px are fine." in deciding.prompt
    assert f"{SEEN}\n</description-" in deciding.prompt


@pytest.mark.parametrize(
    ("describes", "decides", "outcome"),
    [
        (SEEN, "**Answer: Acceptable.**", "acceptable"),
        (SEEN, "ACCEPTABLE", "acceptable"),
        (SEEN, '{"acceptable": true}', "acceptable"),
        ("The square moved right; nothing else changed.", YES, "acceptable"),
        (SEEN, "Answer: unacceptable", "unacceptable"),
        (SEEN, "Answer: not acceptable", "unacceptable"),
        ("The two panels look identical.", YES, "denied"),
        ("BEFORE and AFTER are identical.", YES, "denied"),
        ("I see no difference, but the tool says it moved.", YES, "denied"),
        (SEEN, "Nothing changed.\nAnswer: acceptable", "denied"),
        ("I cannot see the image.", YES, "unreadable"),
        (completion("A blue", finish="length"), YES, "unreadable"),
        (SEEN, completion(YES, finish="length"), "unreadable"),
        (SEEN, "Answer: <acceptable or unacceptable>", "unreadable"),
        (SEEN, "Answer: unacceptable\nAnswer: acceptable", "unreadable"),
        (SEEN, "It may be acceptable to some.", "unreadable"),
        (error(500), YES, "failed"),
        (SEEN, error(500), "failed"),
    ],
)
def test_only_a_clear_yes_passes(diff, describes, decides, outcome):
    result, _ = diff(MOVED, "--json", describes=describes, decides=decides)
    [region] = json.loads(result.stdout)["review"]["regions"]
    assert (region["outcome"], result.exit_code) == (outcome, int(outcome != "acceptable"))


def test_regions_past_the_cap_are_not_a_pass(diff):
    result, requests = diff(CROWDED, "--max-regions", "2")
    assert (result.exit_code, len(requests)) == (1, 4)
    assert "16 not reviewed" in result.stdout


def test_an_added_file_is_not_a_pass(diff, tmp_path):
    assert diff(MOVED, name="")[0].exit_code == 0
    (tmp_path / "b/new.png").write_bytes(BEFORE)
    assert diff(MOVED, name="")[0].exit_code == 1


def test_a_bad_key_stops_the_review_and_keeps_the_measurement(diff):
    result, _ = diff(MOVED, describes=error(401, "Bad key."))
    assert result.exit_code == 2
    assert "moved 4 px right" in result.stdout


def test_a_models_words_cannot_drive_the_terminal(diff):
    assert "\x1b" not in diff(MOVED, describes="It \x1b]0;x\x07moved.")[0].stdout


def test_a_rule_needs_a_model(tmp_path):
    result = CliRunner().invoke(main, ["diff", str(tmp_path), str(tmp_path), "--rule", "Anything goes."])
    assert result.exit_code == 2
    assert "Add --model" in result.stderr
