"""Styled lines, paragraphs and tables that fit the terminal."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from spot_diff_bench.core.messages import visible

WIDEST = 100
GAP = 2
"""Between the columns of a table."""
_NARROWEST_WRAPPED = 12
Piece: TypeAlias = str | tuple[str, str]
"""A text, or a text and its style."""


class Page:
    """Prints only plain text, so that nothing from a model or a file acts as markup or as a control code."""

    def __init__(self, console: Console | None) -> None:
        self._console = console or Console()
        self.width = min(self._console.width, WIDEST)

    def line(self, *pieces: Piece) -> None:
        self._print(Text().join(map(self._text, pieces)))

    def table(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[Piece]],
        *,
        left: Collection[int] = (0,),
        wrap: Collection[int] = (),
    ) -> None:
        """Columns are flush right unless they are among `left`. Nothing is ever cut off.

        Where the table is too wide, its headings wrap, and then the columns of `wrap`.
        """
        heads, cells = list(map(self._text, headings)), [list(map(self._text, row)) for row in rows]
        widths = [max((row[place].cell_len for row in cells), default=0) for place in range(len(heads))]
        gaps = GAP * (len(heads) - 1)
        fits = gaps + sum(map(max, widths, (head.cell_len for head in heads))) <= self._console.width
        table = Table(box=None, padding=(0, GAP, 0, 0), pad_edge=False, header_style="bold")
        least = gaps
        for place, head in enumerate(heads):
            words = [head.plain] if fits else head.plain.split()
            width = max([widths[place], *map(cell_len, words)])
            least += min(width, _NARROWEST_WRAPPED) if place in wrap else width
            table.add_column(
                head,
                justify="left" if place in left else "right",
                overflow="fold",
                width=None if place in wrap else width,
            )
        for row in cells:
            table.add_row(*row)
        options = self._console.options.update_width(max(self._console.width, least))
        for line in self._console.render_lines(table, options, pad=False):
            self._print(Text.assemble(*((segment.text, segment.style or "") for segment in line)))

    def flow(self, items: Iterable[str], *, lead: str = "", gap: str = " ", style: str = "") -> None:
        """Items that wrap, whole, under the first of them."""
        current = ""
        for item in map(self._visible, items):
            if current and cell_len(lead + current + gap + item) > self.width:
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

    def _text(self, piece: Piece) -> Text:
        words, style = (piece, "") if isinstance(piece, str) else piece
        return Text(self._visible(words), style)

    def _print(self, text: Text) -> None:
        text.rstrip()
        self._console.print(text, soft_wrap=True)

    def _visible(self, text: str) -> str:
        encoding = self._console.encoding
        return visible(text).encode(encoding, "backslashreplace").decode(encoding)


def figure(value: Any, digits: int = 3) -> str:
    if value is None:
        return "-"
    return f"{value:.{digits}f}" if isinstance(value, float) else str(value)
