"""The pages on asking a model."""

import re
import shutil
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from PIL import Image

from spot_diff_bench import Question, load_dataset, run
from tests.diff.screens import dashboard
from tests.support.docs import names_in, page_text
from tests.support.facts import LITE_TRACKS
from tests.support.reader import reply_of
from tests.support.running import lines


def limits(score):
    return [name for name, track in score["tracks"].items() for _ in track["threshold"]]


def sent(server, *fields):
    """The distinct values of these fields among the requests."""
    return {tuple(request.body.get(field) for field in fields) for request in server.requests}


def keys(server):
    return {request.headers["Authorization"] or request.headers["x-api-key"] for request in server.requests}


def assert_answered(score):
    assert score["complete"] and list(score["tracks"]) == list(LITE_TRACKS)
    assert all(track["status"]["answered"] == track["n"] for track in score["tracks"].values())
    assert score["tracks"]["change_spot"]["score"] == 1, "The boxes were misread."


@pytest.mark.docs("README.md", "make run", "--out results/chart")
def test_the_readmes_first_command_measures_every_limit(doc):
    promised = int(re.search(r"(\d+) limits", page_text("README.md"))[1])
    # It passes any warm-up and then only guesses, since the easy levels are the quickest to draw.
    cases = Path("results/chart/cases.jsonl")
    doc.model = lambda request: reply_of(
        "blind" if cases.exists() and cases.stat().st_size else "pixel_oracle", request.question
    )
    printed = doc.run()
    assert len(limits(doc.score("results/chart"))) == promised
    for name in ("eyechart.svg", "report.html"):
        assert name in printed["eyechart"] and Path("results/chart", name).is_file()


@pytest.mark.docs("README.md", "--out results/lite")
def test_the_readmes_run_asks_each_track_of_lite(doc):
    doc.run()
    assert_answered(doc.score("results/lite"))


@pytest.mark.docs(
    "CONTRIBUTING.md", "venv .venv", "--limit 8", "4.5 --out", "--slug", "git push", "make test"
)
def test_a_contributor_goes_from_a_trial_to_an_entry(doc):
    install, trial, whole, *rest = doc.blocks
    doc.cuts["run"] = "--track color"
    doc.run(install, trial)
    first = lines(Path("results/grok/responses.jsonl"))
    assert doc.score("results/grok")["tracks"]["color"]["n"] == 8
    doc.run(whole, *rest)
    replies = lines(Path("results/grok/responses.jsonl"))
    assert (replies[: len(first)], len(replies) - len(first)) == (first, 33 - 8)
    assert keys(doc.server("openrouter.ai")) == {"Bearer the-OPENAI_API_KEY"}
    assert not re.search(r"the-OPENAI|127\.0\.0\.1", Path("leaderboard/runs/grok-4.5/run.json").read_text())
    assert "grok-4.5" in Path("leaderboard/LEADERBOARD.md").read_text("utf-8")


@pytest.mark.docs("docs/running.md", "gpt-5.4 --out results/gpt")
def test_a_run_stores_its_replies_and_resumes(doc):
    doc.run()
    assert_answered(doc.score("results/gpt"))
    for name in ("run.json", "cases.jsonl", "responses.jsonl", "score.json", "report.html"):
        assert name in names_in("docs/reference.md", "file") and Path("results/gpt", name).is_file()
    asked = len(doc.server().requests)
    doc.run(*doc.blocks)
    assert len(doc.server().requests) == asked


@pytest.mark.docs("docs/running.md", "--config qwen.yaml")
def test_a_config_file_gives_the_settings(doc):
    (config,) = doc.blocks
    doc.save("qwen.yaml")
    doc.setenv("OPENROUTER_API_KEY", "mine")
    doc.setenv("TEAM_NAME", "Vision")
    doc.run(replace(config, text=config.text.splitlines()[0].removeprefix("# ")))
    server, score = doc.server("openrouter.ai"), doc.score("results/qwen")
    assert (list(score["tracks"]), score["variant"]["coords"]) == (["change_spot", "count"], "pixel")
    assert keys(server) == {"Bearer mine"}
    for request in server.requests:
        assert request.headers["X-Title"] == "Vision"


@pytest.mark.docs("docs/running.md", "--protocol open")
def test_the_judge_has_its_own_host_and_key(doc):
    doc.setenv("OPENAI_API_KEY", "the-models")
    oracle = doc.model
    doc.model = lambda request: "A heading is bolder." if request.images else oracle(request)
    doc.cuts["run"] += " --no-probe"
    doc.run()
    judge = doc.server("openrouter.ai")
    assert (keys(judge), keys(doc.server())) == ({"Bearer the-JUDGE_API_KEY"}, {"Bearer the-models"})
    assert sent(judge, "model") == {("openai/gpt-oss-120b",)}
    assert "A heading is bolder." in judge.requests[0].prompt
    assert doc.score("results/open")["tracks"]["diffspot"]["score"] == 1


