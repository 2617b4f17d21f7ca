"""The options for each file: from a YAML file's top, its patterns, and the caller, in rising order.

A pattern is a glob such as `mobile/*.png`.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from spot_diff_bench.diff.tolerance import Tolerance


@dataclass(frozen=True)
class Rules:
    given: Mapping[str, Any]
    shared: Mapping[str, Any] = field(default_factory=dict)
    by_pattern: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, config: Path | None, given: Mapping[str, Any]) -> "Rules":
        Tolerance(**given)  # Refuses a bad option even if no pair comes to use it.
        if config is None:
            return cls(given)
        # Imported late: pydantic takes longer to load than most comparisons take to run.
        from spot_diff_bench.diff.ci.config import read_config

        return cls(given, *read_config(config))

    def tolerance(self, *names: str) -> Tolerance:
        """For the pair with these file names. Ignored boxes add up; of other options, the last wins."""
        fitting = (options for pattern, options in self.by_pattern.items() if _fits(pattern, names))
        layers = [self.shared, *fitting, self.given]
        merged = {name: value for layer in layers for name, value in layer.items()}
        merged["ignore"] = tuple(box for layer in layers for box in layer.get("ignore", ()))
        return Tolerance(**merged)

    def unused(self, names: Sequence[str]) -> list[str]:
        return [pattern for pattern in self.by_pattern if not _fits(pattern, names)]


def _fits(pattern: str, names: Sequence[str]) -> bool:
    return any(matches(pattern, name) for name in names)


def matches(pattern: str, name: str) -> bool:
    """Whether a pattern fits a file or one of its folders, at any depth unless it starts with `/`.

    `*` stays within one name, and `**` stands for any number of folders.
    """
    wanted, parts = _path_parts(pattern), _path_parts(name)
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


def _path_parts(path: str) -> list[str]:
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]
