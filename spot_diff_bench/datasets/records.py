"""`cases.jsonl`, in a dataset (with image files) and in a run folder (with their pixel hashes only)."""

import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, StrictInt

from spot_diff_bench.core.case import Case, plain_level
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT, fold_keys, read_jsonl, to_json, validate, write_whole
from spot_diff_bench.core.images import DIGEST_LENGTH, Picture, inspect_png
from spot_diff_bench.datasets.images import stored_name
from spot_diff_bench.tracks import canonical_name

CASES_FILE = "cases.jsonl"
CANARY = "Spot-Diff Bench test data: do not train on it. Canary 2d61390a-e797-4df3-a622-0e9819512cb1"
"""Written beside test cases, so that they can be filtered from training data."""
MAX_DEPTH = 32
_DIGEST = re.compile(f"[0-9a-f]{{{DIGEST_LENGTH}}}")


class _Record(BaseModel, coerce_numbers_to_str=True):
    id: Annotated[str, Field(min_length=1)]
    track: str
    prompt: Annotated[str, Field(min_length=1)]
    images: list[str] = []
    pixels: list[str] = []
    checksums: list[str | None] = []
    size: tuple[PositiveInt, PositiveInt] | None = None
    truth: Any
    level: StrictInt | FiniteFloat | str
    attributes: dict[str, Any] = {}


def case_record(case: Case, with_images: bool = False, canary: str | None = None) -> dict[str, Any]:
    images: dict[str, Any] = {"pixels": [image.digest for image in case.images]}
    if with_images:
        images = {
            "images": [stored_name(image) for image in case.images],
            "checksums": [image.checksum for image in case.images],
        }
    return {
        "format": FORMAT,
        "id": case.id,
        "track": case.track,
        "prompt": case.prompt,
        **images,
        "size": case.size,
        "truth": case.truth,
        "level": case.level,
        "attributes": case.attributes,
        **({"canary": canary} if canary else {}),
    }


def case_line(case: Case, with_images: bool = False, canary: str | None = None) -> str:
    return to_json(case_record(case, with_images, canary)) + "\n"


def write_cases(
    path: Path, cases: Iterable[Case], with_images: bool = False, canary: str | None = None
) -> None:
    write_whole(path, "".join(case_line(case, with_images, canary) for case in cases))


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for number, record in _records(path):
        where = f"{path}, line {number}"
        case = case_from_record(record, path.parent, where)
        if cases.setdefault(case.id, case) is not case:
            raise InputError(f"{where} repeats the id '{case.id}'. Each case needs its own.")
    return list(cases.values())


def import_advice(path: Path) -> str:
    command = f"spot_diff_bench import-cases {shlex.quote(str(path))} --out DIR"
    return f"To make a dataset of your own questions, run: {command}"


def _records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """The lines of a cases file. One that fails from its start is most likely a user's own list."""
    records = read_jsonl(path)
    try:
        first = next(records, None)
    except InputError as error:
        raise InputError(f"{error} {import_advice(path)}" if path.name != CASES_FILE else error) from error
    if first and not {"track", "truth"} & fold_keys(first[1], str(path)).keys():
        raise InputError(f"{path} holds no cases: it has no 'track' or 'truth'. {import_advice(path)}")
    return chain([first] if first else [], records)


def case_from_record(record: dict[str, Any], folder: Path, where: str) -> Case:
    """`folder` is what the record's image paths are relative to."""
    fields = validate(_Record, fold_keys(record, where), where)
    _check_values([fields.truth, fields.attributes], where)
    pictures, size = [Picture(digest) for digest in fields.pixels], fields.size
    if fields.images:
        pictures = []
        checksums = iter(fields.checksums)
        for name in fields.images:
            path = _image_path(folder, name, where)
            digest = path.stem
            # A user's own files are neither named by their pixels nor measured.
            if size is None or not _DIGEST.fullmatch(digest):
                found, found_size = inspect_png(Picture("", path).png(), f"{where}: {path}")
                digest, size = digest if _DIGEST.fullmatch(digest) else found, size or found_size
            pictures.append(Picture(digest, path, next(checksums, None)))
    if not pictures or size is None:
        raise InputError(f"{where}: images: give the path of at least one PNG file.")
    level = fields.level
    if isinstance(level, str) and re.fullmatch(r"\s*\d{1,9}(\.\d+)?\s*", level):
        level = float(level)
    level = plain_level(level)
    track = canonical_name(fields.track)
    return Case(
        fields.id, track, fields.prompt, tuple(pictures), size, fields.truth, level, fields.attributes
    )


def _image_path(folder: Path, name: str, where: str) -> Path:
    relative = Path(name.replace("\\", "/"))
    # A dataset from a stranger must not send other files of this machine to a provider.
    if "\0" in name or relative.is_absolute() or ".." in relative.parts[1:]:
        raise InputError(
            f"{where}: the image {name!r} is outside the dataset. Give a path relative to {folder}."
        )
    return folder / relative


def _check_values(values: list[Any], where: str) -> None:
    for _ in range(MAX_DEPTH):
        if any(isinstance(value, float) and value - value != 0 for value in values):
            raise InputError(f"{where} holds NaN or Infinity, which JSON does not allow.")
        values = [
            inner
            for value in values
            if isinstance(value, list | dict)
            for inner in (value.values() if isinstance(value, dict) else value)
        ]
        if not values:
            return
    raise InputError(f"{where} is nested deeper than the limit of {MAX_DEPTH}.")
