"""Accepting new images as the baselines."""

from pathlib import Path

import cv2

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.diff.decoding.images import ImageFile, Source, decode, open_source
from spot_diff_bench.diff.folders import FileDifference


def save_image(image: Source, path: Path) -> None:
    """A file keeps its bytes, and pixels become a PNG. An image that cannot be read replaces nothing."""
    opened = open_source(image, "new")
    pixels = decode(opened)
    if isinstance(opened, ImageFile) and (opened.png or path.suffix.lower() != ".png"):
        write_whole(path, opened.data)
    elif path.suffix.lower() == ".png":
        # OpenCV, since Pillow cannot write 16 bits of colour.
        order = cv2.COLOR_RGB2BGR if pixels.shape[2] == 3 else cv2.COLOR_RGBA2BGRA
        write_whole(path, cv2.imencode(".png", cv2.cvtColor(pixels, order))[1].tobytes())
    else:
        raise InputError(f"Pixels are saved as PNG, and {path} is not one. End its name with .png.")


def accept(file: FileDifference, baseline: Path, prune: bool) -> bool:
    """Whether the baseline now agrees. It is deleted only with `prune`: a test may just not have run."""
    if file.after:
        save_image(file.after, baseline)
    elif prune:
        baseline.unlink()
    return bool(file.after) or prune
