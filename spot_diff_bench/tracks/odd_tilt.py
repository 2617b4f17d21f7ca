"""odd_tilt: which panel's line is not parallel to the rest?"""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import bar, fill_polygon
from spot_diff_bench.tracks.kit.panels import (
    BODIES,
    SCENE,
    LabelTrack,
    draw_axes,
    draw_dashboard,
    inset,
    label_wordings,
    odd_and_other,
    panel_cues,
)
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.values import Axis, Draft, Draw

AXES_WIDTH = 5
"""The axes lie within this many pixels of a panel's edge, and the line never does."""
_COLORS: tuple[RGB, ...] = ((30, 80, 200), (190, 35, 40), (15, 115, 70), (35, 42, 55))
# Never near level or upright, where the pixel grid would serve as a ruler.
_FLATTEST, _STEEPEST = 15, 75
# The lengths differ, so that a line's box does not give its angle.
_LENGTHS = (80, 120)
_THICKNESS = 2.5


class OddTilt(LabelTrack):
    name = "odd_tilt"
    summary = "Say which of twelve lines is not parallel to the others."
    marker = "Eleven of the lines are exactly parallel"
    prompt_templates = label_wordings(
        f"The image shows {SCENE} and one straight, slanted line. {marker}, and one is turned, "
        "perhaps very slightly. In which panel is it?"
    )
    axis = Axis(
        "tilt",
        "degrees",
        (30, 8, 2, 1, 0.5, 0.2, 0.08, 0.02),
        (0.01, 30),
        "sees a tilt of {level}",
        shown_unit="°",
        title="Smallest tilt seen",
        lead="sees a tilt {times} smaller",
    )
    # The greys along a drawn line's edge depend on its slope, so their number is a crude measure of it.
    cue_floors = {"most blended pixels": 0.2, "least blended pixels": 0.2}

    def make(self, draw: Draw) -> Draft:
        degrees, label = self.level_and_label(draw)
        rng = draw.rng()
        flatter, rising = rng.uniform(_FLATTEST, _STEEPEST - degrees), rng.choice((1, -1))
        usual, odd = (rising * angle for angle in rng.sample((flatter, flatter + degrees), 2))
        image, color, boxes = draw_dashboard(rng), rng.choice(_COLORS), {}
        for panel, body in BODIES.items():
            draw_axes(image, body)
            left, top, right, bottom = inset(body, AXES_WIDTH + 2 + _LENGTHS[1] // 2)
            centre = rng.uniform(left, right), rng.uniform(top, bottom)
            line = bar(centre, rng.uniform(*_LENGTHS), _THICKNESS, odd if panel == label else usual)
            boxes[panel] = fill_polygon(image, line, color)
        return Draft(
            [image],
            self.prompt_for(Task()),
            label,
            degrees,
            {"angle": round(usual, 3), **odd_and_other(boxes, label)},
        )

    def cues(self, case: Case) -> Mapping[str, float]:
        return panel_cues(case.images[0].open())

    def oracle_reply(self, question: Question) -> str:
        """Find each line's direction from the second moments of its ink."""
        image = decode_png(question.images[0])
        angles = np.array([_angle(image.crop(inset(body, AXES_WIDTH))) for body in BODIES.values()])
        return f"Answer: {list(BODIES)[np.abs(angles - np.median(angles)).argmax()]}"


def _angle(panel: Image.Image) -> float:
    ink = (255 - np.asarray(panel, np.float64)).sum(axis=2)
    y, x = np.nonzero(ink)
    if len(x) < 2:
        return 0.0
    (xx, xy), (_, yy) = np.cov(x, y, aweights=ink[y, x])
    return float(np.arctan2(2 * xy, xx - yy) / 2)


TRACK = OddTilt()
