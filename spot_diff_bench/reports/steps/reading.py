"""The step of each run, as the user gives it."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import counted, one_line

FROM_NAMES = "names"
_NUMBER = r"([0-9]+(?:_[0-9]{3})+(?![0-9])|[0-9]+(?:\.[0-9]+)?)(k(?![a-z]))?"
_LABELLED = re.compile(rf"(?:step|checkpoint|ckpt|iter|epoch)[a-z]*[-_=. ]?{_NUMBER}")
_LAST = re.compile(rf"(?:^|[-_= ]){_NUMBER}$")


def read_steps(steps: str | Sequence[float], folders: Sequence[Path]) -> list[float]:
    """`steps` is a number for each folder, those as one text, or "names"."""
    if isinstance(steps, str) and steps.strip().lower() == FROM_NAMES:
        return [_step_in_name(folder) for folder in folders]
    given = steps.replace(",", " ").split() if isinstance(steps, str) else list(steps)
    if len(given) != len(folders):
        raise InputError(
            f"There are {counted(len(folders), 'run')} and {counted(len(given), 'step')}. Give one for each, "
            f"in the runs' order, or '{FROM_NAMES}' to read them from the folders' names."
        )
    return list(map(_number, given))


def _number(step: str | float) -> float:
    try:
        number = float(step)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 <= number <= 1e18:
        raise InputError(f"A step must be a number from 0 up, not {one_line(repr(step), 40)}.")
    return number


def _step_in_name(folder: Path) -> float:
    name = folder.resolve().name.lower()
    found = _LABELLED.findall(name) or _LAST.findall(name)
    if len(found) != 1:
        raise InputError(
            f"The name {folder.resolve().name} does not hold one clear step, as step-200 does. "
            "Rename the folder, or give the steps as in --steps 0,200,400."
        )
    digits, thousands = found[0]
    return _number(digits) * (1000 if thousands else 1)
