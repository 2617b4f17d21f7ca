"""Answers to a page's requests, from its folder and nowhere else."""

import contextlib
import mimetypes
from pathlib import Path
from urllib.parse import unquote

MAX_FILE_BYTES = 32 << 20
# A reserved name. Its requests are answered from a folder.
ORIGIN = "https://pages.invalid/"


def serve(folder: Path, url: str) -> tuple[bytes, str] | None:
    """The body and type of a file inside the folder. None refuses the request."""
    if url == ORIGIN:
        return b"<!doctype html>", "text/html; charset=utf-8"
    if not url.startswith(ORIGIN):
        return None
    name = unquote(url.removeprefix(ORIGIN).partition("?")[0], errors="surrogateescape")
    try:
        file = (folder / name).resolve()
        if not (file.is_relative_to(folder) and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES):
            return None
        body = file.read_bytes()
    except (OSError, ValueError):
        return None
    kind = mimetypes.guess_type(file.name)[0] or "application/octet-stream"
    # Chromium detects legacy encodings, but not UTF-8.
    if kind.startswith("text/") and b"\x1b" not in body:
        with contextlib.suppress(UnicodeDecodeError):
            body.decode()
            kind += "; charset=utf-8"
    return body, kind
