"""An append-only file of responses that survives a kill or a full disk."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import (
    as_utf8,
    bare_line,
    fold_keys,
    json_object,
    to_json,
    validate,
    write_whole,
)
from spot_diff_bench.stored.records import Key, Response


def read_journal(path: Path) -> Iterator[Response]:
    """Each whole record. A last line that was cut short is passed over, and a missing file is empty."""
    if not path.exists():
        return
    for number, line in enumerate(_whole_lines(_in_utf8(path.read_bytes())), 1):
        where = f"{path}, line {number}"
        try:
            record = _decode(line, where)
        except InputError as error:
            raise InputError(
                f"{error} Mend that line, or delete it so that the same `run` command asks its case again."
            ) from None
        if record is not None:
            yield validate(Response, fold_keys(record, where), where)


class Journal:
    """The writing end. Only the holder of the folder's lock may open it."""

    def __init__(self, path: Path, latest: Mapping[Key, Response] | None = None) -> None:
        self.path = path
        self.latest = dict(latest or {})
        """The last line on each question, so that a run need not read back what it wrote."""
        self._stream: BinaryIO | None = None

    async def append(self, response: Response) -> None:
        """Return once the record is on the disk."""
        with self._explaining():
            await asyncio.to_thread(os.fsync, self._add([response]).fileno())

    def extend(self, responses: Sequence[Response]) -> None:
        """Many records at once: all of them, or on a full disk none."""
        with self._explaining():
            os.fsync(self._add(responses).fileno())

    def _add(self, responses: Sequence[Response]) -> BinaryIO:
        stream = self._write(b"".join(map(_line, responses)))
        self.latest.update((line.key, line) for line in responses if line.call is None)
        return stream

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. "
                "The replies before this one are safe. Make room, and the same command resumes."
            ) from error

    def close(self) -> None:
        if self._stream:
            self._stream.close()

    def _write(self, line: bytes) -> BinaryIO:
        if self._stream is None:
            _make_appendable(self.path)
            self._stream = self.path.open("ab", buffering=0)
        end = self._stream.seek(0, os.SEEK_END)
        try:
            while line:
                line = line[self._stream.write(line) :]
        except OSError:
            # A shorter record may still fit, and must not be glued to half of this one.
            self._stream.truncate(end)
            raise
        return self._stream


def _line(response: Response) -> bytes:
    return (to_json(response.to_line()) + "\n").encode()


def _decode(line: bytes, where: str) -> dict[str, Any] | None:
    """None for a blank line."""
    try:
        text = bare_line(line.decode())
    except UnicodeError:
        raise InputError(f"{where} is not UTF-8 text.") from None
    return json_object(text, where) if text else None


def _in_utf8(content: bytes) -> bytes:
    # Zeros from a power cut make a file look like UTF-32. Decoded so, its good records would be dropped.
    return content if b'"case_id"' in content.lower() else as_utf8(content)


def _whole_lines(content: bytes) -> list[bytes]:
    lines = content.splitlines(keepends=True)
    if lines and not lines[-1].endswith((b"\n", b"\r")):
        try:
            _decode(lines[-1], "")
        except InputError:
            lines.pop()
    return lines


def _make_appendable(path: Path) -> None:
    """Undo an editor's encoding, drop a last record that was cut short, and end the last line."""
    if not path.exists():
        return
    stored = path.read_bytes()
    if (content := _in_utf8(stored)) != stored:
        write_whole(path, content)
    whole = b"".join(_whole_lines(content))
    with path.open("ab") as stream:
        stream.truncate(len(whole))
        stream.write(b"\n" if whole and not whole.endswith(b"\n") else b"")
