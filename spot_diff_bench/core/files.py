"""Reading text, JSON and YAML as people really save them, and writing files that are whole or not there.

A folder is written whole by `atomic_output`, or kept to one command by `locked_folder`.
"""

import io
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError

from spot_diff_bench.core.errors import InputError

FORMAT = 1
"""Of the JSON files that we define. A file with a higher number is from a later release."""
MAX_SETTINGS_CHARS = 1 << 20
MAX_LINE_CHARS = 64 << 20
MAX_YAML_DEPTH = 32
LOCK_FILE = ".lock"

_Model = TypeVar("_Model", bound=BaseModel)


def read_text(path: Path, limit: int = MAX_SETTINGS_CHARS) -> str:
    """A small text file, with any BOM and line ends."""
    with _open_text(path) as stream:
        try:
            text = stream.read(limit + 1)
        except UnicodeError as error:
            raise _not_unicode(path, error) from error
    if len(text) > limit:
        raise InputError(f"{path} is longer than the limit of {limit:,} characters.")
    return text


def as_utf8(content: bytes) -> bytes:
    """A text file's bytes in UTF-8. It never fails, since a kill may have cut the last character."""
    encoding = json.detect_encoding(content)
    return content if encoding.startswith("utf-8") else content.decode(encoding, "replace").encode()


def read_json(path: Path) -> dict[str, Any]:
    """A JSON object, refused if a later release wrote it."""
    return json_object(read_text(path, MAX_LINE_CHARS), str(path))


def read_jsonl(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object, lazily. Blank lines are skipped."""
    with _open_text(path) as stream:
        try:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARS + 1), ""), 1):
                where = f"{path}, line {number}"
                if len(line) > MAX_LINE_CHARS:
                    raise InputError(f"{where} is longer than the limit of {MAX_LINE_CHARS:,} characters.")
                if content := bare_line(line):
                    yield number, json_object(content, where)
        except UnicodeError as error:
            raise _not_unicode(path, error) from error


def bare_line(line: str) -> str:
    # Files joined with `cat` carry a BOM in the middle; DOS editors end with Ctrl-Z.
    return line.lstrip("\ufeff").strip().rstrip("\x1a").strip()


def json_object(text: str, where: str) -> dict[str, Any]:
    try:
        value = json.loads(text, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise InputError(f"{where} is nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise InputError(f"{where} must be a JSON object, {{...}}, and is a {type(value).__name__}.")
    if isinstance(written := value.get("format"), int) and written > FORMAT:
        raise InputError(f"{where} has format {written}, from a later release. Upgrade spot-diff-bench.")
    return value


def read_yaml(path: Path) -> dict[str, Any]:
    """A YAML 1.2 mapping. An error gives the place and never the text, which may hold a key."""
    from ruamel.yaml import YAML

    def refuse_alias(_node: object) -> None:
        # A few lines of aliases can stand for gigabytes.
        raise InputError(f"{path} uses a YAML alias. Write the value out.")

    text, yaml = read_text(path), YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_YAML_DEPTH + 1
    yaml.composer.return_alias = refuse_alias
    try:
        documents = [document for document in yaml.load_all(text) if document is not None]
    except InputError:
        raise
    except Exception as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{path}{f', line {mark.line + 1}' if mark else ''} {_yaml_fault(error)}") from None
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise InputError(f"{path} must hold one mapping of 'name: value' lines.")
    return documents[0]


def fold_keys(record: Mapping[Any, Any], where: str) -> dict[str, Any]:
    """Spell a user's keys our way, so that 'Max-Tokens' and 'max_tokens' are one name."""
    folded: dict[str, Any] = {}
    for key, value in record.items():
        name = re.sub(r"[\s-]+", "_", str(key).strip().lower())
        if name in folded:
            raise InputError(f"{where} gives '{name}' twice. Keep one.")
        folded[name] = value
    return folded


def validate(model: type[_Model], record: Any, where: str) -> _Model:
    """Check a record against its model, naming each field at fault but never its value."""
    try:
        return model.model_validate(record)
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'record'}: {fault['msg']}" for fault in error.errors()
        )
        raise InputError(f"{where}: {'; '.join(faults)}") from None


def _open_text(path: Path) -> IO[str]:
    try:
        stream = path.open("rb")
        return io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _not_unicode(path: Path, error: UnicodeError) -> InputError:
    return InputError(f"{path} is not UTF-8 or UTF-16 text ({error}). Save it as UTF-8.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise ValueError(f"the key '{key}' is given twice")
        record[key] = value
    return record


def _yaml_fault(error: Exception) -> str:
    from ruamel.yaml.composer import MaxDepthExceededError

    if isinstance(error, MaxDepthExceededError):
        return f"is nested deeper than the limit of {MAX_YAML_DEPTH}."
    if repeated := re.match(r'found duplicate key "(.*?)"', str(getattr(error, "problem", ""))):
        return f"gives '{repeated[1]}' twice. Keep one."
    return (
        "is not valid YAML. Indent with spaces, close each quote and bracket, "
        "and quote a value that holds ': ' or starts with a symbol."
    )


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


def is_step_summary(path: Path) -> bool:
    """GitHub gives each step a new file, which all of its commands add to."""
    name = os.environ.get("GITHUB_STEP_SUMMARY")
    return name is not None and path.resolve() == Path(name).resolve()


def write_summary(path: Path, markdown: str) -> None:
    """Replace the file, so that no earlier verdict stands in it. Only GitHub's summary is added to."""
    if is_step_summary(path):
        with path.open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(f"\n{markdown}\n")
    else:
        write_whole(path.resolve(), markdown)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def atomic_output(out: Path, *, replace: bool = False) -> Iterator[Path]:
    """A free path whose file or folder becomes `out` once it is whole.

    `out` must be new or an empty folder, unless `replace` is set.
    """
    if not replace and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not an empty folder. Remove it, or choose another --out.")
    scratch = (out if out.is_dir() and not replace else out.parent) / f".{uuid.uuid4().hex}.tmp"
    draft = scratch / "draft"
    try:
        scratch.mkdir(parents=True)
        yield draft
        if replace and out.exists():
            out.rename(scratch / "replaced")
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


@contextmanager
def locked_folder(path: Path, what: str) -> Iterator[None]:
    """Make a folder, and keep other commands out of it. `what` is the work, such as "run" or "sweep".

    The system frees the lock if the process is killed.
    """
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        try:
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / LOCK_FILE, timeout=0))
        except Timeout:
            raise InputError(
                f"Another {what} is using {path}. Wait for it, or choose another --out."
            ) from None
        except OSError as error:
            raise InputError(
                f"Cannot use {path} for a {what}: {error.strerror}. Choose another --out."
            ) from error
        yield
