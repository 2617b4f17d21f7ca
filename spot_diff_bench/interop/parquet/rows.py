"""The case in one exported row, as `datasets`, pandas or pyarrow hands it over."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture
from spot_diff_bench.datasets.images import png_size
from spot_diff_bench.datasets.records import case_from_record
from spot_diff_bench.interop.parquet import shards

_WHERE = "The row"


def case_to_grade(source: Any) -> Case:
    """From a case, a row, or the JSON in a row's `case` or `ground_truth`. A row's images are left unread."""
    if isinstance(source, Case):
        return source
    if isinstance(source, str):
        return _from_json(source)
    if not hasattr(source, "keys"):
        raise InputError(f"Give a Case or a row that `export` wrote, not a {type(source).__name__}.")
    row = dict(source)
    if "case" in row:
        return _from_json(row["case"])
    if isinstance(verl := row.get("reward_model"), Mapping):
        return _from_json(verl.get("ground_truth"))
    if missing := [name for name in shards.REQUIRED if name not in row]:
        raise InputError(
            "The row holds no case. One of `export --format trl` or sft needs its column case, one of verl "
            f"its reward_model, and one of hf also {', '.join(missing)}."
        )
    images = list(row.pop("images"))
    return shards.case_from_row(row, [Picture("")] * len(images), _size(next(iter(images), None)), _WHERE)


def _from_json(text: Any) -> Case:
    try:
        record = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or "images" in record:
        raise InputError(f"{text!r:.60} is not a case as `export` writes it for a trainer.")
    return case_from_record(record, Path(), _WHERE)


def _size(cell: Any) -> Size:
    if hasattr(cell, "width"):
        return cell.width, cell.height
    if isinstance(cell, Mapping) and isinstance(cell.get("bytes"), bytes):
        return png_size(cell["bytes"], "The row's first image")
    raise InputError("The row's first image is neither a PIL image nor PNG bytes, so its size is unknown.")
