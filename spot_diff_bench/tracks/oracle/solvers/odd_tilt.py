"""odd_tilt: find each line's direction from the second moments of its ink."""

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.kit.panels import BODIES, inset
from spot_diff_bench.tracks.odd_tilt import AXES_WIDTH


def answer(question: Question) -> str:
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
