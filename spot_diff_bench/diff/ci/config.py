"""The YAML file of `diff --config`."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_yaml, validate
from spot_diff_bench.core.messages import visible
from spot_diff_bench.diff.tolerance import Tolerance


def _no_switch(value: Any) -> Any:
    # `threshold: true` would be read as 1, and let everything pass.
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


def _boxes(value: Any) -> Any:
    if value is not None and not (isinstance(value, list) and all(isinstance(box, list) for box in value)):
        raise ValueError("give a list of boxes, such as [[0, 0, 200, 40]]")
    return value or []


_Number = Annotated[float, BeforeValidator(_no_switch)]
_Count = Annotated[int, BeforeValidator(_no_switch)]


class _Options(BaseModel):
    threshold: _Number = 0.0
    delta_e: _Number = 0.0
    ignore_antialiasing: bool = False
    ignore_shifts: bool = False
    ignore: Annotated[list[list[_Number]], BeforeValidator(_boxes)] = []
    max_pixels: _Count | None = None
    max_ratio: _Number | None = None
    gap: _Count | None = None


def read_config(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The options for every file, and those for each pattern."""
    try:
        top = fold_keys(read_yaml(path), str(path))
    except InputError as error:
        if "not valid YAML" in str(error):
            raise InputError(f'{error}\nPut a pattern that starts with * in quotes: "*.png"') from None
        raise
    files = top.pop("files", None) or {}
    if not isinstance(files, dict):
        raise InputError(f'{path}: under files, give each pattern its options: "*.png": {{max_pixels: 20}}')
    return _options(top, str(path)), {
        str(pattern): _options(options, f"{path}, '{visible(str(pattern))}'")
        for pattern, options in files.items()
    }


def _options(record: Any, where: str) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f"{where} needs options below it, indented, such as 'max_pixels: 20'.")
    record = fold_keys(record, where)
    if unknown := [name for name in record if name not in _Options.model_fields]:
        raise InputError(
            f"{where}: '{visible(unknown[0])}' is not an option. The options are "
            f"{', '.join(_Options.model_fields)}; patterns go under 'files'."
        )
    options = validate(_Options, record, where).model_dump(exclude_unset=True)
    try:
        Tolerance(**options)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return options
