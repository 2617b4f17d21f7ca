"""The file beside a screenshot that lists its elements, and the digest that ties the two together."""

import os
from pathlib import Path


def sidecar_of(image: Path) -> Path:
    return image.with_name(f"{image.name}.elements")


def has_sidecar(image: Path | None) -> bool:
    # Unlike Path.is_file, this takes a name that is too long for a file as no file.
    return image is not None and os.path.isfile(sidecar_of(image))  # noqa: PTH113


def digest(image: bytes) -> str:
    import hashlib  # Late, since a plain diff has no use for it.

    return hashlib.sha256(image).hexdigest()
