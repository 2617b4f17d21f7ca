import os
import subprocess
import sys

import pytest

from tests.support.facts import ROOT

EXAMPLE = ROOT / "examples" / "tilt_track"


@pytest.mark.docs("docs/extending.md", "project.entry-points", "--out tilt-cases")
def test_the_documented_track_installs_and_works_with_the_documented_commands(doc, tmp_path):
    assert doc.text(doc.blocks[0]) in (EXAMPLE / "pyproject.toml").read_text()
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", "pip", *install, EXAMPLE], check=True)
    doc.setenv("PYTHONPATH", str(tmp_path / "site"))
    del doc.cuts["generate"], doc.cuts["run"]
    doc.run(new_process=True)
    score = doc.score("tilt-run")
    tilt = score["tracks"]["tilt"]
    assert (tilt["score"], tilt["floor"], tilt["status"]["answered"]) == (0.5, 0.5, 48)
    assert tilt["threshold"][0]["crossing"] != "within"
    assert score["vpi"]["balanced"] is None


def test_an_installed_track_with_a_built_in_name_is_refused(tmp_path):
    site = tmp_path / "site"
    (site / "own-1.dist-info").mkdir(parents=True)
    (site / "own-1.dist-info" / "METADATA").write_text("Name: own\nVersion: 1\n")
    (site / "own-1.dist-info" / "entry_points.txt").write_text(
        "[spot_diff_bench.tracks]\nshift = own:Shift\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "spot_diff_bench", "generate", "--track", "shift", "--out", "cases"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "'shift' (own:Shift) has the name of a built-in track. Rename it" in " ".join(done.stderr.split())
    assert not (tmp_path / "cases").exists()
