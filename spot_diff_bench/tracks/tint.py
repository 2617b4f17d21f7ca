"""tint: in which panel did a marker get lighter or darker?"""

from functools import partial
from random import Random

from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.kit.labels import LAST_LINES
from spot_diff_bench.tracks.kit.markers import MarkerTrack, State, draw_pair
from spot_diff_bench.tracks.kit.panels import SCENE
from spot_diff_bench.tracks.values import Axis, Draft

# The lightest marker must still stand clear of the backdrop.
_DARKEST, _LIGHTEST = 10, 205


class Tint(MarkerTrack):
    name = "tint"
    summary = "Say in which of twelve panels a marker got lighter or darker."
    marker = "Exactly one marker is lighter or darker in the second image"
    axis = Axis(
        "tint",
        "levels of 255",
        (96, 48, 24, 12, 6, 4, 2, 1),
        (1, 96),
        "sees a tint of {level}",
        shown_unit=" levels",
        step=1,
    )

    def make(self, draw: Draw) -> Draft:
        levels, label = self.level_and_label(draw)
        images, box = draw_pair(draw.rng(), label, partial(_two_shades, round(levels)))
        prompt = (
            f"Both images show {SCENE}. {self.marker}, perhaps very slightly. "
            f"Nothing else differs. In which panel is it?\n{LAST_LINES}"
        )
        return Draft(images, prompt, label, levels, {"box": box})


def _two_shades(levels: int, rng: Random) -> tuple[State, State]:
    red, green, blue = (rng.randint(_DARKEST, _LIGHTEST - levels) for _ in range(3))
    dark, light = State((red, green, blue)), State((red + levels, green + levels, blue + levels))
    return rng.choice(((dark, light), (light, dark)))


TRACK = Tint()
