"""The comparison of one pair."""

import io
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image

from spot_diff_bench.diff.result import Difference, Region


def diff_images(
    before: Any,
    after: Any,
    *,
    threshold: float = 0.0,
    ignore_antialiasing: bool = False,
    ignore: Sequence[Sequence[float]] = (),
    gap: int | None = None,
) -> Difference:
    old, new = _pixels(before), _pixels(after)
    mask = (old != new).any(axis=2)
    reach = (gap or 16) + 1
    grown = cv2.dilate(mask.view(np.uint8), np.ones((reach, reach), np.uint8))
    count, labels = cv2.connectedComponents(grown)
    regions = []
    for label in range(1, count):
        own = (labels == label) & mask
        x, y, width, height = cv2.boundingRect(own.view(np.uint8))
        regions.append(Region((x, y, x + width, y + height), "content_changed", int(own.sum())))
    size = (mask.shape[1], mask.shape[0])
    return Difference(size, size, int(mask.sum()), tuple(regions))


def _pixels(source: Any) -> Any:
    if isinstance(source, np.ndarray):
        source = Image.fromarray(source)
    if not isinstance(source, Image.Image):
        source = Image.open(io.BytesIO(source) if isinstance(source, bytes) else source)
    return np.asarray(source.convert("RGBA"))
