"""A sidecar, read back as a tree of elements and texts."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.diff.decoding import ImageFile
from spot_diff_bench.diff.elements.sidecar import digest, has_sidecar, sidecar_of
from spot_diff_bench.diff.geometry import Pixels


class _Sidecar(BaseModel):
    format: Literal[1]
    image: str


def read_tree(image: ImageFile | Pixels) -> _Sidecar:
    """The error's message says what is wrong with the sidecar, as in "is missing"."""
    if not (isinstance(image, ImageFile) and image.path and has_sidecar(image)):
        raise InputError("is missing")
    try:
        sidecar = _Sidecar.model_validate_json(sidecar_of(image.path).read_text("utf-8-sig"))
    except (OSError, UnicodeError, ValidationError) as error:
        raise InputError("cannot be read") from error
    if sidecar.image != digest(image.data):
        raise InputError("belongs to another image")
    return sidecar
