"""tint: in which panel did a marker get lighter or darker?"""

from functools import partial
from random import Random

from spot_diff_bench.tracks.kit.pairs import PairTrack, State, draw_pair
from spot_diff_bench.tracks.kit.panels import SCENE, label_wordings
from spot_diff_bench.tracks.probes.changes import Tints
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.values import Axis, Draft, Draw

# Small, so that the best models' limit lies well above one level, the least that an image can hold.
_WIDTHS = (8, 11)
# Of a shape's darkest channel: the lightest shape must still stand clear of the backdrop.
_DARKEST, _LIGHTEST = 10, 170


class Tint(PairTrack):
    name = "tint"
    summary = "Say in which of twelve panels a marker got lighter or darker."
    marker = "Exactly one marker is lighter or darker in the second image"
    prompt_templates = label_wordings(
        f"Both images show {SCENE}. {marker}, perhaps very slightly. "
        "Nothing else differs. In which panel is it?"
    )
    axis = Axis(
        "tint",
        "levels of 255",
        (96, 48, 24, 12, 6, 4, 2, 1),
        (1, 96),
        "sees a tint of {level}",
        shown_unit=" levels",
        singular_unit=" level",
        step=1,
        title="Faintest change of shade seen",
        lead="sees a tint {times} fainter",
    )
    probe_form = Tints(name, axis)

    def make(self, draw: Draw) -> Draft:
        levels, label = self.level_and_label(draw)
        images, box = draw_pair(draw.rng(), label, partial(_two_shades, round(levels)), _WIDTHS)
        return Draft(images, self.prompt_for(Task()), label, levels, {"box": box})


def _two_shades(levels: int, rng: Random) -> tuple[State, State]:
    """A colour, and the same mixed with white until its darkest channel has gained `levels`."""
    least = rng.randint(_DARKEST, _LIGHTEST - levels)
    red, green, blue = color = rng.sample([least, rng.randint(least, 230), rng.randint(least, 230)], 3)
    r, g, b = (value + levels * (255 - value) // (255 - least) for value in color)
    dark, light = State((red, green, blue)), State((r, g, b))
    return rng.choice(((dark, light), (light, dark)))


TRACK = Tint()
