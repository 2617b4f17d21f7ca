"""An append-only file of responses that survives a kill or a full disk."""

import asyncio
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from spot_diff_bench.errors import InputError
from spot_diff_bench.files.reading import as_utf8, fold_keys, validate
from spot_diff_bench.files.writing import to_json, write_whole
from spot_diff_bench.runs.storage.records import Response


def read_journal(path: Path) -> Iterator[Response]:
    """Each whole record. A last line that was cut short is passed over, and a missing file is empty."""
    if not path.exists():
        return
    for number, line in enumerate(_whole_lines(as_utf8(path.read_bytes())), 1):
        if line.strip():
            where = f"{path}, line {number}"
            if (record := _decode(line)) is None:
                raise InputError(
                    f"{where} is not a JSON object in UTF-8. "
                    "Mend it, or delete it so that the same `run` command asks its case again."
                )
            yield validate(Response, fold_keys(record, where), where)


class Journal:
    """The writing end. Only the holder of the folder's lock may open it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stream: BinaryIO | None = None

    async def append(self, response: Response) -> None:
        """Return once the record is on the disk."""
        with self._explaining():
            await asyncio.to_thread(os.fsync, self._write(_line(response)).fileno())

    def extend(self, responses: Iterable[Response]) -> None:
        """Many records at once: all of them, or on a full disk none."""
        with self._explaining():
            os.fsync(self._write(b"".join(map(_line, responses))).fileno())

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot write {self._path}: {error.strerror}. "
                "The replies before this one are safe. Make room, and the same command resumes."
            ) from error

    def close(self) -> None:
        if self._stream:
            self._stream.close()

    def _write(self, line: bytes) -> BinaryIO:
        if self._stream is None:
            _make_appendable(self._path)
            self._stream = self._path.open("ab", buffering=0)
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


def _decode(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _whole_lines(content: bytes) -> list[bytes]:
    lines = content.splitlines(keepends=True)
    torn = lines and not lines[-1].endswith((b"\n", b"\r")) and _decode(lines[-1]) is None
    return lines[:-1] if torn else lines


def _make_appendable(path: Path) -> None:
    """Undo an editor's encoding, drop a last record that was cut short, and end the last line."""
    if not path.exists():
        return
    stored = path.read_bytes()
    if (content := as_utf8(stored)) != stored:
        write_whole(path, content)
    whole = b"".join(_whole_lines(content))
    with path.open("ab") as stream:
        stream.truncate(len(whole))
        stream.write(b"\n" if whole and not whole.endswith(b"\n") else b"")
