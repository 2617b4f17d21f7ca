"""odd_color: which panel's button has another colour than the rest?"""

from collections.abc import Mapping
from random import Random

import numpy as np
from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.colors import RGB
from spot_diff_bench.tracks.drawing.shapes import Rect
from spot_diff_bench.tracks.drawing.text import draw_text, text_size
from spot_diff_bench.tracks.kit.panels import (
    BODIES,
    CARD,
    FAINT,
    SCENE,
    LabelTrack,
    draw_dashboard,
    inset,
    label_wordings,
    odd_and_other,
    panel_cues,
)
from spot_diff_bench.tracks.prompts import Task
from spot_diff_bench.tracks.simple.forms import ColoredDigits
from spot_diff_bench.tracks.values import Axis, Draft, Draw

CHANNELS = ("red", "green", "blue")
# Of each channel. Green adds the most light, and the buttons' white text must stay legible.
_DARKEST, LIGHTEST = 20, (215, 165, 215)
_BUTTON = (68, 28)
_WORDS = ("Open", "View", "Edit", "Share", "Save", "Start")


class OddColor(LabelTrack):
    name = "odd_color"
    summary = "Say which of twelve buttons differs in colour."
    marker = "Eleven of the buttons have exactly the same colour"
    prompt_templates = label_wordings(
        f"The image shows {SCENE} and one button. {marker}, and one differs, perhaps very slightly. "
        "In which panel is it?"
    )
    axis = Axis(
        "colour difference",
        "levels of 255",
        (96, 48, 24, 12, 6, 4, 2, 1),
        (1, 96),
        "tells colours apart from {level}",
        shown_unit=" levels",
        singular_unit=" level",
        step=1,
        title="Smallest colour difference seen",
        lead="sees a colour difference {times} smaller",
    )
    simple_form = ColoredDigits(name, axis)

    def make(self, draw: Draw) -> Draft:
        levels, label = self.level_and_label(draw)
        rng, channel = draw.rng(), draw.deal("channel", CHANNELS)
        usual, odd = _two_colors(round(levels), CHANNELS.index(channel), rng)
        image, word = draw_dashboard(rng), rng.choice(_WORDS)
        buttons = {
            panel: _draw_card(image, inset(body, 6), word, odd if panel == label else usual, rng)
            for panel, body in BODIES.items()
        }
        attributes = {"channel": channel, "usual": usual, "odd": odd, **odd_and_other(buttons, label)}
        return Draft([image], self.prompt_for(Task()), label, levels, attributes)

    def cues(self, case: Case) -> Mapping[str, float]:
        # The darkest button is left out: comparing the buttons is the task.
        return {name: value for name, value in panel_cues(case.images[0].open()).items() if "ink" in name}

    def oracle_reply(self, question: Question) -> str:
        """Take the median colour of each button, and name the one furthest from the rest."""
        image = decode_png(question.images[0])
        colors = np.array([_button_color(image.crop(body)) for body in BODIES.values()])
        return f"Answer: {list(BODIES)[np.abs(colors - np.median(colors, axis=0)).sum(axis=1).argmax()]}"


def _two_colors(levels: int, channel: int, rng: Random) -> tuple[RGB, RGB]:
    """Either is as likely to be the odd one, so no colour is odd in itself."""
    more = [levels * (place == channel) for place in range(3)]
    red, green, blue = (
        rng.randint(_DARKEST, most - added) for most, added in zip(LIGHTEST, more, strict=True)
    )
    pair = (red, green, blue), (red + more[0], green + more[1], blue + more[2])
    return rng.choice((pair, (pair[1], pair[0])))


def _draw_card(image: Image.Image, body: Rect, word: str, color: RGB, rng: Random) -> Rect:
    """Placeholder lines of text above a button, whose box it returns."""
    left, top, right, bottom = body
    for y in range(top, top + 16 * rng.randint(3, 7), 16):
        image.paste(FAINT, (left, y, right - rng.randrange(70), y + 8))
    x, y = rng.randint(left, right - _BUTTON[0]), rng.randint(y + 20, bottom - _BUTTON[1])
    button = (x, y, x + _BUTTON[0], y + _BUTTON[1])
    image.paste(color, button)
    width, height = text_size(word, "sans", 12)
    draw_text(image, (x + (_BUTTON[0] - width) // 2, y + (_BUTTON[1] - height) // 2), word, "sans", 12, CARD)
    return button


def _button_color(panel: Image.Image) -> np.ndarray:
    pixels = np.asarray(panel).reshape(-1, 3)
    dark = pixels[pixels.min(axis=1) < min(FAINT)]
    return np.asarray(np.median(dark if len(dark) else pixels, axis=0))


TRACK = OddColor()
