"""An append-only file of responses that survives a kill or a full disk."""

import asyncio
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from spot_diff_bench.errors import InputError
from spot_diff_bench.files.reading import validate
from spot_diff_bench.files.writing import to_json
from spot_diff_bench.runs.storage.records import Response


def read_journal(path: Path) -> Iterator[Response]:
    """Each whole record. A last line that was cut short is passed over, and a missing file is empty."""
    if not path.exists():
        return
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            if not line.strip():
                continue
            record = _decode(line)
            if record is not None:
                yield validate(Response, record, f"{path}, line {number}")
            elif line.endswith(b"\n"):
                raise InputError(
                    f"{path}, line {number} is not a JSON object in UTF-8. "
                    "Delete that line, and the same `run` command asks its case again."
                )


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
            _mend_last_line(self._path)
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


def _mend_last_line(path: Path) -> None:
    """End a last record that lacks only its newline, and drop one that was cut short."""
    if not path.exists():
        return
    with path.open("r+b") as stream:
        last = b"\n"
        for line in stream:
            last = line
        if last.endswith(b"\n"):
            return
        if _decode(last) is None:
            stream.truncate(stream.tell() - len(last))
        else:
            stream.write(b"\n")
