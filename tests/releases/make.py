"""`python -m tests.releases.make` writes this release's folder, with a small file of each kind."""

import contextlib
import gzip
import json
import os
import shutil
from pathlib import Path

from PIL import Image

import spot_diff_bench as bench
from spot_diff_bench.api import leaderboard
from spot_diff_bench.tracks import LATER_TRACKS
from tests.support.batch_server import BatchServer
from tests.support.facts import ROOT
from tests.support.fault_server import error
from tests.support.running import pages

SEED = 2027
SHEET = """\
image,question,answer,options,kind,group,level
a.jpg,Which colour?,red,red|blue,,one,1
a.jpg,Is it red?,Yes.,,,one,2
b.jpg,How wide is it?,32,,,two,1
b.jpg,Name its colour.,navy,,,two,2
a.jpg,Box it.,"[0, 0, 32, 24]",,,one,3
b.jpg,Click it.,"[16, 12]",,point,two,3
"""
VERDICT = '{"mutations": [{"verdict": "correct"}], "hallucinations": []}'


def datasets():
    bench.generate("datasets/fresh", tracks=["shift", "odd_color", "point"], n=1, seed=SEED)
    for name, colour in (("a", "red"), ("b", "navy")):
        Image.new("RGB", (32, 24), colour).save(f"{name}.jpg")
    Path("sheet.csv").write_text(SHEET)
    bench.import_cases("sheet.csv", "datasets/own")
    digests = {}
    for name in LATER_TRACKS:
        bench.generate(f"scratch/{name}", tracks=[name], n=2, seed=SEED)
        digests[name] = [case.digest()[:16] for case in bench.load_dataset(f"scratch/{name}")]
    Path("digests.json").write_text(json.dumps({"seed": SEED, "cases": digests}, indent=1) + "\n")


def runs(server):
    fresh, own = "datasets/fresh", "datasets/own"
    hosted = {"model": "m", "base_url": server.url, "price": "0,1000", "probe": False}
    bench.import_replies(ROOT / "results/calibration/hard.jsonl", "frontier", "runs/hard", split="hard")
    bench.eyechart("pixel_oracle", "runs/chart", tracks=["text_read"], calls=12, seed=SEED)
    bench.run("openai", own, "runs/own", circular=True, **hosted)
    bench.run("openai_responses", fresh, "runs/joined", side_by_side=True, **hosted)
    bench.run("openai", fresh, "runs/gated", tools="diff", **hosted)
    bench.run("openai", own, "runs/capped", max_cost=0.025, **hosted)
    bench.run("anthropic", own, "runs/batched", batch=True, **hosted)
    server.script = lambda request: VERDICT if request.body["model"] == "j" else "It got bolder."
    bench.run("openai", pages(1), "runs/judged", protocol="open", judge_model="j", **hosted)
    server.script = lambda request: error(400) if "How wide" in request.prompt else "Answer: A"
    bench.run("openai", own, "runs/errors", **hosted)
    shutil.copytree("runs/errors", "runs/given-up")
    bench.give_up("runs/given-up")
    server.script = lambda request: "Answer: A"
    with contextlib.suppress(bench.BatchPending):
        bench.run("openai", own, "pending", batch=True, wait=False, **hosted)
    Path("batch-at-the-provider.json").write_text(json.dumps(vars(server.batches[-1])) + "\n")
    Path("sweep.yaml").write_text(f"dataset: {own}\nmax_cost: 1\nmodels:\n  - adapter: blind\n")
    bench.sweep("sweep.yaml", "sweep")


def exports():
    bench.export("exports/hf", "hf", dataset="datasets/own")
    bench.export("exports/prompts", "prompts", dataset="datasets/own")
    for kind in ("trl", "sft", "verl", "lmms-eval"):
        bench.export(f"exports/{kind}", kind, dataset="datasets/own", coords="norm1000")
    bench.run("blind", out="scratch/blind", split="hard", tracks=["text_read"])
    leaderboard.add("scratch/blind", "blind-hard", root="leaderboard")
    leaderboard.add("runs/chart", "oracle-chart", root="leaderboard")


def tidy():
    """Leave out what is made again from the rest, and pack what is large."""
    shutil.rmtree("scratch")
    for pattern in ("*.html", "eyechart.*", ".lock", "*.jpg", "sheet.csv"):
        for file in Path().rglob(pattern):
            file.unlink()
    for file in Path("runs/hard").glob("*.jsonl"):
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        file.unlink()


if __name__ == "__main__":
    folder = Path(__file__).parent / bench.__version__
    folder.mkdir()
    os.chdir(folder)
    datasets()
    with BatchServer() as server:
        server.script = lambda request: "Answer: A"
        runs(server)
    exports()
    tidy()
