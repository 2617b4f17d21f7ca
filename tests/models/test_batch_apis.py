"""What a batch API's answers mean: a cut download, results on another host, and no batches at all."""

import pytest

from tests.support.batch_server import BatchServer
from tests.support.fault_server import FaultServer, Response, error
from tests.support.running import lines

APIS = pytest.mark.parametrize("api", ["openai", "anthropic"])
CASES = 6


@pytest.fixture
def batches(server):
    with BatchServer() as batches:
        batches.polls = 0
        yield batches


@pytest.fixture
def run(cli, batches, tmp_path):
    common = ("--model", "m", "--base-url", batches.url, "--track", "count", "--limit", CASES, "--batch")
    return lambda api: cli("run", "--adapter", api, *common, "--out", tmp_path)


def replies(folder):
    return sum(line["reply"] is not None for line in lines(folder / "responses.jsonl"))


@pytest.mark.parametrize(
    ("api", "cut"),
    [
        ("openai", lambda body: body[: len(body) // 2]),
        ("openai", lambda body: b""),
        ("anthropic", lambda body: body[:-20]),
        ("anthropic", lambda body: body.partition(b"\n")[2]),
    ],
)
def test_a_download_that_is_cut_short_is_made_again(run, batches, tmp_path, api, cut):
    downloads = []

    def first_is_cut(step, act):
        if step == "download":
            downloads.append(act())
            return Response(cut(act().body)) if len(downloads) == 1 else act()
        return act()

    batches.on_step = first_is_cut
    assert run(api).exit_code == 0
    assert (replies(tmp_path), len(batches.requests), len(downloads)) == (CASES, CASES, 2)


def test_results_are_fetched_from_the_endpoint_whatever_host_their_url_names(run, batches, tmp_path):
    with FaultServer() as other:
        visits = []
        other.route = lambda *request: visits.append(request) or error(401)
        batches.results_host = other.url
        assert run("anthropic").exit_code == 0
    assert (replies(tmp_path), visits) == (CASES, [])


@APIS
@pytest.mark.parametrize("status", [404, 405, 501])
def test_a_server_with_no_batches_is_said_to_have_none(run, batches, api, status):
    batches.on_step = lambda step, act: Response({"detail": "Not Found"}, status)
    result = run(api)
    assert result.exit_code != 0
    assert "has no batches" in result.output
    assert "model's name" not in result.output
