"""Baseline images: an assertion against one, for any test runner, and accepting new images in their place."""

import os
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.images import encode_png
from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.ci.rules import Rules
from spot_diff_bench.diff.compare import compare
from spot_diff_bench.diff.decoding import ImageFile, Source, decode, open_source
from spot_diff_bench.diff.elements.capturing import capture_page, is_asynchronous, is_page
from spot_diff_bench.diff.elements.sidecar import digest, has_sidecar, sidecar_of
from spot_diff_bench.diff.folders import ASSERTED, FileDifference, short_name
from spot_diff_bench.diff.reports.overlay import draw_overlay
from spot_diff_bench.diff.result import Difference

UPDATE_VARIABLE = "SPOT_DIFF_BENCH_UPDATE"


def assert_same_image(
    actual: Any,
    baseline: Source,
    *,
    config: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    update: bool | None = None,
    screenshot: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """Fail, with the explanation as the message, if an image differs from its baseline.

    The images and the options are those of `diff_images`. The first may also be a Playwright page, which is
    captured as by `capture_page`, so that the message names the element that changed.

    Args:
        config: A YAML file, as for `diff --config`. Its patterns are matched against the baseline's path.
        out: The folder for a failure's two images and overlay. The default is a new temporary one.
            What an earlier failure left there for this baseline is deleted.
        update: Write the baseline's file where it differs or is missing, instead of failing. The default is
            whether SPOT_DIFF_BENCH_UPDATE is 1.
        screenshot: For a page, the options of `page.screenshot`, such as `{"full_page": True}`.

    Raises:
        AssertionError: The images differ, or the baseline's file is missing.
        InputError: An image cannot be read, or an option is out of range.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line.
    if is_page(actual):
        if is_asynchronous(actual):
            raise InputError("The page is asynchronous. Await capture_page(page, path), and give that path.")
        with tempfile.TemporaryDirectory(prefix="spot-diff-") as scratch:
            capture_page(actual, shot := Path(scratch, "page.png"), **(screenshot or {}))
            return assert_same_image(shot, baseline, config=config, out=out, update=update, **options)
    if screenshot is not None:
        raise InputError("The options of a screenshot need a Playwright page. Leave them out for an image.")
    path = Path(baseline) if isinstance(baseline, str | os.PathLike) else None
    if update and path is None:
        raise InputError("Only a file can be updated. Give the baseline as a path.")
    if update is None:
        update = os.environ.get(UPDATE_VARIABLE, "").lower() in ("1", "true")
    name = short_name(path) if path else "image.png"
    rules = Rules.load(Path(config) if config else None, options)
    tolerance = rules.tolerance(name) if path else rules.tolerance()
    difference = None if path and not path.exists() else compare(baseline, actual, tolerance)
    if out:
        _clear_evidence(Path(out, _stem(baseline)))
    if difference and difference.passed:
        if path and update and isinstance(actual, str | os.PathLike):
            refresh_sidecar(Path(actual), path)
        return None
    if path and update:
        return _save_image(actual, path)
    found = [difference.headline(), difference.describe()] if difference else ["there is no baseline yet"]
    evidence = _keep_evidence(actual, baseline, difference, out)
    remedy = [f"To accept the new image, run again with {UPDATE_VARIABLE}=1."] if path else []
    raise AssertionError(f"{visible(name)}: " + "\n".join([*found, visible(evidence), *remedy]))


def _stem(baseline: Source) -> Path:
    """A baseline with no path goes by its content, so that one's pass does not clear another's failure."""
    if isinstance(baseline, str | os.PathLike):
        return Path(short_name(Path(baseline))).with_suffix("")
    return Path(f"image-{zlib.crc32(decode(open_source(baseline, 'before')).tobytes()):08x}")


def _clear_evidence(stem: Path) -> None:
    for role in ("expected", "actual", "diff"):
        with suppress(FileNotFoundError, NotADirectoryError):
            _set_sidecar(image := Path(f"{stem}-{role}.png"), None)
            image.unlink()


def _keep_evidence(
    actual: Source, baseline: Source, difference: Difference | None, out: str | os.PathLike[str] | None
) -> str:
    """Named as Playwright names them, so that `diff FOLDER` reports on all of a run's failures."""
    try:
        folder = Path(out or tempfile.mkdtemp(prefix="spot-diff-"))
        stem = folder / _stem(baseline)
        write_whole(folder / ASSERTED, "")
        _save_image(actual, Path(f"{stem}-actual.png"))
        if not difference:
            return f"The new image: {stem}-actual.png"
        _save_image(baseline, Path(f"{stem}-expected.png"))
        write_whole(Path(f"{stem}-diff.png"), encode_png(draw_overlay(baseline, actual, difference)))
    except (InputError, OSError) as error:
        # A full disk must not hide the difference.
        return f"No overlay: {error}"
    return f"The overlay, beside both images: {stem}-diff.png"


def _save_image(image: Source, path: Path) -> None:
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
    source = opened.path if isinstance(opened, ImageFile) else None
    _set_sidecar(path, _own_sidecar(source, path) if source else None)


def refresh_sidecar(image: Path, baseline: Path) -> bool:
    """Give a baseline that passes the new image's sidecar, if it fits. Returns whether that changed it."""
    return _set_sidecar(baseline, _own_sidecar(image, baseline) or _own_sidecar(baseline, baseline))


def _set_sidecar(image: Path, elements: bytes | None) -> bool:
    """Write it, or with None delete it. Returns whether that changed anything."""
    if elements == (sidecar_of(image).read_bytes() if has_sidecar(image) else None):
        return False
    if elements is None:
        sidecar_of(image).unlink()
    else:
        write_whole(sidecar_of(image), elements)
    return True


def _own_sidecar(image: Path, copy: Path) -> bytes | None:
    """The sidecar of an image, if it is tied to this copy of it."""
    elements = sidecar_of(image).read_bytes() if has_sidecar(image) else b""
    return elements if elements and digest(copy.read_bytes()).encode() in elements else None


def accept(file: FileDifference, baseline: Path, prune: bool) -> bool:
    """Whether the baseline now agrees. It is deleted only with `prune`: a test may just not have run."""
    if file.after:
        _save_image(file.after, baseline)
    elif prune:
        baseline.unlink()
        _set_sidecar(baseline, None)
    return bool(file.after) or prune
