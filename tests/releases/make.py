"""`python -m tests.releases.make` writes this release's folder, with a small file of each new kind."""

import json
import os
import shutil
from pathlib import Path

from click.testing import CliRunner
from PIL import Image, ImageDraw

import spot_diff_bench as bench
from spot_diff_bench.api import leaderboard
from spot_diff_bench.cli import main
from spot_diff_bench.tracks import BUILT_IN, get_track
from tests.diff.screens import chromium
from tests.releases.models import reads_totals, weak
from tests.support.fault_server import FaultServer, completion
from tests.support.invoices import save_invoices

SEED = 2028
SHEET = """\
image;question;answer;group
a.jpg;When is it due?;2027-01-02;dates
b.jpg;What is the total?;4 705,23 €;sums
"""
FORM = """<!doctype html><style>body {{ font: 14px sans-serif }} p::after {{ content: "{}" }}</style>
<p>Total 64.50</p><button style="padding: {}px">Pay now</button>"""


def datasets():
    for name, colour in (("a", "red"), ("b", "navy")):
        Image.new("RGB", (32, 24), colour).save(f"scratch/{name}.jpg")
    Path("scratch/sheet.csv").write_text(SHEET, "utf-8")
    bench.import_cases("scratch/sheet.csv", "datasets/jpeg")
    bench.export("exports/hf", "hf", dataset="datasets/jpeg")
    bench.import_cases(save_invoices(Path("invoices"), 12), "datasets/invoices")
    digests = {}
    for track in (track for track in map(get_track, BUILT_IN) if track.simple_series):
        name = f"{track.name}:{track.simple_series}"
        bench.generate(f"scratch/{track.name}", tracks=[name], n=2, seed=SEED)
        digests[name] = [case.digest()[:16] for case in bench.load_dataset(f"scratch/{track.name}")]
    Path("digests.json").write_text(json.dumps({"seed": SEED, "cases": digests}, indent=1) + "\n")


def charts():
    bench.eyechart(weak, "runs/chart", tracks="text_read,color,odd_tilt", calls=12, success=0.9, seed=SEED)
    leaderboard.add("runs/chart", "weak-chart", root="leaderboard")
    Path("shots").mkdir()
    for number in range(3):
        shot = Image.new("RGB", (480, 360), (250, 240 + 5 * number, 235))
        ImageDraw.Draw(shot).rectangle((0, 0, 480, 20 + 10 * number), "navy")
        shot.save(f"shots/{number}.png")
    bench.eyechart("pixel_oracle", "runs/own-images", images="shots", tracks="text_read", seed=SEED)
    bench.eyechart("pixel_oracle", "scratch/pack", images="pack:documents", tracks="text_read", seed=SEED)
    leaderboard.add("scratch/pack", "oracle-pack", root="leaderboard")


def searches():
    bench.shrink(reads_totals, "datasets/invoices", "shrink/labelled", max_loss=0.25, price="1,1")
    unlabelled = {"images": "invoices", "question": "What is the total?", "max_loss": 0.25}
    bench.shrink(reads_totals, out="shrink/unlabelled", **unlabelled)


def runs(server):
    hosted = {"model": "m", "base_url": server.url, "price": "1,1"}
    server.script = lambda request: (
        "Answer: 2 January 2027" if "due" in request.prompt else "Answer: 4.705,23"
    )
    bench.run("openai", "datasets/jpeg", "runs/jpeg", max_side=16, jpeg_quality=50, wording="plain", **hosted)
    server.script = lambda request: completion(reads_totals(request.question).text)
    bench.run("openai", "datasets/invoices", "runs/baseline", **hosted)
    server.script = lambda request: completion("Answer: 1000")
    bench.run("openai", "datasets/invoices", "runs/nightly", **hosted)
    check = ["compare", "runs/baseline", "runs/nightly", "--fail-if-worse", "--json"]
    Path("check.json").write_text(CliRunner().invoke(main, check).stdout)


def captures():
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 200, "height": 110})
        for name, values in {"before": (" net", 6), "after": (" gross", 14)}.items():
            page.set_content(FORM.format(*values))
            bench.capture_page(page, f"captures/{name}.png")


def tidy():
    """Leave out what is made again from the rest, and this machine's paths."""
    shutil.rmtree("scratch")
    for file in Path().rglob("images.json"):
        file.write_text(file.read_text().replace(Path.cwd().as_posix(), "/moved-since"))
    for pattern in ("*.html", "*.svg", "*.pdf", "eyechart.png", "shrink.png", ".lock"):
        for file in Path().rglob(pattern):
            file.unlink()


if __name__ == "__main__":
    folder = Path(__file__).parent / bench.__version__
    (folder / "scratch").mkdir(parents=True)
    os.chdir(folder)
    datasets()
    charts()
    searches()
    captures()
    with FaultServer() as server:
        runs(server)
    tidy()
