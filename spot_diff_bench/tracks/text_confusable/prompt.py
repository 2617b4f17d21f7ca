"""The prompt that lists the candidates, written and read back."""

import re
from collections.abc import Mapping

MARKER = "Which candidate is the middle symbol?"
_CANDIDATE_LINE = re.compile(r'^- "(.+?)" \((.+)\)$', re.MULTILINE)


def write_prompt(names: Mapping[str, str]) -> str:
    listing = "".join(f'- "{candidate}" ({name})\n' for candidate, name in names.items())
    return (
        "The image shows three symbols in a row, with gaps between them. They may be small. The outer two "
        "only show the font and its size. The middle one is one of these lookalike candidates:\n"
        f"{listing}{MARKER}\n"
        "End your reply with a last line in this form:\nAnswer: <the candidate, copied exactly>"
    )


def candidates_in(prompt: str) -> dict[str, str]:
    """Each candidate with its name, in the prompt's order."""
    return dict(_CANDIDATE_LINE.findall(prompt))
