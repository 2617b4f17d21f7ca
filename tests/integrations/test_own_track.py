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
