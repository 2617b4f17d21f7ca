"""The four-way question: how it is written, read back and rotated."""

import re
from collections.abc import Sequence

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.tracks.values import Wording

LETTERS = "ABCD"
NO_DIFFERENCE = "There is no difference between the two images."
MARKER = "Which one of these statements about the two images is true?"

_OPTION = re.compile(rf"^([{LETTERS}])\. (.+)$", re.MULTILINE)


def write_prompt(options: Sequence[str]) -> str:
    lines = "\n".join(f"{letter}. {text}" for letter, text in zip(LETTERS, options, strict=True))
    return (
        "Compare image 1 (before) with image 2 (after). At most one thing changed, and the change may be "
        f"slight. Directions are as you see them in the images.\n{MARKER}\n\n{lines}\n\n"
        "End your reply with a last line in this form:\nAnswer: <letter>"
    )


def options_in(prompt: str) -> dict[str, str]:
    """Each letter of a prompt, with its statement."""
    return dict(_OPTION.findall(prompt))


def rotated(prompt: str, turns: int) -> Wording:
    """The question with its options moved `turns` places up. Answers keep the stored prompt's letters."""
    options = options_in(prompt)
    order = LETTERS[turns:] + LETTERS[:turns]
    texts = [options[letter] for letter in order]
    stored = dict(zip(LETTERS, order, strict=True))

    def read(reply: str) -> str | None:
        return stored.get(parse_reply("choice", reply, options=texts))

    def write(letter: str) -> str:
        return f"Answer: {LETTERS[order.index(letter)]}"

    shown = _OPTION.sub(lambda line: f"{line[1]}. {options[stored[line[1]]]}", prompt)
    return Wording(shown, read, write, no_difference=write(order[texts.index(NO_DIFFERENCE)]))
