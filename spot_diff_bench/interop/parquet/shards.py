"""Our own parquet schema, which holds any track's cases without loss."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, Json

from spot_diff_bench.core.case import Case, Level, Size
from spot_diff_bench.core.files import FORMAT, to_json, validate
from spot_diff_bench.core.images import Picture
from spot_diff_bench.datasets.records import CANARY, case_from_record
from spot_diff_bench.interop.parquet.table import SUFFIX, Row, image_cell, write_rows

CASES_A_SHARD = 100
SHARD_PATTERN = f"test-*{SUFFIX}"
IMAGE_COLUMNS = ("images",)
COLUMNS = {
    "id": "string",
    "track": "string",
    "prompt": "string",
    "images": "image[]",
    "truth": "string",
    "level": "string",
    "attributes": "string",
    "canary": "string",
}
REQUIRED = ("id", "track", "prompt", "images", "truth", "level")


class _Values(BaseModel):
    """Their shapes differ from case to case, which a parquet column cannot hold."""

    truth: Json[Any]
    attributes: Json[dict[str, Any]] | None = None


def shard_path(folder: Path, number: int) -> Path:
    return folder / f"test-{number:05d}{SUFFIX}"


def write_shard(
    sink: BinaryIO, cases: Iterable[Case], note: Mapping[str, Any], is_frozen: Callable[[Case], bool]
) -> None:
    write_rows(sink, COLUMNS, (_row(case, is_frozen(case)) for case in cases), {"format": FORMAT, **note})


def case_from_row(row: Row, pictures: Sequence[Picture], size: Size, where: str) -> Case:
    values = validate(_Values, row, where)
    record = {
        **row,
        "pixels": [picture.digest for picture in pictures],
        "size": size,
        "truth": values.truth,
        "level": _level(row["level"]),
        "attributes": values.attributes or {},
    }
    return replace(case_from_record(record, Path(), where), images=tuple(pictures))


def _row(case: Case, frozen: bool) -> Row:
    return {
        "id": case.id,
        "track": case.track,
        "prompt": case.prompt,
        "images": list(map(image_cell, case.images)),
        "truth": to_json(case.truth),
        "level": str(case.level),
        "attributes": to_json(case.attributes),
        "canary": CANARY if frozen else None,
    }


def _level(cell: Any) -> Level:
    level: Level = cell
    with suppress(TypeError, ValueError, RecursionError):
        if type(number := json.loads(cell)) in (int, float):
            level = number
    return level
