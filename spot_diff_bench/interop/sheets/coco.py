"""A COCO file of boxes, as one row for each category in each image."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, FiniteFloat

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import validate
from spot_diff_bench.core.messages import counted
from spot_diff_bench.interop.sheets.values import Faults, Row, Settings, Table, quoted

QUESTION = 'Find every "{group}" in the image.'


class _Image(BaseModel, coerce_numbers_to_str=True):
    id: str
    file_name: str
    width: int | None = None
    height: int | None = None


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: str
    name: str


class _Annotation(BaseModel, coerce_numbers_to_str=True):
    image_id: str
    category_id: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool | None = None


_Entry = TypeVar("_Entry", _Image, _Category)


def is_coco(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(value.get(key), list) for key in ("images", "annotations")
    )


def read_coco(path: Path, coco: dict[str, Any], settings: Settings, faults: Faults) -> Table:
    if settings.columns or settings.box_format != "xyxy":
        raise InputError(f"{path} is a COCO file, which needs neither --column nor --box-format.")
    if not coco.get("categories") or not isinstance(coco["categories"], list):
        raise InputError(f"{path} has no categories. Of COCO's files, only those with boxes can be imported.")
    images = _by_id(_Image, coco["images"], "image", faults)
    categories = _by_id(_Category, coco["categories"], "category", faults)
    found: dict[tuple[str, str], list[_Annotation]] = {}
    for number, record in enumerate(coco["annotations"], 1):
        with faults.at(f"annotation {number}"):
            note = validate(_Annotation, record, "it cannot be read")
            if note.image_id not in images or note.category_id not in categories:
                raise InputError("its image_id or category_id is not in the file's lists.")
            found.setdefault((note.image_id, note.category_id), []).append(note)
    rows = []
    for (image_id, category_id), own in found.items():
        image, name = images[image_id], categories[category_id].name
        if not any(note.iscrowd for note in own):
            boxes = [[x, y, x + width, y + height] for x, y, width, height in (note.bbox for note in own)]
            cells = {"image": [image.file_name], "answer": boxes, "group": name, "kind": "boxes"}
            size = (image.width, image.height) if image.width and image.height else None
            rows.append(
                Row(f"image {image_id} ({name})", cells | {"question": settings.question or QUESTION}, size)
            )
    notes = [
        f"COCO: one case for each category in each image, asking {quoted(settings.question or QUESTION)}."
    ]
    if crowds := len(found) - len(rows):
        notes.append(f"Left out: {counted(crowds, 'case')} with a crowd, whose members have no boxes.")
    if bare := len(images.keys() - {image_id for image_id, _ in found}):
        notes.append(f"Left out: {counted(bare, 'image')} with no box.")
    return Table(rows, {}, notes)


def _by_id(model: type[_Entry], records: list[Any], noun: str, faults: Faults) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    for number, record in enumerate(records, 1):
        with faults.at(f"{noun} entry {number}"):
            entry = validate(model, record, "it cannot be read")
            if entries.setdefault(entry.id, entry) != entry:
                raise InputError(f"an earlier {noun} has its id, {quoted(entry.id)}.")
    return entries
