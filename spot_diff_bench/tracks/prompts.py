"""What a case asks, as data: how it is read from a prompt, and how a prompt is written from it.

A track's prompts are templates, one for each wording, with slots such as {target} for what differs between
cases. A `Slot` both finds its part in a prompt and writes it, so the two cannot drift apart.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from spot_diff_bench.core.case import COORDS, Coords, Size
from spot_diff_bench.tracks.values import CANVAS, WordingName

Templates: TypeAlias = Mapping[WordingName, str]


class Piece(NamedTuple):
    """A stretch of a prompt: fixed words, or what stands in a slot."""

    text: str
    slot: str | None = None


@dataclass(frozen=True)
class Task:
    """What a prompt asks. It holds nothing that a model is not told."""

    target: str = ""
    """What to count, click or look up."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Each answer that the prompt lists, with the words that stand beside it."""
    script: str = ""
    """The script of a text to transcribe."""
    size: Size = CANVAS
    """Of the image that boxes and points lie in."""
    coords: Coords = "pixel"
    fine: bool = False
    """The prompt warns of a change finer than a pixel."""
    pieces: tuple[Piece, ...] = field(default=(), repr=False)
    """The prompt that this was read from. Empty for a case that is being made."""

    def has_slot(self, name: str) -> bool:
        return any(piece.slot == name for piece in self.pieces)

    def split_at(self, words: str) -> "tuple[Task, Task]":
        """The task with the pieces before these words last occur, and with those from there on."""
        for place, (text, slot) in reversed(list(enumerate(self.pieces))):
            before, found, after = text.rpartition(words)
            if found and not slot:
                head, tail = (
                    (*self.pieces[:place], Piece(before)),
                    (Piece(found + after), *self.pieces[place + 1 :]),
                )
                return replace(self, pieces=head), replace(self, pieces=tail)
        return self, replace(self, pieces=())

    def template(self) -> str:
        return "".join(f"{{{slot}}}" if slot else text for text, slot in self.pieces)


@dataclass(frozen=True)
class Slot:
    """A part of a prompt that depends on the task."""

    pattern: str
    """A regular expression that finds the part in every wording."""
    read: Callable[[Task, str], Task] = lambda task, text: replace(task, target=text)
    write: Callable[[Task], str] = lambda task: task.target
    varies: bool = False
    """A run's settings change it, so it is written anew even in a prompt that a user has edited."""


def read_task(prompt: str, slots: Mapping[str, Slot]) -> Task:
    return _read_task(prompt, tuple(slots.items()))


@lru_cache(maxsize=1024)
def _read_task(prompt: str, named_slots: tuple[tuple[str, Slot], ...]) -> Task:
    """Most of a track's cases share a few prompts, and scoring reads each case's several times."""
    slots = dict(named_slots)
    task, pieces, end = Task(coords=_coords_in(prompt)), [], 0
    pattern = "|".join(f"(?P<{name}>{slot.pattern})" for name, slot in slots.items())
    for found in re.finditer(pattern, prompt, re.MULTILINE) if slots else ():
        name = str(found.lastgroup)
        task = slots[name].read(task, found[0])
        pieces += [Piece(prompt[end : found.start()]), Piece(found[0], name)]
        end = found.end()
    return replace(task, pieces=(*pieces, Piece(prompt[end:])))


def write_prompt(task: Task, wording: WordingName, templates: Templates, slots: Mapping[str, Slot]) -> str:
    """The track's prompt in this wording. A prompt that the track did not write keeps its own words."""
    if not task.pieces or task.template() == templates.get("standard"):
        template = templates.get(wording, templates["standard"])
        return re.sub(r"\{(\w+)\}", lambda name: slots[name[1]].write(task), template)
    return "".join(
        slots[slot].write(task) if slot and slots[slot].varies else text for text, slot in task.pieces
    )


# How a prompt asks for the answer

BEST_GUESS = "If you are not sure, give your best guess."
_ANSWER_FORM = re.compile(r"\n(?:End [^\n]*(?:\nAnswer:|word Answer)|Reply with )[^\n]*\Z")


