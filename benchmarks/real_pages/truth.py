"""What the browser says an edit did, as truth.js recorded it. Every length is in device pixels."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from spot_diff_bench.diff import Region, load_image

Box = Sequence[float]
NOWHERE = [np.nan] * 4
REACH = 32
"""In CSS pixels, how far outside its element an edit may show, as a shadow does."""


@dataclass(frozen=True)
class Edit:
    edit: str
    before: list[Box]
    after: list[Box]
    properties: list[str]
    """The CSS properties that it set."""
    text: Sequence[str] | None
    """The old text and the new, if it changed words."""

    @property
    def boxes(self) -> list[Box]:
        return [*self.before, *self.after]


class Truth:
    """The arrays have a row for each element and then each word. What does not show has a box of NaN."""

    def __init__(self, path: Path) -> None:
        facts = json.loads(path.read_text("utf-8"))
        self.edit, self.setting, self.scale = facts["edit"], facts["setting"], facts["scale"]
        self.paths = path.with_name(facts["before"]), path.with_name(facts["after"])
        self.edits = [Edit(**cause) for cause in facts["causes"]]
        self.elements: list[Mapping[str, Any]] = facts["elements"]
        rows = [(e["was"], e["now"], False) for e in self.elements] + facts["words"]
        self.was, self.now = (np.array([row[side] or NOWHERE for row in rows]) for side in (0, 1))
        self.shift = self.now - self.was
        """Of the left, top, right and bottom edges."""
        self.gone, self.come = np.isnan(self.now[:, 0]), np.isnan(self.was[:, 0])
        self.is_word = np.arange(len(rows)) >= len(self.elements)
        self.is_reworded = np.array([row[2] for row in rows])
        self.is_picture = np.array([e["picture"] for e in self.elements] + [False] * len(facts["words"]))

    @cached_property
    def images(self) -> list[NDArray[np.int16]]:
        return [np.asarray(load_image(path), np.int16)[..., :3] for path in self.paths]

    def things_at(self, place: Box, reach: float = 2) -> NDArray[np.bool_]:
        return near(self.was, place, reach * self.scale) | near(self.now, place, reach * self.scale)

    def elements_at(self, place: Box, reach: float = REACH) -> list[Mapping[str, Any]]:
        return [e for e, here in zip(self.elements, self.things_at(place, reach), strict=False) if here]

    def is_at(self, edit: Edit, place: Box) -> bool:
        return bool(near(edit.boxes, place, REACH * self.scale).any())

    def edits_at(self, region: Region) -> list[Edit]:
        return [edit for edit in self.edits if all(self.is_at(edit, place) for place in region.places)]

    def same(self, true: ArrayLike, claimed: float) -> NDArray[np.bool_]:
        """The browser draws a box on whole pixels, so a true length may be off by anything less than one."""
        return np.abs(np.asarray(true) - claimed) < self.scale


def near(boxes: ArrayLike, place: Box, reach: float) -> NDArray[np.bool_]:
    boxes = np.reshape(boxes, (-1, 4))
    return ((boxes[:, :2] - reach <= place[2:]) & (boxes[:, 2:] + reach >= place[:2])).all(axis=1)
