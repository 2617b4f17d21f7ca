"""Tonight's eye chart against a baseline."""

import importlib
import shutil
from argparse import Namespace

import pytest
from PIL import Image

from spot_diff_bench import eyechart
from tests.scoring.simulated import read_lines, write_lines
from tests.support.facts import ROOT
from tests.support.observer import Observer

OTHER_CHART = "tests/releases/0.2.0/runs/chart"


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return importlib.import_module


@pytest.fixture
def check(cli):
    def check(*runs):
        result = cli("compare", *runs, "--fail-if-worse")
        return result.exit_code, " ".join(result.output.split())

    return check


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
def test_a_server_that_starts_to_shrink_images_is_caught(benchmark, check, tmp_path):
    (tmp_path / "images").mkdir()
    Image.new("RGB", (640, 400), "white").save(tmp_path / "images/page.png")
    with benchmark("nightly_tesseract").ShrinkingServer() as server:
        for seed, (name, server.shrink) in enumerate({"baseline": 1, "usual": 1, "shrunk": 2}.items(), 1):
            options = {"model": "m", "base_url": server.url, "probe": False, "seed": seed}
            eyechart("openai", tmp_path / name, images=tmp_path / "images", tracks=["text_read"], **options)
    code, said = check(tmp_path / "baseline", tmp_path / "usual")
    assert code == 0 and "times worse could have been missed" in said and "tokens" not in said
    code, said = check(tmp_path / "baseline", tmp_path / "shrunk")
    assert code == 1 and "times worse (" in said and "fell from 421 to 165 a call" in said
    code, said = check(tmp_path / "baseline", shutil.copytree(ROOT / OTHER_CHART, tmp_path / "other"))
    assert code == 3 and "The new run did not measure it" in said and "stopped short" not in said


def test_a_chart_that_lacks_evidence_is_no_pass(check, tmp_path):
    def chart(name, least):
        observer = Observer(tmp_path / name, lambda size: size >= least)
        eyechart(observer, tmp_path / name, tracks=["text_read"], calls=12, seed=len(name), probe=False)
        return tmp_path / name

    def altered(name, change):
        folder = shutil.copytree(usual, tmp_path / name)
        write_lines(folder / "responses.jsonl", map(change, read_lines(folder / "responses.jsonl")))
        return folder

    baseline, usual, blind = chart("baseline", 9), chart("usual", 9), chart("unable", 999)
    assert check(baseline, usual)[0] == 0
    short = altered("short", dict)
    (short / "run.json").write_text((usual / "run.json").read_text().replace('"calls": 12', '"calls": 40'))
    for new, words in {
        short: "stopped short on text_read",
        altered("failed", lambda line: line | {"error": "HTTP 500"}): "(some cases got no reply)",
        altered("cut", lambda line: line | {"reply": "Let me", "finish_reason": "length"}): "cut off",
    }.items():
        code, said = check(baseline, new)
        assert code == 3 and words in said
    code, said = check(baseline, blind)
    assert code == 1 and "could not do this task" in said
    assert "The baseline has nothing to lose" in check(blind, usual)[1]


def test_a_slice_of_the_simulation_catches_losses_on_images_that_differ_widely(benchmark):
    nights, options = benchmark("nightly_simulation").nights, Namespace(seed=5, calls=40, images=40, charts=4)
    unchanged, changed = nights("ramp, 3% lapses", "very mixed", (5, 10), options)
    assert [each.status for each in unchanged].count("passed") >= len(unchanged) - 1
    assert [each.status for each in changed].count("worse") >= len(changed) - 1
