"""What a score says of each set of real images: which they were, and the advice that its limits give."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.messages import counted
from spot_diff_bench.scoring.model import Images, Score, Threshold
from spot_diff_bench.scoring.own_words import out_of, percent
from spot_diff_bench.tracks import get_track
from spot_diff_bench.tracks.probes.series import FEW_IMAGES, PACK_PREFIX, PACKS, is_image_set

_WIDELY = 1.5
"""Sizes differ widely where the largest image is this many times the smallest, along a side."""


@dataclass(frozen=True)
class ImageSet:
    series: str
    label: str
    limits: dict[str, Threshold]
    """By track."""

    @property
    def title(self) -> str:
        return f"On {self.label}"

    @property
    def images(self) -> Images | None:
        """Those of the limit that had the most."""
        known = [limit.images for limit in self.limits.values() if limit.images]
        return max(known, key=lambda images: images.count, default=None)

    @property
    def extent(self) -> str:
        """Such as "12 images of 1280×800"."""
        if (images := self.images) is None:
            return ""
        sizes = " to ".join(dict.fromkeys(map(_in_words, (images.smallest, images.largest))))
        return f"{counted(images.count, 'image')} of {sizes}"

    def advice(self) -> Iterator[str]:
        for name, limit in self.limits.items():
            if sentence := _advice(name, limit):
                yield sentence

    def cautions(self) -> Iterator[str]:
        """What the limits are about."""
        if (images := self.images) is None:
            return
        counts = {name: limit.images.count for name, limit in self.limits.items() if limit.images}
        if images.count < FEW_IMAGES:
            these = "this image" if images.count == 1 else f"these {images.count} images"
            yield f"The limits are about {these} alone. It takes {FEW_IMAGES} to say anything of others."
        elif few := [f"{name} ({count})" for name, count in counts.items() if count < FEW_IMAGES]:
            yield f"With few images, some limits are about those images alone: {', '.join(few)}."
        if math.prod(images.largest) > _WIDELY**2 * math.prod(images.smallest):
            remedy = "" if self.series in PACKS else " To measure sizes apart, give each a folder."
            yield (
                f"The sizes differ widely. The limits are for the middle one, {_in_words(images.middle)}, "
                f"and are coarser on images that the provider shrinks more.{remedy}"
            )


def image_sets(score: Score) -> list[ImageSet]:
    labels = {each.series: each.label for each in score.eyechart.own_images} if score.eyechart else {}
    sets: dict[str, ImageSet] = {}
    for name, track in score.tracks.items():
        for limit in (each for each in track.threshold or () if is_image_set(each.series)):
            series = limit.series
            label = PACK_PREFIX + series if series in PACKS else labels.get(series) or series
            sets.setdefault(series, ImageSet(series, label, {})).limits[name] = limit
    return list(sets.values())


def with_folder_names(text: str, scores: Iterable[Score]) -> str:
    """Each of the user's sets goes by its folder's name, unless another set has that name too."""
    charts = (score.eyechart for score in scores if score.eyechart)
    labels = {each.series: each.label for chart in charts for each in chart.own_images}
    for series, label in labels.items():
        if list(labels.values()).count(label) == 1:
            text = text.replace(series, label)
    return text


def _advice(track: str, limit: Threshold) -> str | None:
    """It names the safe end of the interval. Where there is none, no level is advised."""
    axis, reliable = get_track(track).for_series(limit.series).axis, limit.reliable
    if axis is None or reliable is None or reliable.level is None:
        return None
    level = reliable.ci95[1] if reliable.ci95 and reliable.crossing != "worse_than" else None
    if level is None:
        said = f"On these images, the model is not shown to be right 9 times in 10 at any {axis.name}."
        if easy := limit.easy_end:
            tally = f"{out_of(easy.right, easy.n)} ({percent(easy.right / easy.n)})"
            said += f" At {axis.in_words(easy.level)} or more, it got {tally}."
        return said
    # Rounding must not promise more than was shown.
    unit = 1 if axis.step == 1 or level >= 10 else 10 ** math.floor(math.log10(level) - 1)
    claim = axis.advice.format(level=axis.in_words(math.ceil(round(level / unit, 6)) * unit))
    return f"On these images, {claim} 9 times in 10."


def _in_words(size: Size) -> str:
    return f"{size[0]}×{size[1]}"
