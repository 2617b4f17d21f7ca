"""Tracks that are answered by a transcription, and the form that two of them print a code on."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from random import Random
from typing import Any

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.text import OVERSAMPLE, draw_text, fine_advance, text_mask
from spot_diff_bench.tracks.kit.panels import BORDER, CAPTION, CARD, PAGE, TITLES, draw_frame
from spot_diff_bench.tracks.kit.tallies import share
from spot_diff_bench.tracks.prompts import BEST_GUESS, Task, Templates, answer_line, three_wordings
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Grade, Outcome, Trial

EXACT_WEIGHT = 0.7


class Transcription(Track):
    primary_metric = "0.7 exact + 0.3 character accuracy"
    captions = {"exact": "Exact match", "character_accuracy": "Character accuracy"}

    def grade(self, case: Case, answer: Any) -> Grade:
        # Spacing the characters out is a way of writing them down, not a misreading.
        said, truth = ("".join(str(text).split()) for text in (answer, case.truth))
        exact, accuracy = said == truth, character_accuracy(said, truth)
        score = 1.0 if exact else (1 - EXACT_WEIGHT) * accuracy
        return Grade(score, {"exact": exact, "character_accuracy": accuracy})

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return {
            name: share(outcome.grade.details.get(name, 0) for outcome in outcomes)
            for name in ("exact", "character_accuracy")
        }


def character_accuracy(first: str, second: str) -> float:
    """1 - the edit distance / the longer length."""
    short, long = sorted((first, second), key=len)
    if not long:
        return 1.0
    # One vector step for each character of the short text, so that a huge answer stays cheap.
    codes = np.frombuffer(long.encode("utf-32-le", "surrogatepass"), "<u4")
    steps = np.arange(len(long) + 1, dtype=np.int32)
    row = steps.copy()
    for character in short:
        row[1:] = np.minimum(row[1:] + 1, row[:-1] + (codes != ord(character)))
        row[0] += 1
        row = np.minimum.accumulate(row - steps) + steps
    return 1 - int(row[-1]) / len(long)


ALPHABET = "ACEHJKLPSTUWXYZ347"
"""No two differ by only one short stroke, as E and F do, so the whole code fades at about one level."""
LENGTH = 8
FONT, FONT_SIZE = "mono", 20
FIELD = (320, 56)
_INK = (25, 30, 40)
_ENTRIES = {
    "Department": TITLES,
    "Status": ("Open", "Approved", "On hold", "In transit", "Closed"),
    "Priority": ("Low", "Normal", "High", "Urgent"),
    "Carrier": ("Road freight", "Air freight", "Courier", "Rail"),
    "Payment": ("Invoice", "Card", "Bank transfer", "Prepaid"),
    "Region": ("North", "South", "East", "West", "Central"),
    "Packaging": ("Pallet", "Carton", "Crate", "Envelope"),
    "Review": ("Weekly", "Monthly", "Quarterly", "Yearly"),
    "Contact by": ("Email", "Phone", "Post"),
}
_HEADINGS = ("Delivery note", "Service request", "Return form", "Purchase order", "Stock transfer")
_ADVANCE = fine_advance("A", FONT, FONT_SIZE) // OVERSAMPLE


class CodeTrack(Transcription):
    axis: Axis
    oracle_filter: tuple[float, ...] = (1,)
    """The oracle filters the field and the glyphs with this, across and down, before it matches them."""

    @abstractmethod
    def greys(self, coverage: np.ndarray, level: float, rng: Random) -> np.ndarray:
        """The field's grey values, from the share of each pixel, of 255, that the code covers."""

    def make(self, draw: Draw) -> Draft:
        level, rng = self.axis.level_for(draw), draw.rng()
        code = "".join(rng.choices(ALPHABET, k=LENGTH))
        mask, field = text_mask(code, FONT, FONT_SIZE), Image.new("L", FIELD)
        left, top = rng.randint(12, 60), rng.randint(8, FIELD[1] - 8 - mask.height)
        field.paste(mask, (left, top))
        greys = self.greys(np.asarray(field, np.int32), level, draw.rng("greys"))
        image, (x, y) = _draw_form(rng)
        image.paste(Image.fromarray(np.clip(greys, 0, 255).astype(np.uint8)), (x, y))
        box = (x + left, y + top, x + left + mask.width, y + top + mask.height)
        return Draft([image], self.prompt_for(Task()), code, level, {"box": box})

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        # A guess earns part of a mark, but is never exact.
        yield Trial(float(outcome.case.level), outcome.grade.score == 1, 0.0)

    def chance(self, case: Case) -> float:
        return (1 - EXACT_WEIGHT) / len(ALPHABET)

    def guess(self, prompt: str, rng: Random) -> str:
        return f"Answer: {rng.choice(ALPHABET) * LENGTH}"

    def cues(self, case: Case) -> Mapping[str, float]:
        return {"lightness": float(np.asarray(case.images[0].open().convert("L")).mean())}

    def oracle_reply(self, question: Question) -> str:
        """Find the grey field, and match the font's glyphs against it."""
        import cv2

        kernel = self.oracle_filter
        grey = np.asarray(decode_png(question.images[0]).convert("L"), np.float32)
        _, _, (x, y), _ = cv2.minMaxLoc(cv2.boxFilter(grey, -1, FIELD, anchor=(0, 0), normalize=False))
        field = grey[y : y + FIELD[1], x : x + FIELD[0]]
        # The code never reaches the field's right half.
        ink, glyphs = _filtered(field[:, FIELD[0] // 2 :].mean() - field, kernel), _glyphs(kernel)
        shared = np.array([cv2.matchTemplate(ink, glyph, cv2.TM_CCORR) for glyph in glyphs])
        energy = np.square(glyphs).sum(axis=(1, 2))

        # The line starts where its characters' best matches add up to the most, whatever the contrast.
        best = (shared / np.sqrt(energy)[:, None, None]).max(axis=0)
        starts = best.shape[1] - (LENGTH - 1) * _ADVANCE
        totals = sum(best[:, place * _ADVANCE :][:, :starts] for place in range(LENGTH))
        top, left = np.unravel_index(np.argmax(totals), np.shape(totals))
        cells = shared[:, top, left::_ADVANCE][:, :LENGTH]
        first = (cells / np.sqrt(energy)[:, None]).argmax(axis=0)
        contrast = cells[first, range(LENGTH)].sum() / energy[first].sum()
        chosen = (cells - contrast / 2 * energy[:, None]).argmax(axis=0)
        return f"Answer: {''.join(ALPHABET[index] for index in chosen)}"


def code_wordings(printed: str) -> Templates:
    """`printed` says how the code is printed."""
    question = (
        f'The image shows a form. {printed}, in the grey field "Reference". It has {LENGTH} capital '
        f"letters and digits, with no spaces and no meaning. Transcribe the code.\n{BEST_GUESS}"
    )
    return three_wordings(question, "the code", standard=answer_line("the text"))


def _draw_form(rng: Random) -> tuple[Image.Image, tuple[int, int]]:
    """The form, and the corner of the field that is left for the code."""
    image = Image.new("RGB", CANVAS, PAGE)
    draw_frame(image, (64, 24, CANVAS[0] - 64, CANVAS[1] - 24), BORDER, CARD)
    draw_text(image, (104, 48), rng.choice(_HEADINGS), "sans_bold", 26, _INK)
    names = [*_ENTRIES, "Reference"]
    rng.shuffle(names)
    corners = {name: (104 + place % 2 * 368, 136 + place // 2 * 102) for place, name in enumerate(names)}
    for name, (x, y) in corners.items():
        draw_text(image, (x, y - 24), name, "sans", 14, CAPTION)
        draw_frame(image, (x - 1, y - 1, x + FIELD[0] + 1, y + FIELD[1] + 1), BORDER, CARD)
        if name in _ENTRIES:
            draw_text(image, (x + 14, y + 17), rng.choice(_ENTRIES[name]), "sans", 18, _INK)
    return image, corners["Reference"]


@cache
def _glyphs(kernel: tuple[float, ...]) -> np.ndarray:
    masks = (np.asarray(text_mask(character, FONT, FONT_SIZE), np.float32) for character in ALPHABET)
    return np.array([_filtered(mask / 255, kernel) for mask in masks])


def _filtered(ink: np.ndarray, kernel: tuple[float, ...]) -> np.ndarray:
    import cv2

    weights = np.array(kernel, np.float32)
    return cv2.sepFilter2D(ink, -1, weights, weights, borderType=cv2.BORDER_CONSTANT)
