"""Numbers, lists and other people's text, as they stand in a message."""

import re
from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(cost: float) -> str:
    return f"${cost:,.{2 if cost >= 1 else 4}f}"


def listing(lines: Sequence[str], most: int = 20) -> str:
    """Indented lines, with a count of those past the first few."""
    rest = [f"... and {len(lines) - most:,} more"] if len(lines) > most else []
    return "\n".join(f"  {line}" for line in [*lines[:most], *rest])


def visible(text: str) -> str:
    """The text on one line, with control and direction characters written out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def code_span(text: str) -> str:
    """Markdown in which no text is markup, a link or a mention."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " if "`" in text else ""
    return f"{fence}{space}{text}{space}{fence}"


def one_line(text: str, limit: int = 500) -> str:
    """Another's words, short and safe to print."""
    line = visible(" ".join(text[: 4 * limit].split()))
    return line if len(line) <= limit else f"{line[:limit]}..."
