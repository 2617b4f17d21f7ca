import re

from click.testing import CliRunner

from scripts.dashboard_experiment import main
from tests.support.fault_server import FaultServer, error


def experiment(script, *flags):
    with FaultServer(script) as server:
        arguments = ["--model", "m", "--base-url", server.url, "--retries", "0", *flags]
        result = CliRunner().invoke(main, arguments, env={"OPENAI_API_KEY": "test-key"})
    rows = [re.split(r"\s*│\s*", line)[1:-1] for line in result.stdout.splitlines() if "│" in line]
    return result.exit_code, rows, server.requests


def sees_only_what_it_is_told(request):
    if "moved 4 px right" in request.prompt:
        return "Answer: C"
    return "Answer: B" if "content changed" in request.prompt else "Answer: A"


def test_the_table_shows_what_the_gate_buys():
    code, rows, requests = experiment(sees_only_what_it_is_told)
    assert code == 0
    assert rows == [
        ["identical", "no difference", "4/4", "4/4"],
        ["one cell 196 -> 186", "content changed", "0/4 (4 said same)", "4/4"],
        ["one value moved 4 px", "moved 4 px right", "0/4 (4 said same)", "4/4"],
    ]
    assert len(requests) == 3 * 4 + 2 * 4


def test_a_failed_call_is_not_a_wrong_answer():
    code, rows, _ = experiment(lambda request: error(500), "--times", "1")
    assert code == 3
    assert rows[1][2:] == ["0/0 (1 failed)"] * 2