def three_wordings(
    question: str, answer: str, *, standard: str, plain: str | None = None
) -> dict[WordingName, str]:
    """Templates that end by asking for an answer, such as "the number".

    `standard` is the frozen ending. `plain` takes the question's place for weak models.
    """
    return {
        "standard": f"{question}\n{standard}",
        "described": f"{question}\n{described_ending(answer)}",
        "plain": f"{plain or question}\nReply with {answer} only.",
    }


def with_notation(templates: Templates, slots: Mapping[str, Slot]) -> dict[WordingName, str]:
    """Templates whose {notation} is the first of `BOX_SLOTS` or `POINT_SLOTS`, or in words the second."""
    in_symbols, in_words = slots
    return {
        wording: f"{{{in_symbols if wording == 'standard' else in_words}}}".join(text.split("{notation}"))
        for wording, text in templates.items()
    }


def answer_line(placeholder: str) -> str:
    return f"End with a line of the form\nAnswer: <{placeholder}>"


def described_ending(answer: str) -> str:
    return f"End with a line that has the word Answer and a colon, followed by {answer}."


def without_option(prompt: str, letter: str) -> str:
    """A lettered list loses this letter's line. The other options keep their letters."""
    return re.sub(rf"(?m)^\(?{letter}[.)] .*\n?", "", prompt, count=1)


def for_a_person(task: Task) -> str:
    """The prompt without how to write a reply, for someone who types the bare answer or clicks."""
    shown = "".join(text for text, slot in task.pieces if slot not in POINT_SLOTS)
    return _ANSWER_FORM.sub("", shown).rstrip()


# How a prompt states the convention for boxes and points

_SCALES: dict[Coords, str] = {
    "pixel": "in pixels",
    "norm1000": "on a scale of 0 to 1000 across each side of the image",
    "norm1000_yx": "on a scale of 0 to 1000 across each side of the image",
    "norm1": "as fractions, from 0 to 1, of the image's width and height",
}


@dataclass(frozen=True)
class _Notation:
    """One way to name the numbers of a box or a point."""

    lead: str
    x_first: str
    y_first: str

    def convention(self, coords: Coords) -> str:
        return f"{self.y_first if coords == 'norm1000_yx' else self.x_first} {_SCALES[coords]}"

    def write(self, task: Task) -> str:
        lead = self.lead.format(*task.size)
        return f"{lead} {self.convention(task.coords)}, with the origin at the top left."

    def slot(self) -> Slot:
        lead = self.lead.replace(".", r"\.").format(r"\d+", r"\d+")
        conventions = "|".join(re.escape(self.convention(coords)) for coords in COORDS)
        pattern = rf"{lead} (?:{conventions}), with the origin at the top left\."
        return Slot(pattern, _read_size, self.write, varies=True)


def _read_size(task: Task, sentence: str) -> Task:
    width, height, *_ = map(int, re.findall(r"\d+", sentence))
    return replace(task, size=(width, height))


_BOX_LEAD = "Each image is {} pixels wide and {} pixels high. Write a box as"
_POINT_LEAD = "The image is {} pixels wide and {} pixels high. Write the point as"
# Small models copy "[x1, y1, x2, y2]" as their answer, so the other wordings say it in words.
_BOX = {
    "box_form": _Notation(_BOX_LEAD, "[x1, y1, x2, y2]", "[y1, x1, y2, x2]"),
    "box_in_words": _Notation(
        _BOX_LEAD,
        "four numbers in square brackets: its left, top, right and bottom edges,",
        "four numbers in square brackets: its top, left, bottom and right edges,",
    ),
}
_POINT = {
    "point_form": _Notation(_POINT_LEAD, "[x, y]", "[y, x]"),
    "point_in_words": _Notation(
        _POINT_LEAD,
        "two numbers in square brackets: first x and then y,",
        "two numbers in square brackets: first y and then x,",
    ),
}
BOX_SLOTS = {name: notation.slot() for name, notation in _BOX.items()}
POINT_SLOTS = {name: notation.slot() for name, notation in _POINT.items()}


def _coords_in(prompt: str) -> Coords:
    notations = [*_BOX.values(), *_POINT.values()]
    stated = (coords for coords in COORDS if any(each.convention(coords) in prompt for each in notations))
    return next(stated, "pixel")
