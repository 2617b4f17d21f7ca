"""Bring your own cases."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.build import import_file
from spot_diff_bench.interop.sheets.columns import check_roles
from spot_diff_bench.interop.sheets.placing import FRAMES
from spot_diff_bench.interop.sheets.summary import Imported
from spot_diff_bench.interop.sheets.truths import kind_named
from spot_diff_bench.interop.sheets.values import Settings

_DECIMALS = {"point": ".", "comma": ","}


def import_cases(
    path: str | PathLike[str],
    out: str | PathLike[str],
    *,
    images: str | PathLike[str] | None = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    sheet: str | None = None,
    question: str | None = None,
    kind: str | None = None,
    tolerance: float | str | None = None,
    decimal: str | None = None,
    box_format: str = "xyxy",
    boxes_on: str | None = None,
    higher_is_easier: bool = False,
    max_side: int | None = None,
) -> Imported:
    """Make a dataset folder of a CSV, TSV, Excel, JSONL or COCO file and the images that it names.

    If any row is bad, an `InputError` lists them all and nothing is written.

    Args:
        images: The folder of the images. By default, that of the file.
        columns: Names for the columns that are not found, by role: `{"answer": "Solution"}`.
        sheet: Which of an Excel file's sheets.
        question: For the rows that have none. "{group}" stands for the row's group.
        kind: For the rows that have none: choice, yes_no, number, text, boxes or point.
        tolerance: For the numbers and points that have none: 0.5, or "5%".
        decimal: "point" or "comma", where a number such as 1,234 could be read both ways.
        box_format: "xyxy" or "xywh".
        boxes_on: "upright" or "raw": whether boxes were drawn after or before a photo's EXIF rotation.
        higher_is_easier: Of levels that are numbers.
        max_side: Shrink larger images to this many pixels.
    """
    for name, value, allowed in (
        ("decimal", decimal, (*_DECIMALS, None)),
        ("box_format", box_format, ("xyxy", "xywh")),
        ("boxes_on", boxes_on, (*FRAMES, None)),
    ):
        if value not in allowed:
            raise InputError(f"{name} must be {allowed[0]} or {allowed[1]}, not {value!r}.")
    if max_side is not None and (type(max_side) is not int or max_side < 1):
        raise InputError(f"max_side must be a whole number from 1 up, not {max_side!r}.")
    folder = None if images is None else Path(images).expanduser()
    if folder and not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    check_roles(columns or {})
    settings = Settings(
        images=folder,
        columns=columns or {},
        sheet=sheet,
        question=question,
        kind=kind and kind_named(kind),
        tolerance=tolerance,
        decimal=_DECIMALS.get(decimal or ""),
        box_format=box_format,
        boxes_on=boxes_on,
        higher_is_easier=higher_is_easier,
        max_side=max_side,
    )
    return import_file(Path(path).expanduser(), Path(out).expanduser(), settings)
