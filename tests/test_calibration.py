"""A frontier model's stored replies: `hard` has range for it, and `lite` says that it has none."""

import json

import pytest

from spot_diff_bench import import_replies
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


def test_lite_is_called_too_easy_with_what_to_run_next(cli, tmp_path):
    printed = cli("import-replies", FOLDER / "lite.jsonl", "--model", "frontier", "--out", tmp_path).stdout
    assert round(json.loads((tmp_path / "score.json").read_bytes())["vpi"]["balanced"], 3) == 0.994
    for text in (" ".join(printed.split()), (tmp_path / "report.html").read_text("utf-8")):
        assert "Every track is too easy for this model" in text
        assert "--split hard" in text
