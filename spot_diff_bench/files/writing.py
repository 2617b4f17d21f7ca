"""UTF-8 files, and folders, that are whole or not there."""

import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spot_diff_bench.errors import InputError

_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def to_json(value: Any, indent: int | None = None) -> str:
    """Readable JSON that any line reader splits rightly, UTF-8 can always encode and no terminal acts on."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write_json(path: Path, value: Any, *, durable: bool = False) -> None:
    write_whole(path, to_json(value, indent=2) + "\n", durable=durable)


def write_whole(path: Path, content: str | bytes, *, durable: bool = False) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new.

    A `durable` one is on the disk when this returns, and so outlives a power cut.
    """
    scratch = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            scratch.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
            if durable:
                _sync(scratch)
            scratch.replace(path)
            if durable and os.name == "posix":
                _sync(path.parent)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def atomic_output(out: Path) -> Iterator[Path]:
    """A free path whose file or folder becomes `out` once it is whole. Nothing is ever replaced."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not an empty folder. Remove it, or choose another --out.")
    scratch = (out if out.is_dir() else out.parent) / f".{uuid.uuid4().hex}.tmp"
    draft = scratch / "draft"
    try:
        scratch.mkdir(parents=True)
        yield draft
        # An empty folder may be a mount point or the working directory, so it is filled and not replaced.
        if out.is_dir() and draft.is_dir():
            for entry in list(draft.iterdir()):
                entry.rename(out / entry.name)
        else:
            draft.rename(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
