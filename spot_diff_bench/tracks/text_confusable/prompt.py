"""The prompt that lists the candidates, and the reading of a reply to it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from spot_diff_bench.answers import parse_reply
from spot_diff_bench.tracks.prompts import Slot, Task, three_wordings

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
