"""A `Track` that is passed as an object, with no package."""

import json
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from PIL import Image

from spot_diff_bench import InputError, export, eyechart, generate, load_dataset, run, score, stream
from spot_diff_bench.core.parallel import GIVEN_TRACKS
from spot_diff_bench.tracks import Axis, Draft, Track, get_track

NOTEBOOK = """
import io
from functools import cache
from PIL import Image
from spot_diff_bench import *
from spot_diff_bench.tracks import Axis, Draft, Track

GROUND = 100

def shade(level, lighter):
    return Image.new("L", (32, 32), GROUND + round(level) * (1 if lighter else -1)).convert("RGB")

class Shade(Track):
    name, summary, marker, kind = "shade", "Light or dark?", "Is it light (A) or dark (B)?", "choice"
    axis = Axis("quality", "", (64, 16, 4, 1), (1, 100), "sees a quality of {level}", step=1)

    def make(self, draw):
        level, truth = self.axis.level_for(draw), draw.rng().choice("AB")
        return Draft([shade(level, truth == "A")], self.marker, truth, level)

    def chance(self, case):
        return 0.5

def model(question):
    gap = Image.open(io.BytesIO(question.images[0])).getpixel((0, 0))[0] - GROUND
    return f"Answer: {'A' if gap > 0 or gap > -14 else 'B'}"
"""


def in_a_new_process(folder, cell):
    return subprocess.run([sys.executable, "-c", NOTEBOOK + cell], cwd=folder, capture_output=True, text=True)


def test_a_notebooks_track_is_charted_made_run_and_resumed(tmp_path, cli):
    first = in_a_new_process(
        tmp_path,
        """
eyechart(model, "chart", tracks=[Shade()], calls=24, seed=1)
generate("cases", tracks=Shade(), n=20, seed=1, workers=2)
assert audit("cases") and run(model, "cases", "run", tracks="shade").complete
""",
    )
    assert first.returncode == 0, first.stderr
    replies = (tmp_path / "chart" / "responses.jsonl").read_text()
    for command in (["score", "chart"], ["report", "run"]):
        refused = cli(command[0], tmp_path / command[1])
        assert refused.exit_code == 2 and "There is no track 'shade'" in refused.stderr
        assert ".register()" in refused.stderr
    later = in_a_new_process(
        tmp_path,
        """
assert score("run", tracks=[Shade()]).tracks["shade"].n == 20
eyechart(model, "chart", tracks=[Shade()], calls=40)
""",
    )
    assert later.returncode == 0, later.stderr
    assert (tmp_path / "chart" / "responses.jsonl").read_text().startswith(replies)
    found = json.loads((tmp_path / "chart" / "score.json").read_bytes())["tracks"]["shade"]
    (limit,) = found["threshold"]
    assert found["n"] > 24 and 7 < limit["value"] < 28
    assert limit["text"].startswith(f"sees a quality of {limit['value']:.0f} (")
    assert " px" not in limit["text"] + (tmp_path / "chart" / "eyechart.svg").read_text()


def test_what_a_worker_cannot_rebuild_is_named_and_stops_no_other_track(tmp_path):
    done = in_a_new_process(
        tmp_path,
        """
shade = cache(shade)
try:
    generate("cases", tracks=[Shade()], n=20, seed=1, workers=2)
except InputError as error:
    print(error)
generate("others", tracks=["color"], n=20, seed=1, workers=2)
""",
    )
    assert done.returncode == 0, done.stderr
    assert "'shade' cannot be sent to them: Can't get attribute 'shade'" in done.stdout


class Plain(Track):
    name, summary, marker = "plain", "Name the colour.", "Which colour is this sheet?"
    axis = Axis("side", "px", (32, 16, 8), (8, 32), "sees {level}")

    def __init__(self, colour="red"):
        self.colour = colour

    def make(self, draw):
        level = round(self.axis.level_for(draw))
        return Draft([Image.new("RGB", (level, level), self.colour)], self.marker, self.colour, level)


@pytest.fixture(autouse=True)
def _forget_tracks():
    yield
    GIVEN_TRACKS.clear()


def test_a_track_that_is_defined_anew_replaces_the_old_one(tmp_path):
    for colour in ("red", "blue"):
        track, out = Plain(colour), tmp_path / colour
        assert next(stream(seed=1, levels={track: [8]})).truth == colour
        chart = eyechart(lambda _, said=colour: f"Answer: {said}", out, tracks=track, calls=12)
        assert chart.tracks["plain"].threshold[0].crossing == "better_than"


def test_a_track_that_was_passed_once_joins_no_default(tmp_path):
    assert export(tmp_path / "prompts", "prompts", tracks=[get_track("count")], limit=1).cases == 1
    Plain().register()
    cases = stream(seed=1, levels=())
    assert "plain" not in {next(cases).track for _ in range(8)}
    generate(tmp_path / "cases", tracks=["Plain"], n=2, seed=1)
    run(lambda _: "Answer: red", load_dataset(tmp_path / "cases"), tmp_path / "run")
    assert score(tmp_path / "run").tracks["plain"].score == 1


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"name": "Count"}, "name of a built-in track"),
        ({"name": "../up"}, "needs a `name`"),
        ({"name": "a,b"}, "needs a `name`"),
        ({"marker": ""}, "needs a `marker`"),
        ({"lock": threading.Lock()}, "cannot be sent to them"),
    ],
)
def test_a_track_that_cannot_work_is_refused_before_anything_is_written(tmp_path, fields, said):
    track = Plain()
    vars(track).update(fields)
    with pytest.raises(InputError, match=said):
        eyechart("blind", tmp_path / "out", tracks=[track])
    assert not (tmp_path / "out").exists()


def test_a_class_in_place_of_a_track_gets_its_remedy(tmp_path):
    with pytest.raises(InputError, match=r"as in Plain\(\)"):
        generate(tmp_path, tracks=[Plain], n=1)


@pytest.mark.parametrize(("unit", "shown"), [("", "14"), ("px", "14 px"), ("dB", "14 dB"), ("%", "14%")])
def test_an_axis_shows_its_own_unit(unit, shown):
    axis = Axis("quality", unit, (20, 10), (1, 99), "sees {level}")
    assert (axis.in_words(14), replace(axis, shown_unit="°").in_words(14)) == (shown, "14°")
