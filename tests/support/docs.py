"""Read the blocks and tables of the docs. tests/support/reader.py runs the blocks."""

import re
import shlex
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from markdown_it import MarkdownIt

from tests.support.facts import ROOT

PAGES = [
    "README.md",
    "CONTRIBUTING.md",
    *sorted(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md")),
]


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    """Empty for an indented block."""
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    def commands(self):
        """The words of each command, as a shell splits them. In a console block they follow `$`."""
        lines = self.text.replace("\\\n", " ").splitlines()
        if self.language == "console":
            lines = [line.removeprefix("$ ") for line in lines if line.startswith("$ ")]
        parts = (groupby(shlex.split(line, comments=True), "&&".__ne__) for line in lines)
        return [list(words) for line in parts for is_command, words in line if is_command]


def page_text(page):
    return (ROOT / page).read_text("utf-8")


@cache
def blocks(page):
    return [
        Block(page, token.map[0] + 1, token.info.strip(), token.content)
        for token in MarkdownIt().parse(page_text(page))
        if token.type in ("fence", "code_block")
    ]


def block(page, snippet):
    """The one block of the page that holds this text."""
    found = [each for each in blocks(page) if snippet in each.text]
    assert len(found) == 1, f"{snippet!r} must be in one block of {page}, and is in {list(map(str, found))}."
    return found[0]


def table(page, heading):
    """The cells of each row, in the page's tables whose first column has this heading."""
    pattern = rf"^\| {re.escape(heading)} \|.*\n.*\n((?:\|.*\n)+)"
    rows = "".join(re.findall(pattern, page_text(page), re.MULTILINE)).splitlines()
    assert rows, f"{page} has no table headed {heading!r}."
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in rows]


def names_in(page, heading):
    """All that is set as code in the first column of those tables."""
    return [name for row in table(page, heading) for name in re.findall("`([^`]+)`", row[0])]
