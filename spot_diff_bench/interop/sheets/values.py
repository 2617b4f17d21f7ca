"""What the steps of an import hand to each other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted, listing, one_line

MAX_ROWS = 200_000
MAX_CHARS = 64 << 20
KINDS = ("choice", "yes_no", "number", "text", "boxes", "point")


@dataclass(frozen=True)
class Settings:
    """The arguments of `import_cases`, which describes them."""

    images: Path | None
    columns: Mapping[str, str | Sequence[str]]
    sheet: str | None
    question: str | None
    kind: str | None
    tolerance: float | str | None
    decimal: str | None
    box_format: str
    boxes_on: str | None
    higher_is_easier: bool
    max_side: int | None


@dataclass(frozen=True)
class Row:
    where: str
    """As the user's own program numbers it: "row 7"."""
    cells: Mapping[str, Any]
    """By role, without the empty ones. "image" holds a list."""
    image_size: Size | None = None
    """The size that the file gives for the image."""


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    columns: Mapping[str, Sequence[str]]
    """The names of the columns that were found for each role."""
    notes: list[str]
    """What was decided in reading it."""
    semicolons: bool = False


@dataclass
class Faults:
    """Each bad row, so that all can be mended in one go."""

    places: dict[str, dict[str, None]] = field(default_factory=dict)
    """By cause."""

    def add(self, where: str, cause: str) -> None:
        self.places.setdefault(one_line(cause), {})[where] = None

    @contextmanager
    def at(self, where: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(where, str(error))

    def raise_any(self, path: Path) -> None:
        if self.places:
            rows = {where for places in self.places.values() for where in places}
            lines = [f"{', '.join(places)}: {cause}" for cause, places in self.places.items()]
            lines.sort(
                key=lambda line: [part.zfill(9) for part in line.replace(":", ",").split(",")[0].split()]
            )
            raise InputError(
                f"{path} has {counted(len(rows), 'bad row')}, so nothing was written:\n"
                f"{listing(lines, len(lines))}"
            )


def quoted(value: Any) -> str:
    return f"'{one_line(str(value), 80)}'"
