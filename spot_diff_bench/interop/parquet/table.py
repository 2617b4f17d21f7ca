"""Parquet files with images in them, as Hugging Face lays them out, read and written in flat memory."""

import json
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.core.images import Picture

Row: TypeAlias = dict[str, Any]
Kind: TypeAlias = "str | Columns | list[Columns]"
"""The name of an Arrow type or "image", with "[]" after it for a list; a struct; or [a struct] for a list."""
Columns: TypeAlias = Mapping[str, Kind]

SUFFIX = ".parquet"
_NOTE_KEY = b"spot_diff_bench"
_ROWS_A_GROUP = 25
_ROWS_A_READ = 8


def write_rows(sink: BinaryIO, columns: Columns, rows: Iterable[Row], note: Mapping[str, Any]) -> None:
    """`note` goes in the file's footer, for `Table.note`."""
    parquet, arrow = require_extra("pyarrow.parquet", "hf"), require_extra("pyarrow", "hf")
    schema = arrow.schema(
        _arrow_type(arrow, columns),
        {b"huggingface": json.dumps({"info": {"features": _feature(columns)}}), _NOTE_KEY: json.dumps(note)},
    )
    waiting = iter(rows)
    with parquet.ParquetWriter(sink, schema, use_dictionary=False, write_statistics=False) as writer:
        while group := list(islice(waiting, _ROWS_A_GROUP)):
            writer.write_table(arrow.Table.from_pylist(group, schema))


class Table:
    """A parquet file. Only its footer is read until rows are asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as file:
            self.columns: list[str] = file.schema_arrow.names
            self.length: int = file.metadata.num_rows
            self.note: dict[str, Any] = json.loads((file.schema_arrow.metadata or {}).get(_NOTE_KEY, "{}"))

    def rows(self, columns: Sequence[str], wanted: Container[int] | None = None) -> Iterator[tuple[int, Row]]:
        """Each row's index and those of `columns` that the file has. Unwanted row groups are not read."""
        present = [name for name in columns if name in self.columns]
        with self._opened() as file:
            end = 0
            for group in range(file.num_row_groups):
                start, end = end, end + file.metadata.row_group(group).num_rows
                indices = range(start, end)
                if wanted is not None and not any(index in wanted for index in indices):
                    continue
                batches = file.iter_batches(_ROWS_A_READ, [group], present, use_threads=False)
                rows = (row for batch in batches for row in batch.to_pylist())
                for index, row in zip(indices, rows, strict=True):
                    if wanted is None or index in wanted:
                        yield index, row

    def where(self, index: int) -> str:
        return f"{self.path}, row {index + 1}"

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        parquet, arrow = require_extra("pyarrow.parquet", "hf"), require_extra("pyarrow", "hf")
        try:
            # Without a buffer, Arrow reads a row group's whole column at once, however large.
            with parquet.ParquetFile(self.path, buffer_size=1 << 20, pre_buffer=False) as file:
                yield file
        except (arrow.ArrowException, OSError, ValueError) as error:
            raise InputError(
                f"Cannot read {self.path} as parquet ({error}). If it was cut short, or is only a Git LFS "
                "pointer, fetch it again."
            ) from error
        finally:
            # Arrow would keep its read buffers for the rest of the run.
            arrow.default_memory_pool().release_unused()


def parquet_files(path: Path) -> list[Path]:
    """The file itself, or those in a folder at any depth. Hidden ones are scratch files and caches."""
    if not path.is_dir():
        return [path] if path.suffix.lower() == SUFFIX and path.exists() else []
    return sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() == SUFFIX
        and not file.is_dir()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )


def image_cell(picture: Picture) -> Row:
    return {"bytes": picture.png(), "path": f"{picture.digest}.png"}


def _feature(kind: Kind) -> Any:
    if isinstance(kind, list):
        return [_feature(kind[0])]
    if isinstance(kind, Mapping):
        return {name: _feature(inner) for name, inner in kind.items()}
    if kind.endswith("[]"):
        return {"_type": "Sequence", "feature": _feature(kind[:-2])}
    return {"_type": "Image"} if kind == "image" else {"_type": "Value", "dtype": kind}


def _arrow_type(arrow: Any, kind: Kind) -> Any:
    if isinstance(kind, list):
        return arrow.list_(_arrow_type(arrow, kind[0]))
    if isinstance(kind, Mapping):
        return arrow.struct([(name, _arrow_type(arrow, inner)) for name, inner in kind.items()])
    if kind.endswith("[]"):
        return arrow.list_(_arrow_type(arrow, kind[:-2]))
    if kind == "image":
        return arrow.struct([("bytes", arrow.binary()), ("path", arrow.string())])
    return arrow.type_for_alias(kind)
