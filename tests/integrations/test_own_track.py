import json
import os
import shlex
import subprocess
import sys

from tests.support.docs import ROOT, code_blocks


def test_the_documented_track_installs_and_works_with_the_documented_commands(tmp_path):
    example = ROOT / "examples" / "tilt_track"
    assert code_blocks("docs/extending.md", "toml")[0] in (example / "pyproject.toml").read_text()
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
        example,
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    for line in code_blocks("docs/extending.md", "sh")[-1].splitlines():
        subprocess.run([sys.executable, "-m", *shlex.split(line)], cwd=tmp_path, env=environment, check=True)
    score = json.loads((tmp_path / "tilt-run" / "score.json").read_text("utf-8"))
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
