"""A question answered by one of twelve letters, so that sight is measured apart from coordinate habits."""

from collections.abc import Mapping, Sequence
from random import Random

from PIL import Image

from spot_diff_bench.answers import LABELS
from spot_diff_bench.core.case import Box, Case
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.draw import Draw
from spot_diff_bench.tracks.drawing.text import text_mask
from spot_diff_bench.tracks.prompts import BEST_GUESS, Templates, answer_line, three_wordings
from spot_diff_bench.tracks.values import Axis

BADGE = 22
_BADGE_COLOR = (30, 41, 59)


class LabelTrack(Track):
    kind = "label"
    axis: Axis

    def level_and_label(self, draw: Draw) -> tuple[float, str]:
        return self.axis.level_for(draw), draw.deal("label", LABELS)

    def check(self, case: Case) -> str | None:
        return None if case.truth in list(LABELS) else f"its truth must be one of the letters {LABELS}"

    def chance(self, case: Case) -> float:
        return 1 / len(LABELS)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(LABELS)}"

    def options(self, case: Case) -> Mapping[str, str]:
        return {label: label for label in LABELS}


def label_wordings(question: str) -> Templates:
    return three_wordings(f"{question}\n{BEST_GUESS}", "the letter", standard=answer_line("letter"))


def draw_badge(image: Image.Image, x: int, y: int, label: str) -> None:
    image.paste(_BADGE_COLOR, (x, y, x + BADGE, y + BADGE))
    mask = text_mask(label, "sans_bold", 16)
    image.paste((255, 255, 255), (x + (BADGE - mask.width) // 2, y + (BADGE - mask.height) // 2), mask)


def odd_and_other(boxes: Mapping[str, Box], label: str) -> dict[str, Box]:
    """Attributes that place the odd item, and one to hold it against."""
    return {"box": boxes[label], "other_box": boxes[LABELS[LABELS.index(label) - 1]]}


def extremes(name: str, values: Sequence[float]) -> dict[str, float]:
    """Cues for `audit`: which label has the most of something, and which the least."""
    places = range(len(values))
    return {
        f"most {name}": max(places, key=values.__getitem__),
        f"least {name}": min(places, key=values.__getitem__),
    }
