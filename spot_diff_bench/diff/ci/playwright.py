"""The pairs that Playwright Test leaves in its results folder."""

import re
from pathlib import Path

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.diff.folders import FileDifference, images_under

_SCREENSHOT = re.compile(r"(.*)-(expected|actual)(\.\w+)", re.DOTALL)
_RETRY = re.compile(r"-retry(\d+)(?=(?:-repeat\d+)?/)")


def pair_results(folder: Path) -> list[FileDifference]:
    """NAME-expected.png and NAME-actual.png are the pair NAME.png. Of a test's retries, the last counts."""
    attempts: dict[str, dict[int, dict[str, Path]]] = {}
    for name, path in images_under(folder).items():
        if found := _SCREENSHOT.fullmatch(name):
            stem, side, suffix = found.groups()
            attempt = int(retry[1]) if (retry := _RETRY.search(stem)) else 0
            attempts.setdefault(_RETRY.sub("", stem, 1) + suffix, {}).setdefault(attempt, {})[side] = path
    # A run in which every screenshot matched leaves no pair, only this record of itself.
    if not attempts and not (folder / ".last-run.json").is_file():
        raise InputError(
            f"{folder} holds no *-expected.png or *-actual.png. Give a second folder to compare it with."
        )
    last = {name: tries[max(tries)] for name, tries in sorted(attempts.items())}
    return [FileDifference(name, sides.get("expected"), sides.get("actual")) for name, sides in last.items()]
