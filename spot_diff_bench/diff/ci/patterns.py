"""File patterns, such as `mobile/*.png`."""

import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path


def matches(pattern: str, name: str) -> bool:
    """Whether a pattern fits a file or one of its folders, at any depth unless it starts with `/`.

    `*` stays within one name, and `**` stands for any number of folders.
    """
    wanted, parts = _parts(pattern), _parts(name)
    # How many of the name's parts the pattern so far can have used up.
    reached = {0} if pattern.startswith(("/", "./")) else set(range(len(parts)))
    for glob in wanted:
        if glob == "**":
            reached = set(range(min(reached), len(parts) + 1)) if reached else set()
        else:
            # A name also matches itself, since routes such as [id].png have brackets.
            reached = {
                n + 1
                for n, part in enumerate(parts)
                if n in reached and (part == glob or fnmatchcase(part, glob))
            }
    return bool(wanted and reached)


def short_name(path: Path) -> str:
    """What patterns see of a lone file. Not its whole path, since `home` would then fit /home."""
    whole, here = path.resolve(), Path.cwd()
    return whole.relative_to(here).as_posix() if whole.is_relative_to(here) else path.name


def _parts(path: str) -> list[str]:
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]
