"""The four-way question."""

from dataclasses import replace

from spot_diff_bench.tracks.prompts import Slot, Task, Templates, described_ending, write_prompt

LETTERS = "ABCD"
NO_DIFFERENCE = "There is no difference between the two images."
MARKER = "Which one of these statements about the two images is true?"

_OPTIONS = "\n".join(f"{letter}. {{{letter}}}" for letter in LETTERS)
_QUESTION = (
    "Compare image 1 (before) with image 2 (after). At most one thing changed, and the change may be "
    f"slight. Directions are as you see them in the images.\n{MARKER}\n\n{_OPTIONS}\n"
)
TEMPLATES: Templates = {
    "standard": f"{_QUESTION}\nEnd your reply with a last line in this form:\nAnswer: <letter>",
    "described": f"{_QUESTION}\n{described_ending('its letter')}",
    "plain": f"{_QUESTION}\nReply with the letter only.",
}


def _option(letter: str) -> Slot:
    return Slot(
        rf"(?<=^{letter}\. ).+",
        lambda task, statement: replace(task, options={**task.options, letter: statement}),
        lambda task: task.options[letter],
        varies=True,
    )


SLOTS = {letter: _option(letter) for letter in LETTERS}


def standard_prompt(statements: list[str]) -> str:
    task = Task(options=dict(zip(LETTERS, statements, strict=True)))
    return write_prompt(task, "standard", TEMPLATES, SLOTS)


def no_difference_letter(task: Task) -> str:
    return next(letter for letter, statement in task.options.items() if statement == NO_DIFFERENCE)
