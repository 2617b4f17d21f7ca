"""A dataset's image files: stored once each, and checked before a model is asked."""

import io
import struct
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from PIL import Image

from spot_diff_bench.core.case import Case, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import PNG_SIGNATURE, Picture, byte_checksum, pixel_digest
from spot_diff_bench.core.messages import listing
from spot_diff_bench.core.progress import with_progress

MAX_PIXELS = 50_000_000
_PNG_START = PNG_SIGNATURE + b"\0\0\0\rIHDR"


def stored_name(picture: Picture) -> str:
    return f"images/{picture.digest}.png"


def store_images(case: Case, folder: Path) -> Case:
    """Put the case's images in a track's folder, leaving alone each file that already has its pixels."""
    stored = []
    for picture in case.images:
        path, png = folder / stored_name(picture), picture.png()
        on_disk = Picture(picture.digest, path, byte_checksum(png))
        if _fault(on_disk, None, decode=False):
            write_whole(path, png)
        stored.append(replace(on_disk, checksum=byte_checksum(path.read_bytes())))
    return replace(case, images=tuple(stored))


def check_images(cases: Sequence[Case]) -> None:
    """Raise, naming each image that is missing, corrupt or altered."""
    if faults := image_faults(with_progress(cases, "Checking images", len(cases))):
        raise InputError(
            f"Some images cannot be used, so no model was asked:\n{listing(faults)}\n"
            "Restore them, or make them again with `spot_diff_bench generate`."
        )


def image_faults(cases: Iterable[Case], decode: bool = False) -> list[str]:
    """A line for each bad image. Unless `decode` is set, only files whose bytes changed are decoded."""
    faults = []
    for case in cases:
        # An identical pair names one file twice.
        files = {image.source: image for image in case.images if isinstance(image.source, Path)}
        for picture in files.values():
            if fault := _fault(picture, case.size if picture == case.images[0] else None, decode):
                faults.append(f"{case.id}: {fault}")
    return faults


def png_size(png: bytes, where: str) -> Size:
    if len(png) < len(_PNG_START) + 8 or not png.startswith(_PNG_START):
        raise InputError(f"{where} is not a PNG file.")
    width, height = struct.unpack_from(">II", png, len(_PNG_START))
    if width * height > MAX_PIXELS:
        raise InputError(f"{where} is {width}×{height}, past the limit of {MAX_PIXELS:,} pixels.")
    return width, height


def inspect_png(png: bytes, where: str) -> tuple[str, Size]:
    """The pixel hash and the size."""
    size = png_size(png, where)
    try:
        # Decoding alone forgives a bad checksum or a lost end, which a provider may not.
        Image.open(io.BytesIO(png)).verify()
        return pixel_digest(Image.open(io.BytesIO(png))), size
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"{where} is corrupt ({error}).") from error


def _fault(picture: Picture, size: Size | None, decode: bool) -> str | None:
    where = str(picture.source)
    try:
        png = picture.png()
        if (decode or byte_checksum(png) != picture.checksum) and inspect_png(png, where)[
            0
        ] != picture.digest:
            return f"{where} was altered: its pixels are not those that it is named after."
        if size is not None and (found := png_size(png, where)) != size:
            return f"{where} is {found[0]}×{found[1]}, and its case says {size[0]}×{size[1]}."
    except InputError as error:
        return str(error)
    return None