@pytest.mark.docs("docs/running.md", "--max-cost 5 --batch")
def test_a_dry_run_prices_a_batch_that_keeps_to_its_cap(doc):
    printed = doc.run()
    assert re.search(r"\$[\d.]+ to \$[\d.]+", printed["--dry-run"])
    score = doc.score("results/gpt")
    assert_answered(score)
    assert 0 < score["usage"]["cost"] < 5
    assert len(doc.server().submitted) >= len(LITE_TRACKS) - 1, "One case may be asked directly."


@pytest.mark.docs("docs/models.md", "--out results/gpt")
def test_openai(doc):
    doc.run()
    assert_answered(doc.score("results/gpt"))
    assert keys(doc.server()) == {"Bearer the-OPENAI_API_KEY"}
    assert sent(doc.server(), "temperature", "reasoning_effort", "max_tokens") == {(None, None, None)}


@pytest.mark.docs("docs/models.md", "--out results/grok")
def test_openrouter_and_gemini_each_get_their_own_key(doc):
    doc.run()
    assert_answered(doc.score("results/grok"))
    assert {request.path for request in doc.server("openrouter.ai").requests} == {"/api/v1/chat/completions"}
    assert keys(doc.server("openrouter.ai")) == {"Bearer the-OPENROUTER_API_KEY"}
    assert_answered(doc.score("results/gemini"))
    assert keys(doc.server("generativelanguage.googleapis.com")) == {"Bearer the-GEMINI_API_KEY"}


@pytest.mark.docs("docs/models.md", "--out results/claude")
def test_anthropic(doc):
    doc.run()
    assert_answered(doc.score("results/claude"))
    server = doc.server("api.anthropic.com")
    assert all(key.endswith("the-ANTHROPIC_API_KEY") for key in keys(server))
    assert (16_000,) in sent(server, "max_tokens")


@pytest.mark.docs("docs/models.md", "vllm serve")
def test_a_server_of_ones_own_needs_no_key(doc):
    doc.run()
    assert_answered(doc.score("results/qwen"))
    assert sent(doc.server("localhost:8000"), "temperature") == {(0,)}
    assert not doc.server().requests


@pytest.mark.docs("docs/models.md", "--adapter local")
def test_the_flags_of_a_local_model_exist(doc):
    assert doc.run() == {}, "make test-models asks the model."


@pytest.mark.docs("docs/models.md", "# my_adapter.py", "my_adapter:answer")
def test_a_function_in_the_current_folder_is_an_adapter(doc, monkeypatch):
    seen = []

    def generate(images, prompt):
        seen.append(images)
        return doc.model(SimpleNamespace(images=images, question=Question(prompt, images)))

    monkeypatch.setattr("builtins.my_model", SimpleNamespace(generate=generate), raising=False)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each != str(Path.cwd())])
    doc.save("my_adapter.py", doc.blocks[0])
    doc.run()
    assert_answered(score := doc.score("results/trial"))
    assert score["model"] == "my-model"
    assert {tuple(image.png() for image in case.images) for case in load_dataset(limit=1)} <= set(seen)


@pytest.mark.docs("docs/models.md", "Reply(text")
def test_a_reply_tells_its_ending_and_its_tokens(doc):
    *imports, last = doc.text().splitlines()
    reply = doc.python(replace(doc.blocks[0], text="\n".join([*imports, f"reply = {last}"])), text="I see")
    score = run(lambda question: reply["reply"], out="r", tracks=["count"], limit=1, probe=False)
    assert (score.tracks["count"].status["truncated"], score.usage.output_tokens) == (1, 1024)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
@pytest.mark.docs("docs/models.md", "tesseract_adapter")
def test_tesseract_reads_text(doc):
    doc.link("examples")
    doc.cuts["run"] = "--limit 7"
    doc.run()
    assert doc.score("results/tesseract")["tracks"]["text_read"]["score"] > 0


@pytest.mark.docs("docs/comparing.md", "max_cost: 50", "sweep five.yaml", "tables results")
def test_a_sweep_is_priced_ranked_compared_and_tabled(doc):
    config, sweeps, tables = doc.blocks
    doc.save("five.yaml", config)
    doc.setenv("GEMINI_API_KEY", "gemini")
    printed = doc.run(sweeps)
    runs = [folder.name for folder in Path("results/five/runs").iterdir() if folder.is_dir()]
    assert len(runs) == 5 and len(re.findall(r"\$[\d.]+ to \$", printed["--dry-run"])) > 5, "Each, and all."
    assert all(doc.score(f"results/five/runs/{name}")["complete"] for name in runs)
    assert Path("results/five/ranking.html").is_file()
    assert {("gpt-5.4", "low"), ("gpt-5.4", "high")} < sent(doc.server(), "model", "reasoning_effort")
    assert keys(doc.server("generativelanguage.googleapis.com")) == {"Bearer gemini"}

    doc.run(tables)
    for name in ("cases.csv", "tracks.csv", "limits.csv"):
        assert name in page_text("docs/comparing.md") and Path("tables", name).is_file()


