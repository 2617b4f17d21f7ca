"""A dataset's image files: stored once each, and checked before a model is asked."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from spot_diff_bench.core.case import Case, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import Picture, byte_checksum, inspect_png, png_size
from spot_diff_bench.core.messages import listing
from spot_diff_bench.core.progress import with_progress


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


def _fault(picture: Picture, size: Size | None, decode: bool) -> str | None:
    where = str(picture.source)
    try:
        png = picture.png()
        must_decode = decode or byte_checksum(png) != picture.checksum
        if must_decode and inspect_png(png, where)[0] != picture.digest:
            return f"{where} was altered: its pixels are not those that it is named after."
        if size is not None and (found := png_size(png, where)) != size:
            return f"{where} is {found[0]}×{found[1]}, and its case says {size[0]}×{size[1]}."
    except InputError as error:
        return str(error)
    return None
