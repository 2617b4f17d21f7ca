"""Transcribe one line of random characters, at a falling size and contrast."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from PIL import Image

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.images import decode_png
from spot_diff_bench.tracks.drawing.text import CJK_FONTS, OVERSAMPLE, covers, draw_text, text_size
from spot_diff_bench.tracks.kit.ink import PAPER, ink_cues, ink_depth, margin_flaw, place
from spot_diff_bench.tracks.kit.reading import read_line
from spot_diff_bench.tracks.kit.tallies import scores_by
from spot_diff_bench.tracks.kit.transcription import EXACT_WEIGHT, Transcription
from spot_diff_bench.tracks.probes.codes import SmallCodes
from spot_diff_bench.tracks.prompts import Slot, Task, three_wordings
from spot_diff_bench.tracks.simple.forms import Digits
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Outcome, Trial


@dataclass(frozen=True)
class Script:
    characters: str
    length: int
    fonts: tuple[str, ...]
    description: str
    """How the prompt describes the line."""


# No letter that resembles a digit or another letter, and none whose two cases differ only in size.
ALPHABET = "AEFHJLMNRTYadefhnty347"
# Common characters that are written alike in simplified and traditional Chinese.
VOCABULARY = (
    "山水火心文中生世出北可民立光共合地多好安年收有次江"
    "竹米耳肉色行衣位你利助告局形志快更步每求男私花角言"
    "身事京例其命和夜定店或房所放服果林法物的知空金非信"
    "前南品建春星是流界秋美要重面音食家校海病站能高布冬"
)
SCRIPTS = {
    "English": Script(
        ALPHABET,
        8,
        ("sans", "serif", "mono"),
        "a random code of digits and upper- and lower-case English letters",
    ),
    "Chinese": Script(VOCABULARY, 6, CJK_FONTS, "a random sequence of common Chinese characters"),
}
# Greys whose WCAG contrast ratios on white are 21, 4.5 and 2.
INKS = {"high": 0, "medium": 118, "low": 183}
SIZES = (24, 16, 12, 10, 8, 7, 6)
LEAST_INK_DEPTH = 20
"""Of 255. A line with no pixel this much darker than the paper is too faint to be fair."""
VISIBLE_FROM = 5
"""Text of fewer pixels than this is beyond most eyes by design, and need only leave some ink."""


def _read_script(task: Task, description: str) -> Task:
    return replace(task, script=next(name for name in SCRIPTS if SCRIPTS[name].description == description))


_SCRIPT = Slot(
    "|".join(re.escape(script.description) for script in SCRIPTS.values()),
    _read_script,
    lambda task: SCRIPTS[task.script].description,
)


class TextRead(Transcription):
    name = "text_read"
    summary = "Transcribe a line of random English or Chinese characters."
    marker = "Transcribe the line exactly"
    prompt_templates = three_wordings(
        "The image shows one short line of text, which may be small or faint. It is {script}, "
        f"with no spaces and no meaning. {marker}.",
        "the text",
        standard="End your reply with a last line in this form:\nAnswer: <the text>",
    ) | {
        # Asked for "the text only", a small model that cannot read the line describes it instead.
        "plain": f"{marker}. It is {{script}}. What does it say?\nReply with one word only."
    }
    prompt_slots = {"script": _SCRIPT}
    axis: Axis = Axis(
        "text size",
        "px",
        SIZES,
        (3, 64),
        "reads {series} text down to {level}",
        step=1 / OVERSAMPLE,
        title="Smallest text read",
        lead="reads text {times} smaller",
    )
    series = tuple(SCRIPTS)
    simple_form = Digits(name, axis)
    probe_form = SmallCodes(name, axis)
    captions = {
        **Transcription.captions,
        "by_script": "Score by script",
        "by_contrast": "Score by contrast",
        "by_font": "Score by font",
    }

    def make(self, draw: Draw) -> Draft:
        # Each factor is balanced among the cases that share those before it, so 126 cases hold each
        # combination once.
        dealt_size = draw.deal("size", SIZES)
        turn = draw.index // len(SIZES)
        script_name = draw.series or draw.deal(f"script {dealt_size}", tuple(SCRIPTS), turn)
        script = SCRIPTS[script_name]
        turn //= len(SCRIPTS)
        contrast = (
            "high" if draw.series else draw.deal(f"contrast {dealt_size} {script_name}", tuple(INKS), turn)
        )
        turn //= len(INKS)
        font = draw.deal(f"font {dealt_size} {script_name} {contrast}", script.fonts, turn)

        level = dealt_size if draw.level is None else draw.level
        text = "".join(draw.rng("text").sample(script.characters, script.length))
        image = Image.new("RGB", CANVAS, PAPER)
        corner = place(text_size(text, font, float(level)), draw.rng("place"))
        box = draw_text(image, corner, text, font, float(level), (INKS[contrast],) * 3)
        attributes = {"script": script_name, "contrast": contrast, "font": font, "box": box}
        return Draft([image], self.prompt_for(Task(script=script_name)), text, level, attributes)

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        return super().metrics(outcomes) | scores_by(outcomes, ("script", "contrast", "font"))

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        case = outcome.case
        if case.attributes.get("contrast") == "high" and "script" in case.attributes:
            yield Trial(float(case.level), outcome.grade.score == 1, 0.0, case.attributes["script"])

    def chance(self, case: Case) -> float:
        script = SCRIPTS.get(self.task(case).script)
        return (1 - EXACT_WEIGHT) / len(script.characters) if script else 0.0

    def guess(self, prompt: str, rng: Random) -> str:
        script = SCRIPTS.get(self.task_in(prompt).script)
        if script is None:
            return super().guess(prompt, rng)
        # One character throughout: it is right in one place wherever the line holds it.
        return f"Answer: {rng.choice(script.characters) * script.length}"

    def cues(self, case: Case) -> Mapping[str, float]:
        return ink_cues(case.images[0].open())

    def flaw(self, case: Case) -> str | None:
        font = case.attributes.get("font")
        if font and not covers(font, case.truth):
            return f"the font {font} lacks a character of the line"
        image = case.images[0].open()
        if (depth := ink_depth(image)) < (LEAST_INK_DEPTH if float(case.level) >= VISIBLE_FROM else 1):
            return f"the darkest pixel is only {depth} of 255 below the paper"
        return margin_flaw(image)

    def oracle_reply(self, question: Question) -> str:
        """Match the script's glyphs against the only ink on the page."""
        script, image = SCRIPTS.get(self.task_in(question.prompt).script), decode_png(question.images[0])
        text = script and read_line(image, script.characters, script.length, script.fonts, self.axis.bounds)
        return f"Answer: {text}" if text else "I see no line that I can read."


TRACK = TextRead()
