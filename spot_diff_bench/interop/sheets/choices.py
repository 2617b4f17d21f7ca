"""A row's options, and which of them its answer names."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from spot_diff_bench.answers.declared.values import option_labels
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.cells import as_list, is_empty, text_of
from spot_diff_bench.interop.sheets.values import quoted
from spot_diff_bench.tracks.own.words import folded

MAX_OPTIONS = 1000
BY_TEXT, BY_LETTER, FROM_0, FROM_1 = "its text", "its letter", "its number from 0", "its number from 1"
_LABEL = re.compile(r"(?:^|(?<=\s))\(?([A-Za-z])[.):]\s+")


def options_in(cell: Any) -> list[str]:
    """From a list, an object, several columns, or one text with a separator."""
    items = list(cell.values()) if isinstance(cell, dict) else as_list(cell)
    if items is None:
        text = text_of(cell, "the list of options")
        separator = next((mark for mark in "\n|;" if mark in text), ",")
        lead, labelled = split_options(text)
        items = (
            [each.rstrip(separator) for each in labelled] if labelled and not lead else text.split(separator)
        )
    while items and is_empty(items[-1]):
        items = items[:-1]
    options = [" ".join(text_of(item, "an option before the last").split()) for item in items]
    labels = [_LABEL.match(option) for option in options]
    if [label and label[1].upper() for label in labels] == option_labels(len(options)):
        options = [_LABEL.sub("", option, count=1) for option in options]
    return options


def split_options(text: str) -> tuple[str, list[str]]:
    """What comes before a list "A. ... B. ...", and that list's options, if there is one."""
    labels: list[re.Match[str]] = []
    for label in _LABEL.finditer(text):
        if label[1].upper() == "A":
            labels = [label]
        elif labels and ord(label[1]) == ord(labels[-1][1]) + 1:
            labels.append(label)
    ends = [*(label.start() for label in labels[1:]), len(text)]
    options = [text[label.end() : end].strip() for label, end in zip(labels, ends, strict=False)]
    if len(options) < 2:
        return text, []
    # A line after the last option belongs to the question.
    options[-1], _, closing = options[-1].partition("\n")
    return f"{text[: labels[0].start()].strip()}\n{closing}".strip(), [
        " ".join(each.split()) for each in options
    ]


def check_options(options: Sequence[str]) -> None:
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise InputError(f"a choice needs 2 to {MAX_OPTIONS:,} options, and it has {len(options):,}.")
    if len(set(options)) < len(options):
        raise InputError("two of its options are the same.")


def readings(answer: str, options: Sequence[str]) -> dict[str, int]:
    """The option that the answer names, under each way of naming one."""
    found, labels = {}, option_labels(len(options))
    alike = [index for index, option in enumerate(options) if folded(option) == folded(answer)]
    if answer in options or len(alike) == 1:
        found[BY_TEXT] = options.index(answer) if answer in options else alike[0]
    letter = re.fullmatch(r"(?i)(?:option )?\(?([a-z]{1,3})(?:[.):]\s*(.*))?", answer)
    if letter and letter[1].upper() in labels:
        index = labels.index(letter[1].upper())
        if not letter[2] or folded(letter[2]) == folded(options[index]):
            found[BY_LETTER] = index
    if re.fullmatch(r"[0-9]{1,4}", answer):
        places = {FROM_0: int(answer), FROM_1: int(answer) - 1}
        found |= {way: place for way, place in places.items() if 0 <= place < len(options)}
    return found


def shared_ways(rows: Iterable[dict[str, int]]) -> set[str]:
    """The ways of naming an option that a file uses.

    The answer 2 among the options 2, 3 and 4 is told from a position only by the file's other rows.
    """
    ways = {BY_TEXT, BY_LETTER, FROM_0, FROM_1}.intersection(*filter(None, rows))
    return ways & {BY_TEXT, BY_LETTER} or ways or {BY_TEXT, BY_LETTER}


def chosen_label(answer: str, options: Sequence[str], ways: set[str]) -> str:
    labels = option_labels(len(options))
    found = {way: labels[index] for way, index in readings(answer, options).items() if way in ways}
    if not found:
        raise InputError(
            f"the answer {quoted(answer)} is neither one of its options nor a letter from A to {labels[-1]}."
        )
    if len(set(found.values())) > 1:
        meanings = " or ".join(f"{label} by {way}" for way, label in found.items())
        raise InputError(
            f"the answer {quoted(answer)} may be option {meanings}. "
            "Write the letter and the text, as in 'B. cat'."
        )
    return next(iter(found.values()))
