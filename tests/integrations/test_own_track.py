import json
import os
import shlex
import subprocess
import sys

from spot_diff_bench import generate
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


_OWN_SHIFT = """
from tilt_track import Tilt

class Shift(Tilt):
    name = "shift"
"""
_PROGRAM = """
from itertools import islice
from spot_diff_bench import generate, load_dataset, run, score_reply, stream

generate("own", tracks=["shift"], n=6, seed=1)
own = run("pixel_oracle", "own", "own-run")
assert own.signature.startswith("version:0.1.0|split:custom"), own.signature
assert (own.tracks["shift"].floor, own.tracks["shift"].status["unparsed"]) == (0.5, 6)
assert [len(case.images) for case in islice(stream(seed=1), 8) if case.track == "shift"] == [1]

ours = run("pixel_oracle", split="hard", tracks=["shift"], limit=3, out="hard-run")
assert (ours.dataset.version, ours.tracks["shift"].score) == ("0.2.0", 1)
assert score_reply(case := load_dataset("marked")[0], f"Answer: {case.truth}") == 1
assert run("pixel_oracle", "marked", "marked-run").tracks["shift"].score == 1
"""


def test_an_installed_track_keeps_a_name_that_we_took_later_but_not_our_cases(tmp_path):
    site = tmp_path / "site"
    (site / "own-1.dist-info").mkdir(parents=True)
    (site / "own-1.dist-info" / "METADATA").write_text("Name: own\nVersion: 1\n")
    (site / "own-1.dist-info" / "entry_points.txt").write_text(
        "[spot_diff_bench.tracks]\nshift = own:Shift\n"
    )
    (site / "own.py").write_text(_OWN_SHIFT)
    generate(tmp_path / "marked", tracks=["shift"], n=2, seed=1)
    path = os.pathsep.join(map(str, (site, ROOT / "examples" / "tilt_track")))
    subprocess.run(
        [sys.executable, "-c", _PROGRAM], cwd=tmp_path, env={**os.environ, "PYTHONPATH": path}, check=True
    )
    assert (tmp_path / "hard-run" / "report.html").exists()
