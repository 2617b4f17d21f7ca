"""The `run` command, in real processes where a process is the point."""

import json
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from spot_diff_bench import generate, load_dataset, run
from spot_diff_bench.cli import main
from spot_diff_bench.core.errors import InputError
from tests.support.fault_server import error, hang
from tests.support.running import Knower, lines

COMMAND = [sys.executable, "-m", "spot_diff_bench", "run"]
CASES = 12


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    generate(folder, tracks=["color"], n=CASES, seed=3, workers=1)
    generate(folder, tracks=["change_spot"], n=2, seed=3, workers=1)
    return folder


def invoke(*arguments):
    return CliRunner().invoke(main, ["run", *map(str, arguments)], catch_exceptions=False)


def colours(dataset, out):
    return ["--adapter", "openai", "--model", "m", "--dataset", dataset, "--track", "color", "--out", out]


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_the_server_gets_the_stored_bytes_and_nothing_else_of_a_case(server, dataset, tmp_path, api):
    assert invoke("--adapter", api, "--model", "m", "--dataset", dataset, "--out", tmp_path).exit_code == 0
    stored = [
        (record["prompt"], tuple((file.parent / name).read_bytes() for name in record["images"]))
        for file in dataset.glob("*/cases.jsonl")
        for record in lines(file)
    ]
    assert sorted((request.prompt, request.images) for request in server.requests) == sorted(stored)
    assert not any("-000" in f"{request.body} {request.headers}" for request in server.requests)


@pytest.mark.parametrize(("signal_number", "exit_code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_run_that_is_killed_midway_resumes(server, dataset, tmp_path, signal_number, exit_code):
    knower = Knower(load_dataset(dataset))
    stuck = threading.Semaphore(0)

    def answers_five(request):
        if any(request is early for early in server.requests[:5]):
            return knower(request.question)
        stuck.release()
        return hang

    server.script = answers_five
    with subprocess.Popen(
        [*COMMAND, *colours(dataset, tmp_path), "--concurrency", "3"],
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert all(stuck.acquire(timeout=120) for _ in range(3))
            with pytest.raises(InputError, match="Another run is using"):
                run("openai", dataset, tmp_path, model="m")
        finally:
            process.send_signal(signal_number)
        if signal_number == signal.SIGINT:
            assert any("Waiting for 3 paid calls" in line for line in process.stderr)
            process.send_signal(signal_number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == exit_code

    server.script = lambda request: knower(request.question)
    assert invoke(*colours(dataset, tmp_path)).exit_code == 0
    assert len(knower.asked) == len(set(knower.asked)) == CASES
    assert json.loads((tmp_path / "score.json").read_text())["tracks"]["color"]["score"] == 1


def test_a_full_disk_stops_the_run_and_it_resumes(dataset, tmp_path, monkeypatch):
    (tmp_path / "wordy.py").write_text("def ask(question):\n    return 'Hm. ' * 5000 + '\\nAnswer: red'\n")
    arguments = ["--adapter", "wordy:ask", "--dataset", dataset, "--track", "color", "--out", "out"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    full = subprocess.run(
        [*COMMAND, *arguments],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (70_000, 70_000)),
    )
    assert full.returncode == 2
    assert "the same command resumes" in full.stderr
    assert len(lines(tmp_path / "out/responses.jsonl")) == 3
    assert invoke(*arguments).exit_code == 0
    assert len(lines(tmp_path / "out/responses.jsonl")) == CASES


@pytest.mark.parametrize(("status", "exit_code", "said"), [(400, 3, "partial"), (401, 2, "OPENAI_API_KEY")])
def test_exit_codes(server, dataset, tmp_path, status, exit_code, said):
    server.script = lambda request: error(status) if server.requests[1:] else "Answer: red"
    result = invoke(*colours(dataset, tmp_path), "--limit", 2, "--concurrency", 1)
    assert result.exit_code == exit_code
    assert said in result.output


def test_a_damaged_image_is_named_before_any_request(server, dataset, tmp_path):
    copy = shutil.copytree(dataset, tmp_path / "copy")
    image = load_dataset(copy, tracks=["color"])[-1].images[0].source
    image.write_bytes(image.read_bytes()[:-40])
    result = invoke(*colours(copy, tmp_path / "out"))
    assert (result.exit_code, server.requests) == (2, [])
    assert image.name in result.output


def test_a_dry_run_counts_what_is_left_and_spends_nothing(server, dataset, tmp_path):
    out = tmp_path / "out"
    result = invoke(*colours(dataset, out), "--dry-run", "--repeats", 2, "--max-tokens", 100)
    assert f"{2 * CASES + 3} requests" in result.output
    assert "3 of the requests are the warm-up" in result.output
    assert "at most 2,700" in result.output
    assert not server.requests
    assert not out.exists()
    invoke(*colours(dataset, out), "--limit", 5)
    assert "7 requests with 7 images (5 more" in invoke(*colours(dataset, out), "--dry-run").output


def test_settings_come_from_a_file_and_flags_override_them(server, dataset, tmp_path):
    config = tmp_path / "team.yaml"
    text = f"adapter: openai\nModel: m\ndataset: {dataset}\ntrack: color\n\nlimit: 5\nmax-tokens: 7\n"
    config.write_bytes(
        f"{text}temperature: 1\nextra_body:\n  seed: 4\n".replace("\n", "\r\n").encode("utf-8-sig")
    )
    result = invoke(
        "--config",
        config,
        "--out",
        tmp_path / "out",
        "--limit",
        1,
        "--temperature",
        0,
        "--header",
        "X-A: b:c",
    )
    assert result.exit_code == 0
    (request,) = server.requests
    assert [request.body[name] for name in ("max_tokens", "temperature", "seed")] == [7, 0, 4]
    assert request.headers["X-A"] == "b:c"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("temprature: 1", "Did you mean 'temperature'"),
        ("limit: many", "limit"),
        ("limit: yes", "limit"),
        ("api_key: sk-SECRET", "keys come from the environment"),
        ("api_key_env: sk-SECRET", "api_key_env"),
        ("track: color\ntracks: [count]", "twice"),
    ],
)
def test_a_faulty_config_is_named(tmp_path, text, cause):
    (tmp_path / "team.yaml").write_text(text)
    result = invoke("--config", tmp_path / "team.yaml", "--adapter", "blind", "--out", tmp_path / "out")
    assert result.exit_code == 2
    assert "team.yaml" in result.output
    assert cause in result.output
    assert "SECRET" not in result.output
