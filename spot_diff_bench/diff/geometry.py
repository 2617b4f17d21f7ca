"""Integer boxes, and the arrays that they index."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from spot_diff_bench.diff.result import PixelBox

Pixels: TypeAlias = NDArray[Any]
"""Rows, columns, channels."""
Mask: TypeAlias = NDArray[np.bool_]


def window(box: PixelBox, within: PixelBox = (0, 0, 0, 0)) -> tuple[slice, slice]:
    """The index of a box in an array that holds the box `within`."""
    return slice(box[1] - within[1], box[3] - within[1]), slice(box[0] - within[0], box[2] - within[0])


def frame_of(image: Pixels) -> PixelBox:
    return 0, 0, image.shape[1], image.shape[0]


def size_of(box: PixelBox) -> tuple[int, int]:
    return box[2] - box[0], box[3] - box[1]


def area(box: PixelBox) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def union(boxes: Iterable[PixelBox]) -> PixelBox:
    x1, y1, x2, y2 = zip(*boxes, strict=True)
    return min(x1), min(y1), max(x2), max(y2)


def intersection(a: PixelBox, b: PixelBox) -> PixelBox:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


def contains(outer: PixelBox, inner: PixelBox) -> bool:
    return intersection(outer, inner) == inner


def padded(box: PixelBox, margin: int) -> PixelBox:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


def shifted(box: PixelBox, dx: int, dy: int) -> PixelBox:
    return box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy


def gaps(a: PixelBox, b: PixelBox) -> tuple[int, int]:
    """The space between two boxes, across and down; negative where they overlap."""
    return max(a[0], b[0]) - min(a[2], b[2]), max(a[1], b[1]) - min(a[3], b[3])


def gathered(boxes: Iterable[PixelBox], reach: int) -> list[PixelBox]:
    """One box around each chain of boxes that are within reach of each other."""
    groups: list[PixelBox] = []
    for box in boxes:
        while near := [group for group in groups if max(gaps(group, box)) <= reach]:
            groups, box = [group for group in groups if group not in near], union((box, *near))
        groups.append(box)
    return groups


def bounds(mask: Mask) -> PixelBox:
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    return x, y, x + width, y + height


def take(left: Mask, boxes: Iterable[PixelBox]) -> tuple[int, PixelBox | None]:
    """Count and unmark a mask's pixels in the boxes, so that each is counted once. Returns their box too."""
    count, around = 0, []
    for box in (intersection(box, frame_of(left)) for box in boxes):
        if area(box) and (found := int(np.count_nonzero(part := left[window(box)]))):
            count += found
            around.append(shifted(bounds(part), *box[:2]))
            part[:] = False
    return count, union(around) if around else None


def grown(mask: Mask, margin: int = 1) -> Mask:
    kernel = np.ones((2 * margin + 1, 2 * margin + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), kernel).view(np.bool_)


def filled(mask: Mask) -> Mask:
    """Without its holes."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), outlines, -1, (1,), cv2.FILLED).view(np.bool_)


def connected(mask: Mask, seeds: Mask) -> Mask:
    """The parts of a mask that hold a seed."""
    count, found = cv2.connectedComponents(mask.view(np.uint8))
    labels = found.astype(np.int32, copy=False)
    touched = np.zeros(count, np.bool_)
    touched[labels[seeds & mask]] = True
    return touched.take(labels)


def rms(values: Pixels) -> float:
    return float(np.sqrt(np.square(values, dtype=np.float32).mean()))


def likeness(a: Pixels, b: Pixels) -> float:
    """The cosine between two arrays: 1 if one is a multiple of the other."""
    return float(np.multiply(a, b, dtype=np.float32).mean()) / (rms(a) * rms(b) or 1)


def distance(a: Pixels, b: Pixels) -> Pixels:
    """Each pixel's largest difference in any channel."""
    first, *others = cv2.split(cv2.absdiff(a, b))
    for channel in others:
        np.maximum(first, channel, out=first)
    return first


def differs(a: Pixels, b: Pixels, limit: int) -> Mask:
    """`distance(a, b) > limit` for 8-bit colours, in half the time."""
    change = cv2.absdiff(a, b)
    cv2.threshold(change, limit, 255, cv2.THRESH_BINARY, change)
    return np.asarray(in_any_channel(change) != 0)


def in_any_channel(marked: Pixels) -> Pixels:
    """Not 0 where a channel is 255. The others must be 0. Twice as quick as `cv2.inRange`."""
    if marked.shape[2] == 3:
        return cv2.cvtColor(marked, cv2.COLOR_RGB2GRAY)
    return np.asarray(marked.view(np.uint32)[..., 0] != 0)


def grey_of(image: Pixels) -> Pixels:
    """With alpha, which is premultiplied, on a middle grey."""
    if image.shape[2] == 3:
        return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return cv2.add(cv2.cvtColor(image, cv2.COLOR_RGBA2GRAY), ~image[..., 3] // 2)
