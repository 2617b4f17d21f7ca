"""What the simple forms share: one plain question, a one-word answer, and a series of their own."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from PIL import Image

from spot_diff_bench.core.case import Case
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Outcome, Trial

WHITE: RGB = (255, 255, 255)

Scene = tuple[Image.Image, dict[str, Any]]
"""An image, and the attributes of its case."""


class SimpleForm(Track):
    """It takes its track's name and axis. `marker` is the whole prompt."""

    axis: Axis
    axis_changes: Mapping[str, Any]
    """The fields in which its axis differs from the track's."""
    answers: Sequence[Any]
    """Each is as likely to be the truth."""

    def __init__(self, name: str, axis: Axis) -> None:
        self.name, self.axis = name, replace(axis, **self.axis_changes)

    @abstractmethod
    def scene(self, truth: Any, level: float, rng: Random) -> Scene:
        """The picture that has this answer at this level."""

    def choose_truth(self, draw: Draw, level: float) -> Any:
        # Drawn freely: in balanced blocks, the answers left would depend on the levels chosen so far.
        return draw.rng("truth").choice(self.answers)

    def make(self, draw: Draw) -> Draft:
        level = self.axis.level_for(draw)
        truth = self.choose_truth(draw, level)
        image, attributes = self.scene(truth, level, draw.rng())
        return Draft([image], self.marker, truth, level, {"series": self.series[0], **attributes})

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        return [replace(trial, series=self.series[0]) for trial in super().trials(outcome)]

    def chance(self, case: Case) -> float:
        return (case.truth in self.answers) / len(self.answers)

    def guess(self, prompt: str, rng: Random) -> str:
        return str(rng.choice(self.answers))


def blank(ground: RGB = WHITE) -> Image.Image:
    return Image.new("RGB", CANVAS, ground)


def near_middle(size: tuple[int, int], rng: Random) -> tuple[int, int]:
    """The top left of a box of this size. It is never hard to find, and never in the same place."""
    x, y = ((room - side) // 2 + rng.randint(-48, 48) for room, side in zip(CANVAS, size, strict=True))
    return x, y
