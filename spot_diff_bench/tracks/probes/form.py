"""What all probes share: several on one image, each at its own level, and each a trial of its own."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean, median_low
from typing import Any

import numpy as np
from PIL import Image

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.answers.declared.places import Frame
from spot_diff_bench.answers.lists import read_points
from spot_diff_bench.core.case import Box, Case, Size, plain_level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import on_white
from spot_diff_bench.core.photos import read_photo
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.kit.boxes import area, clicks_on
from spot_diff_bench.tracks.probes.series import FEW_IMAGES, PACKS, PROBES, pack_files, zoom_of
from spot_diff_bench.tracks.prompts import (
    BEST_GUESS,
    POINT_SLOTS,
    Slot,
    Task,
    described_ending,
    three_wordings,
    with_notation,
)
from spot_diff_bench.tracks.values import Axis, Draft, Draw, Grade, Outcome, Trial, Variant, Wording


@dataclass(frozen=True)
class Probe:
    level: float
    """As planted. One that is too large for its image is made smaller."""
    box: Rect
    truth: Any


class ProbeForm(Track):
    """A track's form on real images. A case's truth, and an answer, list one item for each probe."""

    axis: Axis
    axis_changes: Mapping[str, Any]
    """The fields in which its axis differs from the track's."""
    questions: tuple[str, str]
    """About one probe, and about `PROBES` of them. The marker follows either."""
    series = PACKS
    primary_metric = "share of probes"

    def __init__(self, name: str, axis: Axis) -> None:
        self.name, self.axis = name, replace(axis, **self.axis_changes)
        self._zoomed: dict[float, ProbeForm] = {1: self}
        placed = self.kind == "point"
        question = f"{{question}} {self.marker}.{' {notation}' if placed else ''}\n{BEST_GUESS}"
        templates = three_wordings(question, "your answer", standard=described_ending("your answer"))
        self.prompt_templates = with_notation(templates, POINT_SLOTS)
        asked = Slot("|".join(text.replace("?", r"\?") for text in self.questions))
        self.prompt_slots = {"question": asked, **POINT_SLOTS}

    def for_series(self, series: str | None) -> Track:
        """An axis in pixels reaches further for a set of large images."""
        zoom = zoom_of(series or "") if self.axis.unit == "px" else 1
        if zoom not in self._zoomed:
            form = self._zoomed[zoom] = type(self)(self.name, self.axis)
            form.axis = replace(form.axis, bounds=(self.axis.bounds[0], self.axis.bounds[1] * zoom))
        return self._zoomed[zoom]

    @abstractmethod
    def why_unfit(self, pixels: np.ndarray) -> str | None:
        """Why this image has no fair place for the probes, or None."""

    @abstractmethod
    def plant(
        self, pixels: np.ndarray, levels: Sequence[float], rng: Random
    ) -> tuple[list[np.ndarray], list[Probe]]:
        """The images, and a probe for each level. It may change `pixels`."""

    @abstractmethod
    def is_found(self, truth: Any, answer: Sequence[Any]) -> bool:
        """Whether an answer gets this one probe right."""

    def make(self, draw: Draw) -> Draft:
        files = draw.sources or (pack_files(draw.series) if draw.series in PACKS else ())
        if not files:
            raise InputError(f"The images of {draw.series} are not at hand. Give their folder as --images.")
        number = draw.index % len(files)
        levels = list(draw.probes or [self.axis.level_for(draw)] * PROBES)
        draw.rng("order").shuffle(levels)
        planted, probes = self.plant(read_pixels(files[number]), levels, draw.rng(f"{draw.series} probes"))
        images = [Image.fromarray(pixels) for pixels in planted]
        levels = [probe.level for probe in probes]
        attributes = {
            "series": draw.series,
            "levels": list(map(plain_level, levels)),
            "boxes": [probe.box for probe in probes],
            "image": number + 1,
            "images": len(files),
        }
        prompt = self.prompt_for(Task(self.questions[len(probes) > 1], size=images[0].size))
        return Draft(images, prompt, [probe.truth for probe in probes], median_low(levels), attributes)

    def count_in(self, task: Task) -> int:
        return 1 if task.target == self.questions[0] else PROBES

    def grade(self, case: Case, answer: Any) -> Grade:
        found = [self.is_found(truth, answer) for truth in case.truth]
        return Grade(fmean(found), {"found": found})

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        facts = outcome.case.attributes
        found = outcome.grade.details.get("found") or [False] * len(facts["levels"])
        for level, success in zip(facts["levels"], found, strict=True):
            yield Trial(float(level), success, self.chance(outcome.case), facts["series"])

    def cluster(self, case: Case) -> str:
        """A few images are not a sample of anything, so there only the probes of one call go together."""
        facts = case.attributes
        return f"{facts['series']} {facts['image']}" if facts["images"] >= FEW_IMAGES else case.id

    def cues(self, case: Case) -> Mapping[str, float]:
        return {"image": case.attributes["image"]}


class PointedForm(ProbeForm):
    """It is answered by points. A probe's truth is the box that one of them must fall in."""

    kind = "point"

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        task = replace(self.task(case), coords=variant.coords)
        count = self.count_in(task)

        def read(reply: str) -> Any:
            if count > 1:
                return read_points(reply, count, Frame(task.size, task.coords))
            point = parse_reply("point", reply, task.size, task.coords)
            return point and [point]

        write = partial(clicks_on, coords=task.coords, size=task.size)
        return [replace(self.wording_for(task, variant, read, write), items=count)]

    def is_found(self, truth: Any, answer: Sequence[Any]) -> bool:
        left, top, right, bottom = truth
        return any(left <= x < right and top <= y < bottom for x, y in answer)

    def boxes(self, value: Any) -> Sequence[Box]:
        return [each if len(each) == 4 else (*each, each[0] + 1, each[1] + 1) for each in value]

    def chance(self, case: Case) -> float:
        return min(sum(map(area, case.truth)) / (case.size[0] * case.size[1]), 1)

    def guess(self, prompt: str, rng: Random) -> str:
        task = self.task_in(prompt)
        points = [list(map(rng.randrange, task.size)) for _ in range(self.count_in(task))]
        return clicks_on(self.boxes(points), task.coords, task.size)

    def largest_regions(self, mask: np.ndarray, task: Task, size: Size) -> str:
        """An oracle's reply, which points at the largest separate parts of a mask."""
        import cv2

        regions = sorted(cv2.connectedComponentsWithStats(mask)[2][1:].tolist(), key=lambda each: -each[4])
        boxes = [(x, y, x + width, y + height) for x, y, width, height, _ in regions]
        return clicks_on(boxes[: self.count_in(task)], task.coords, size)


def read_pixels(path: Path) -> np.ndarray:
    image = read_photo(path)
    return np.array(on_white(image) if image.mode == "RGBA" else image)
