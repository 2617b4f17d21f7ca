"""shift: in which panel did a marker move?"""

from functools import partial
from random import Random

from spot_diff_bench.tracks.drawing.colors import RGB, jitter
from spot_diff_bench.tracks.drawing.shapes import turned
from spot_diff_bench.tracks.kit.pairs import PairTrack, State, draw_pair
from spot_diff_bench.tracks.kit.panels import SCENE, label_wordings
from spot_diff_bench.tracks.probes.changes import Shifts
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.simple.forms import RaisedCircle
from spot_diff_bench.tracks.values import Axis, Draft, Draw

_WIDTHS = (19, 25)
# Each is some 200 levels from the backdrop in one channel, so the least move still changes a pixel.
_COLORS: tuple[RGB, ...] = (
    (30, 90, 210),
    (205, 40, 40),
    (20, 135, 80),
    (215, 115, 15),
    (115, 35, 180),
    (15, 130, 150),
    (35, 42, 55),
)


class Shift(PairTrack):
    name = "shift"
    summary = "Say in which of twelve panels a marker moved."
    marker = "Exactly one marker has moved between the images"
    prompt_templates = label_wordings(
        f"Both images show {SCENE}. {marker}, perhaps by much less than a pixel. "
        "Nothing else differs. In which panel is it?"
    )
    axis = Axis(
        "shift",
        "px",
        (32, 8, 2, 0.5, 0.25, 0.125, 0.0625, 0.03125),
        (0.01, 32),
        "sees a shift of {level}",
        title="Smallest shift seen",
        lead="sees a shift {times} smaller",
    )
    simple_form = RaisedCircle(name, axis)
    probe_form = Shifts(name, axis)

    def make(self, draw: Draw) -> Draft:
        distance, label = self.level_and_label(draw)
        images, box = draw_pair(draw.rng(), label, partial(_two_places, distance), _WIDTHS)
        return Draft(images, self.prompt_for(Task()), label, distance, {"box": box})


def _two_places(distance: float, rng: Random) -> tuple[State, State]:
    color = jitter(rng.choice(_COLORS), 10, rng)
    return State(color), State(color, turned((distance, 0), rng.randrange(360)))


TRACK = Shift()
