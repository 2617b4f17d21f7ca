"""A real image twice, in which some of its own words or patches are paler, or have moved.

An altered word can stand out among its neighbours. So either image is as likely to hold the alteration, and
up to three times as many other places are altered in both.
"""

from abc import abstractmethod
from collections.abc import Sequence
from random import Random

import numpy as np

from spot_diff_bench.core.case import Case, Question, Size
from spot_diff_bench.core.images import channel_gap, decode_png
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.probes.form import PointedForm, Probe
from spot_diff_bench.tracks.probes.places import Place, changeable_places, crop, grown, size_of, slack_of
from spot_diff_bench.tracks.probes.series import PROBES

_LEAST_PLACES, _ALTERED_PLACES = 2 * PROBES, 4 * PROBES
_ONE = 1024
"""Weights and distances are whole numbers, of which this many make 1."""


class _Changes(PointedForm):
    image_count = 2
    questions = (
        "The two images are the same, but for one word or small patch. Give one point on that place.",
        f"The two images are the same, but for {PROBES} words or small patches. "
        f"Give a list of {PROBES} points, one on each.",
    )

    @abstractmethod
    def states(
        self, pixels: np.ndarray, place: Place, level: float, rng: Random
    ) -> tuple[Rect, np.ndarray, np.ndarray]:
        """A box around the place, and its pixels in two states, `level` apart. The first is an alteration."""

    def fitted(self, level: float, size: Size) -> float:
        return level

    def why_unfit(self, pixels: np.ndarray) -> str | None:
        enough = len(changeable_places(pixels, _LEAST_PLACES)) >= _LEAST_PLACES
        return None if enough else "it has too few words or details to change"

    def plant(
        self, pixels: np.ndarray, levels: Sequence[float], rng: Random
    ) -> tuple[list[np.ndarray], list[Probe]]:
        size, places = size_of(pixels), changeable_places(pixels, _LEAST_PLACES)
        images, probes = [pixels, pixels.copy()], []
        for number, place in enumerate(rng.sample(places, min(len(places), _ALTERED_PLACES))):
            level = self.fitted(levels[number % len(levels)], size)
            box, *states = self.states(pixels, place, level, rng)
            if number < len(levels):
                rng.shuffle(states)
                zone = np.clip(grown(place.box, *slack_of(size)), 0, size * 2).tolist()
                probes.append(Probe(level, place.box, zone))
            else:
                states[1] = states[0]
            for image, state in zip(images, states, strict=True):
                crop(image, box)[:] = state
        return images, probes

    def flaw(self, case: Case) -> str | None:
        gap = np.array(channel_gap(*(image.open() for image in case.images)))
        if not all(crop(gap, box).any() for box in case.attributes["boxes"]):
            return "a probe changed no pixel"
        for zone in case.truth:
            crop(gap, zone)[:] = 0
        return "pixels changed away from every probe" if gap.any() else None

    def oracle_reply(self, question: Question) -> str:
        """Changed pixels that lie near each other are one place."""
        import cv2

        gap = channel_gap(*map(decode_png, question.images[:2]))
        across, down = slack_of(gap.size)
        joined = cv2.dilate(np.asarray(gap), np.ones((down - 6, across - 6)))
        return self.largest_regions(joined, self.task_in(question.prompt), gap.size)


class Tints(_Changes):
    summary = "Point at the words or patches of a real image that got lighter or darker."
    marker = "Such a place is lighter or darker in the second image, perhaps very slightly"
    axis_changes = {
        "levels": (64, 32, 16, 10, 6, 4, 2, 1),
        "bounds": (1, 64),
        "phrase": "on {series}, sees a tint of {level}",
        "advice": "a word or patch that changes by {level} or more is noticed",
    }

    def states(
        self, pixels: np.ndarray, place: Place, level: float, rng: Random
    ) -> tuple[Rect, np.ndarray, np.ndarray]:
        """A word fades into its ground until its strongest ink has moved by `level`. A spot moves whole."""
        before = crop(pixels, place.box).astype(np.int32)
        if place.ground:
            change = np.subtract(place.ground, before)
        else:
            side = before.shape[0]
            change = _tapered(side, side, side // 4)[..., None] * (-1 if before.mean() > 128 else 1)
        most = int(np.abs(change).max())
        after = before + (2 * change * round(level) + most) // (2 * most)
        return place.box, np.clip(after, 0, 255), before


class Shifts(_Changes):
    summary = "Point at the words or patches of a real image that moved."
    marker = "Such a place has moved between the images, perhaps by much less than a pixel"
    axis_changes = {
        "levels": (16, 6, 2, 1, 0.5, 0.25, 0.125, 0.0625),
        "bounds": (0.0625, 16),
        "phrase": "on {series}, sees a shift of {level}",
        "advice": "a word or patch that moves by {level} or more is noticed",
    }

    def fitted(self, level: float, size: Size) -> float:
        return min(level, *slack_of(size))

    def states(
        self, pixels: np.ndarray, place: Place, level: float, rng: Random
    ) -> tuple[Rect, np.ndarray, np.ndarray]:
        """It goes half of the way in each direction, so that resampling blurs both alike."""
        half, axis = rng.choice((-1, 1)) * round(level * _ONE / 2), rng.randrange(2)
        # A word's box has plain ground at its edge. A spot's edge is soft, or it would show as a seam.
        taper = abs(half) // _ONE + (1 if place.ground else 2)
        box = grown(place.box, taper, taper)
        width, height = size_of(pixels)
        weights = _tapered(box[3] - box[1], box[2] - box[0], taper)

        def moved(distance: int) -> np.ndarray:
            at = np.mgrid[box[1] : box[3], box[0] : box[2]]
            whole, part = np.divmod(-distance * weights // _ONE, _ONE)
            samples = []
            for step in (whole, 1):
                at[axis] += step
                samples.append(pixels[at[0].clip(0, height - 1), at[1].clip(0, width - 1)].astype(np.int32))
            mixed = (samples[0] * (_ONE - part[..., None]) + samples[1] * part[..., None] + _ONE // 2) // _ONE
            return crop(mixed, (-box[0], -box[1], width - box[0], height - box[1]))

        return box, moved(half), moved(-half)


def _tapered(height: int, width: int, taper: int) -> np.ndarray:
    """Weights of `_ONE`, which fall away over the outermost `taper` pixels."""
    rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]) + 1 for n in (height, width))
    return np.asarray(np.minimum(np.minimum.outer(rows, columns), taper + 1) * _ONE // (taper + 1))