@pytest.mark.docs("docs/eyechart.md", "--track text_read", "--dry-run", "--adapter local", "chart.svg")
def test_a_first_chart_is_extended_and_compared(doc):
    first, rest, local, compared = doc.blocks
    doc.run(first, local)
    assert limits(doc.score("results/chart")) == ["text_read"]
    replies = lines(Path("results/chart/responses.jsonl"))
    doc.cuts["eyechart"] += " --track shift"
    assert re.search(r"\$[\d.]+ to \$[\d.]+", doc.run(rest)["--dry-run"])
    score = doc.score("results/chart")
    assert (limits(score), score["tracks"]["shift"]["score"]) == (["text_read", "shift"], None)
    assert lines(Path("results/chart/responses.jsonl"))[: len(replies)] == replies
    assert Image.open("results/chart/eyechart.png").width > 600
    shutil.copytree("results/chart", "results/smol")
    doc.cuts["compare"] = "--track text_read"
    assert "SmolVLM-500M" in doc.run(compared)["compare"]
    assert "smol" in Path("chart.svg").read_text("utf-8")


@pytest.mark.docs("docs/own-images.md", "--out results/ours")
def test_a_folder_is_charted_with_six_probes_a_call(doc):
    Path("invoices").mkdir()
    dashboard().save("invoices/home.png")
    doc.cuts["eyechart"] = "--track point"
    doc.run()
    (limit,) = doc.score("results/ours")["tracks"]["point"]["threshold"]
    assert (limit["n"], limit["crossing"], limit["images"]["count"]) == (72, "better_than", 1)


@pytest.mark.docs("README.md", "--images my-screenshots")
def test_the_readmes_chart_on_a_folder_takes_twelve_calls_a_limit(doc):
    Path("my-screenshots").mkdir()
    dashboard().save("my-screenshots/home.png")
    doc.cuts["eyechart"] = "--track text_read --no-probe"
    doc.model = lambda request: "Answer: none"
    assert "On my-screenshots" in doc.run()["eyechart"] and len(doc.server().requests) <= 12


@pytest.mark.docs("docs/eyechart.md", "--adapter human")
def test_a_person_answers_on_a_local_page(doc, monkeypatch):
    def answer_each(address):
        assert address.startswith("http://127.0.0.1:")
        with httpx2.Client(base_url=address, headers={"Origin": address.rsplit("/", 2)[0]}) as client:
            while "number" in (question := client.get("question", timeout=60).json()):
                client.post("answer", json={"number": question["number"], "text": "A"})

    def visit(address):
        with suppress(httpx2.TransportError):  # The page's server stops with the chart.
            answer_each(address)

    monkeypatch.setattr("webbrowser.open", visit)
    doc.run()
    assert limits(doc.score("results/me")) == ["shift", "odd_color"]
    assert {line["reply"] for line in lines(Path("results/me/responses.jsonl"))} == {"Answer: A"}


@pytest.mark.docs("docs/diff.md", "--rule")
def test_a_review_describes_without_the_rule_and_decides_without_the_image(doc):
    dashboard().save("before.png")
    dashboard(value="186").save("after.png")
    doc.model = lambda request: "196 became 186." if request.images else "Answer: acceptable"
    doc.run()
    seen = [(bool(each.images), "Figures may change" in each.prompt) for each in doc.server().requests]
    assert seen == [(True, False), (False, True)]
    doc.model = lambda request: "196 became 186." if request.images else "Answer: unacceptable"
    doc.run(*doc.blocks, exit_code=1)


@pytest.mark.docs("docs/diff.md", "--tools diff")
def test_a_gated_run_sends_close_ups(doc):
    doc.run()
    assert_answered(score := doc.score("results/gpt-5-gated"))
    assert score["tools"] == ["diff"]
    assert 2 < max(len(request.images) for request in doc.server().requests) <= 6


@pytest.mark.docs("docs/diff.md", "dashboard_experiment.py")
def test_the_dashboard_trial_takes_the_calls_that_it_says(doc):
    doc.link("scripts")
    doc.model = lambda request: "Answer: A"
    doc.run()
    least, most = map(int, re.search(r"(\d+) to (\d+) calls", page_text("docs/diff.md")).groups())
    assert least <= len(doc.server().requests) <= most
    assert len(list(Path("results/dashboard").glob("*.png"))) == 3
