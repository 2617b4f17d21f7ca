"""A sweep's folder: an ordinary run folder for each model, and the record that holds its budget."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT, read_json, validate
from spot_diff_bench.stored.run import SETTINGS_FILE

SWEEP_FILE, RUNS_FOLDER, PAGE_FILE = "sweep.json", "runs", "ranking.html"


class SweepRecord(BaseModel):
    """sweep.json."""

    format: int = FORMAT
    command: str
    max_cost: float | None = Field(ge=0)
    """It holds until another is given, so that a forgotten flag costs nothing."""
    seed: int | None
    """Of its eye charts."""
    runs: list[Annotated[str, Field(pattern=r"^[^./\\][^/\\]*$")]]
    """The folders of the models that the file listed last."""


def read_record(out: Path) -> SweepRecord | None:
    if (out / SETTINGS_FILE).exists():
        raise InputError(f"{out} holds one run, and a sweep needs a folder of its own. Choose another --out.")
    path = out / SWEEP_FILE
    return validate(SweepRecord, read_json(path), str(path)) if path.exists() else None


def listed_runs(folder: Path) -> list[Path] | None:
    """Those that have begun. None if this is no sweep's folder."""
    if not (folder / SWEEP_FILE).is_file() or (record := read_record(folder)) is None:
        return None
    return [path for name in record.runs if ((path := folder / RUNS_FOLDER / name) / SETTINGS_FILE).exists()]


def every_run(out: Path) -> list[Path]:
    """With those that the file no longer lists, whose cost still counts."""
    return sorted(path.parent for path in out.glob(f"{RUNS_FOLDER}/*/{SETTINGS_FILE}"))
