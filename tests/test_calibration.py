"""A frontier model's stored replies give the figures that the pages state."""

import json
import re

import pytest

from spot_diff_bench import import_replies, score
from tests.support.facts import ROOT

FOLDER = ROOT / "results" / "calibration"


def test_hard_finds_its_limits_as_the_page_says(tmp_path):
    found = import_replies(FOLDER / "hard.jsonl", "frontier", tmp_path, split="hard")
    page = (FOLDER / "README.md").read_text("utf-8")
    assert found.signature.startswith("version:0.2.0|split:hard|")
    assert found.vpi["balanced"] == pytest.approx(0.616, abs=0.0005)
    for name, track in found.tracks.items():
        assert f"| {name} | {track.score:.3f} |" in page
        if name != "screen":
            assert track.score <= 0.85
            assert all(
                limit.crossing == "within" and limit.text.split(";")[0] in page
                for limit in track.threshold or []
            )


@pytest.mark.parametrize("name", ["chart", "packs"])
def test_the_charts_limits_are_those_of_the_page_and_the_readme(name):
    page, readme = ((folder / "README.md").read_text("utf-8") for folder in (FOLDER, ROOT))
    tracks = json.loads((FOLDER / "runs" / name / "score.json").read_bytes())["tracks"]
    for track, found in tracks.items():
        for limit in (each for each in found["threshold"] if each["value"]):
            figure = re.search(r"[\d.,]*\d[^(]*\(.*?\)", limit["text"])[0]
            assert re.search(rf"\| {track} \|.*{re.escape(figure)}", page)
            assert track not in ("text_read", "shift", "tint") or f"| {figure.split()[0]} |" in readme


def test_a_stored_chart_opens_with_the_limit_that_it_states():
    stated = json.loads((FOLDER / "runs/chart/score.json").read_bytes())["tracks"]["text_read"]["threshold"]
    found = score(FOLDER / "runs/chart", tracks=["text_read"]).tracks["text_read"].threshold
    assert [limit.text for limit in found] == [limit["text"] for limit in stated]


def test_lite_is_called_too_easy_with_what_to_run_next(cli, tmp_path):
    printed = cli("import-replies", FOLDER / "lite.jsonl", "--model", "frontier", "--out", tmp_path).stdout
    assert round(json.loads((tmp_path / "score.json").read_bytes())["vpi"]["balanced"], 3) == 0.994
    for text in (" ".join(printed.split()), (tmp_path / "report.html").read_text("utf-8")):
        assert "Every track is too easy for this model" in text
        assert "--split hard" in text
