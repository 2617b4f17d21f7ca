"""Taking a screenshot with Playwright, together with the list of what it shows."""

import inspect
import json
import os
from collections.abc import Generator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.diff.elements.sidecar import digest, sidecar_of

_Steps = Generator[Any, Any, bytes]
"""Yields the result of each call to Playwright, and gets it back, awaited if the page is asynchronous."""


def capture_page(page: Any, path: str | os.PathLike[str], **options: Any) -> Any:
    """Save a screenshot, and beside it the elements that it shows, from which `diff` names a change's cause.

    Args:
        page: A Playwright page. With an asynchronous one, await the result.
        path: Of the screenshot, a PNG. The elements go in a file of that name with `.elements` added.
        options: Those of `page.screenshot`, such as `full_page`, `mask`, `clip`, `scale` and `style`.

    Returns:
        The screenshot's bytes.

    Raises:
        InputError: It is not a page, the name is not a PNG's, or a file cannot be written.
    """
    if not is_page(page):
        raise InputError(f"Give a Playwright page, not a {type(page).__name__}. For a part of it, give clip.")
    if Path(path).suffix.lower() != ".png" or options.get("type", "png") != "png":
        raise InputError(f"Only a PNG keeps every pixel. End {path} with .png, and give no other type.")
    steps = _capture(page, Path(path), options)
    return _run_awaiting(steps) if is_asynchronous(page) else _run(steps)


def write_javascript(path: Path) -> None:
    """The same for Playwright Test, as one file. Only an earlier copy of it is replaced."""
    if path.suffix != ".cjs":
        raise InputError(f"End {path} with .cjs, which both ES modules and CommonJS can import.")
    module = _script("capture_page.cjs")
    if path.exists() and module.splitlines()[0].encode() not in path.read_bytes():
        raise InputError(f"{path} is another file. Choose a new name, or delete it.")
    # As a string, so that no compiler or formatter can make it depend on code outside itself.
    write_whole(path, module.replace('"read_page.js"', json.dumps(_script("read_page.js"))))


def _script(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def is_page(thing: object) -> bool:
    return hasattr(thing, "screenshot") and hasattr(thing, "main_frame")


def is_asynchronous(page: Any) -> bool:
    return inspect.iscoroutinefunction(page.screenshot)


def _capture(page: Any, path: Path, options: Mapping[str, Any]) -> _Steps:
    settings = {name: options.get(name) for name in ("clip", "scale", "style", "animations")}
    reader = yield page.evaluate_handle(
        _script("read_page.js"), {**settings, "fullPage": options.get("full_page")}
    )
    try:
        image: bytes = yield page.screenshot(**options)
        masks = []
        for locator in options.get("mask") or ():
            for each in (yield locator.element_handles()):
                masks.append((yield each.bounding_box()))
        given = [digest(image), list(filter(None, masks))]
        elements = yield reader.evaluate("(reader, given) => reader.read(...given)", given)
    finally:
        yield reader.evaluate("reader => reader.stop()")
        yield reader.dispose()
    write_whole(path, image)
    write_whole(sidecar_of(path), elements)
    return image


def _run(steps: _Steps) -> Any:
    result = None
    try:
        while True:
            result = steps.send(result)
    except StopIteration as done:
        return done.value


async def _run_awaiting(steps: _Steps) -> Any:
    try:
        call = next(steps)
        while True:
            try:
                result = await call
            except BaseException as error:
                call = steps.throw(error)
            else:
                call = steps.send(result)
    except StopIteration as done:
        return done.value
