"""Reading a COCO file into a `Table`, with one row for each category in each image."""

import math
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, FiniteFloat

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import validate
from spot_diff_bench.core.messages import counted
from spot_diff_bench.interop.sheets.cells import Faults, Row, Settings, Table, quoted

_QUESTION = 'Find every "{group}" in the image.'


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
    segmentation: Any = None
    attributes: Any = None
    """CVAT's own. It gives every shape `occluded`, and a rectangle its `rotation`."""

    def attribute(self, name: str) -> Any:
        return self.attributes.get(name) if isinstance(self.attributes, dict) else None

    @property
    def is_mask(self) -> bool:
        return isinstance(self.segmentation, dict)

    @property
    def rotation(self) -> float:
        """In degrees, about the middle of `bbox`. A mask's box is measured after any rotation."""
        degrees = self.attribute("rotation")
        return degrees if type(degrees) in (int, float) and abs(degrees) <= 360 and not self.is_mask else 0

    def box(self) -> list[float]:
        """The upright box around the shape."""
        x, y, width, height = self.bbox
        if not self.rotation:
            return [x, y, x + width, y + height]
        cos, sin = (abs(ratio(math.radians(self.rotation))) for ratio in (math.cos, math.sin))
        middle_x, middle_y = x + width / 2, y + height / 2
        reach_x, reach_y = (width * cos + height * sin) / 2, (width * sin + height * cos) / 2
        return [middle_x - reach_x, middle_y - reach_y, middle_x + reach_x, middle_y + reach_y]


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
            shape = validate(_Annotation, record, "it cannot be read")
            if shape.image_id not in images or shape.category_id not in categories:
                raise InputError("its image_id or category_id is not in the file's lists.")
            found.setdefault((shape.image_id, shape.category_id), []).append(shape)
    kept = _without_crowds(found)
    rows, question = [], settings.question or _QUESTION
    for (image_id, category_id), own in kept.items():
        image, name = images[image_id], categories[category_id].name
        boxes = [shape.box() for shape in own]
        cells = {"image": [image.file_name], "answer": boxes, "group": name, "kind": "boxes"}
        size = (image.width, image.height) if image.width and image.height else None
        rows.append(Row(f"image {image_id} ({name})", cells | {"question": question}, size))
    notes = [f"COCO: one case for each category in each image, asking {quoted(question)}."]
    shapes = [shape for own in kept.values() for shape in own]
    if rotated := sum(bool(shape.rotation) for shape in shapes):
        notes.append(f"Rotated: {counted(rotated, 'shape')}. The truth is the upright box around each.")
    if masks := sum(bool(shape.iscrowd) for shape in shapes):
        notes.append(f"Kept: {counted(masks, 'mask')} with iscrowd 1, which CVAT gives to single objects.")
    if crowds := len(found) - len(kept):
        notes.append(
            f"Left out: {counted(crowds, 'case')} with a crowd (iscrowd 1), whose members have no boxes. "
            "Where such a shape is one object, set its iscrowd to 0."
        )
    if bare := len(images.keys() - {image_id for image_id, _ in found}):
        notes.append(f"Left out: {counted(bare, 'image')} with no box.")
    return Table(rows, {}, notes)


def _without_crowds(
    found: dict[tuple[str, str], list[_Annotation]],
) -> dict[tuple[str, str], list[_Annotation]]:
    """CVAT marks every mask as a crowd. Its masks are known by its attributes, or by being all there is."""
    only_crowds = all(shape.iscrowd for own in found.values() for shape in own)

    def is_one_object(shape: _Annotation) -> bool:
        from_cvat = only_crowds or shape.attribute("occluded") is not None
        return not shape.iscrowd or (shape.is_mask and from_cvat)

    return {key: own for key, own in found.items() if all(map(is_one_object, own))}


def _by_id(model: type[_Entry], records: list[Any], noun: str, faults: Faults) -> dict[str, _Entry]:
    entries: dict[str, _Entry] = {}
    for number, record in enumerate(records, 1):
        with faults.at(f"{noun} entry {number}"):
            entry = validate(model, record, "it cannot be read")
            if entries.setdefault(entry.id, entry) != entry:
                raise InputError(f"an earlier {noun} has its id, {quoted(entry.id)}.")
    return entries
