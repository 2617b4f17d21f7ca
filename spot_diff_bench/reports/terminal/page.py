"""Lines of styled text that wrap."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from spot_diff_bench.core.messages import visible

WIDEST = 100


class Page:
    """Prints only plain text, so that nothing from a model or a file acts as markup or as a control code."""

    def __init__(self, console: Console | None) -> None:
        self._console = console or Console()
        self._width = min(self._console.width, WIDEST)

    def line(self, *pieces: str | tuple[str, str]) -> None:
        """Each piece is a text, or a text and its style."""
        text = Text()
        for piece in pieces:
            words, style = (piece, "") if isinstance(piece, str) else piece
            text.append(self._visible(words), style)
        text.rstrip()
        self._console.print(text, soft_wrap=True)

    def flow(self, items: Iterable[str], *, lead: str = "", gap: str = " ", style: str = "") -> None:
        """Items that wrap, whole, under the first of them."""
        current = ""
        for item in map(self._visible, items):
            if current and cell_len(lead + current + gap + item) > self._width:
                self.line(lead, (current, style))
                lead, current = " " * cell_len(lead), ""
            current += gap + item if current else item
        if current:
            self.line(lead, (current, style))

    def warnings(self, warnings: Sequence[str]) -> None:
        if warnings:
            self.line()
        for warning in warnings:
            self.flow(warning.split(), lead="Warning: ", style="yellow")

    def _visible(self, text: str) -> str:
        encoding = self._console.encoding
        return visible(text).encode(encoding, "backslashreplace").decode(encoding)


def figure(value: Any, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}" if isinstance(value, float) else str(value)
