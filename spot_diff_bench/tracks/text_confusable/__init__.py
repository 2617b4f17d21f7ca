"""text_confusable: which of two or three lookalike glyphs is shown?"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from PIL import Image

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.tracks.base import Track
from spot_diff_bench.tracks.drawing.text import covers
from spot_diff_bench.tracks.kit.ink import PAPER, ink_cues, ink_of, margin_flaw, place
from spot_diff_bench.tracks.kit.tallies import confusion, scores_by
from spot_diff_bench.tracks.prompts import Slot, Task, three_wordings
from spot_diff_bench.tracks.text_confusable.lookalikes import (
    FAMILIES,
    LEAST_CLEAR_PIXELS,
    SIZES,
    clear_pixels,
    deal_card,
    glyph_image,
)
from spot_diff_bench.tracks.values import CANVAS, Axis, Draft, Draw, Outcome, Trial, Variant, Wording

MARKER = "Which candidate is the middle symbol?"
_CANDIDATE_LINE = r'^- "(.+?)" \((.+)\)$'
TEMPLATES = three_wordings(
    "The image shows three symbols in a row, with gaps between them. They may be small. The outer two "
    "only show the font and its size. The middle one is one of these lookalike candidates:\n"
    f"{{candidates}}\n{MARKER}",
    "that symbol",
    standard="End your reply with a last line in this form:\nAnswer: <the candidate, copied exactly>",
    plain=f"The image shows three symbols in a row. {MARKER}\n{{candidates}}",
)


def _read_candidates(task: Task, lines: str) -> Task:
    return replace(task, options={**task.options, **dict(re.findall(_CANDIDATE_LINE, lines, re.MULTILINE))})


def _write_candidates(task: Task) -> str:
    return "\n".join(f'- "{candidate}" ({name})' for candidate, name in task.options.items())


SLOTS = {
    "candidates": Slot(rf"{_CANDIDATE_LINE}(?:\n{_CANDIDATE_LINE})*", _read_candidates, _write_candidates)
}


def read_symbol(names: Mapping[str, str], reply: str) -> str | None:
    """The candidate that a reply gives, as itself or by its name in the prompt, or else another symbol."""
    if candidate := parse_reply("text", reply, options=list(names)) or _by_name(names, reply):
        return str(candidate)
    said = str(parse_reply("text", reply) or "")
    named = [candidate for candidate, name in names.items() if said.lower() in name.lower().split(", ")]
    if len(named) == 1:
        return named[0]
    # A symbol that was not on offer is a wrong answer, not a missing one.
    return said if len(said) == 1 and said not in names else None


def _by_name(names: Mapping[str, str], reply: str) -> str | None:
    """The candidate that prose gives by its whole name."""
    text = reply
    for candidate, name in names.items():
        text = f'"{candidate}"'.join(re.split(rf'(?i)"?(?<![\w-]){re.escape(name)}(?![\w-])"?', text))
    if text == reply:
        return None
    found: str | None = parse_reply("text", text, options=list(names))
    # A rival may be offered in a word of its name alone: "open or closed padlock".
    rivals = _words(" ".join(names.values())) - _words(names.get(found or "", ""))
    return None if rivals & _words(text) else found


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


GAP = 0.6
"""Between the symbols, in ems."""


class TextConfusable(Track):
    name = "text_confusable"
    summary = "Say which lookalike letter, Chinese character or emoji is shown."
    marker = MARKER
    prompt_templates = TEMPLATES
    prompt_slots = SLOTS
    axis = Axis(
        "glyph size",
        "px",
        SIZES,
        (8, 96),
        "tells {series} lookalikes apart down to {level}",
        step=1 / 8,
        title="Smallest lookalikes told apart",
        lead="tells lookalikes apart {times} smaller",
    )
    series = tuple(FAMILIES)
    captions = {
        "by_script": "Accuracy by script",
        "by_font": "Accuracy by font",
        "by_set": "Accuracy by set of lookalikes",
        "confusion": "Shown (rows) and answered (columns)",
    }

    def make(self, draw: Draw) -> Draft:
        card, size = deal_card(draw)
        rng = draw.rng("neighbours")
        neighbours = [rng.choice(characters) for characters in FAMILIES[card.script].neighbours]
        rng.shuffle(neighbours)
        left, right = (glyph_image(text, card.font, size) for text in neighbours)
        glyphs = {text: glyph_image(text, card.font, size) for text in card.candidates}

        # The neighbours stand in the same places whichever candidate is shown.
        slot = max(glyph.width for glyph in glyphs.values()) + 2 * round(GAP * size)
        x, y = place((left.width + slot + right.width, left.height), draw.rng("place"))
        shown = glyphs[card.truth]
        shown_x = x + left.width + (slot - shown.width) // 2
        image = Image.new("RGB", CANVAS, PAPER)
        for glyph, glyph_x in ((left, x), (shown, shown_x), (right, x + left.width + slot)):
            image.paste(glyph, (glyph_x, y))

        attributes = {
            "script": card.script,
            "font": card.font,
            "set": "/".join(card.lookalikes.names),
            "box": (shown_x, y, shown_x + shown.width, y + shown.height),
        }
        prompt = self.prompt_for(
            Task(options={text: card.lookalikes.names[text] for text in card.candidates})
        )
        return Draft([image], prompt, card.truth, size if draw.level is None else draw.level, attributes)

    def wordings(self, case: Case, variant: Variant) -> Sequence[Wording]:
        task = self.task(case)
        return [self.wording_for(task, variant, partial(read_symbol, task.options))]

    def metrics(self, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        table = confusion(outcomes, lambda outcome: outcome.answer in self.task(outcome.case).options)
        return {**scores_by(outcomes, ("script", "font", "set")), "confusion": table}

    def trials(self, outcome: Outcome) -> Iterable[Trial]:
        case = outcome.case
        if "script" in case.attributes:
            yield Trial(
                float(case.level), outcome.grade.score == 1, self.chance(case), case.attributes["script"]
            )

    def chance(self, case: Case) -> float:
        candidates = self.task(case).options
        return 1 / len(candidates) if candidates else 0.0

    def guess(self, prompt: str, rng: Random) -> str:
        candidates = list(self.task_in(prompt).options)
        return f"Answer: {rng.choice(candidates)}" if candidates else super().guess(prompt, rng)

    def options(self, case: Case) -> Mapping[str, str]:
        return {text: f"{text} ({name})" for text, name in self.task(case).options.items()}

    def cues(self, case: Case) -> Mapping[str, float]:
        return ink_cues(case.images[0].open())

    def flaw(self, case: Case) -> str | None:
        image = case.images[0].open()
        font, box = case.attributes.get("font"), case.attributes.get("box")
        if font and box:
            candidates = self.task(case).options
            if not covers(font, "".join(candidates)):
                return f"the font {font} lacks a candidate"
            shown = ink_of(image.crop(box))[0]
            for rival in (text for text in candidates if text != case.truth):
                count = clear_pixels(shown, ink_of(glyph_image(rival, font, float(case.level)))[0])
                if count < LEAST_CLEAR_PIXELS:
                    return f"only {count} pixels clearly tell {case.truth} from {rival}"
        return margin_flaw(image)

    def oracle_reply(self, question: Question) -> str:
        from spot_diff_bench.tracks.text_confusable.oracle import answer

        return answer(question, self.task_in(question.prompt))


TRACK = TextConfusable()
