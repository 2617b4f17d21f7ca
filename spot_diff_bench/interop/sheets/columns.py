"""Which column holds what."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.sheets.cells import Settings, as_list, is_empty, quoted

# Each role's names, in lower case and without separators. The first that a sheet has is taken.
_ROLE_NAMES = {
    "image": "image images imagepath imagefile imagefilename imagename img photo picture screenshot "
    "filename filepath file path",
    "question": "question questions prompt query instruction",
    "answer": "answer answers correctanswer expectedanswer groundtruth truth gt gold expected solution "
    "boxes box bbox point target label",
    "options": "options choices",
    "group": "group category class topic subject tag",
    "level": "level difficulty",
    "kind": "kind answerkind answertype",
    "tolerance": "tolerance tol",
    "id": "id caseid questionid",
}
ROLES = tuple(_ROLE_NAMES)
_IMAGE_PAIRS = (
    ("before", "after"),
    ("imagebefore", "imageafter"),
    ("beforeimage", "afterimage"),
    ("imagea", "imageb"),
)
_COORDINATES = (
    ("x1", "y1", "x2", "y2"),
    ("xmin", "ymin", "xmax", "ymax"),
    ("x", "y", "width", "height"),
    ("x", "y", "w", "h"),
    ("x", "y"),
)
_ROLES_OF_SEVERAL_COLUMNS = ("image", "options", "answer")

Places = dict[str, list[int]]
"""For each role, the positions of its columns."""


def fold(name: Any) -> str:
    return re.sub(r"[\W_]", "", str(name or "").casefold())


def check_roles(columns: Mapping[str, Any]) -> None:
    if unknown := [role for role in columns if role not in ROLES]:
        raise InputError(f"No column can be the {quoted(unknown[0])}. The roles are: {', '.join(ROLES)}.")


def find_columns(header: Sequence[Any], settings: Settings) -> Places:
    """The roles that this row names, as far as it does."""
    names = [fold(name) for name in header]
    chosen = {role: _given_names(names, role, given) for role, given in settings.columns.items()}
    taken = {name for own in chosen.values() for name in own}
    free = [name for name in names if name not in taken]
    found = {role: chosen.get(role) or _usual_names(role, free) for role in ROLES}
    return {
        role: [names.index(name) for name in own]
        for role, own in found.items()
        if own and set(own) <= set(names)
    }


def missing_roles(places: Places, settings: Settings) -> list[str]:
    needed = ["image", "answer", *([] if settings.question else ["question"]), *settings.columns]
    return [role for role in dict.fromkeys(needed) if role not in places]


def no_header_error(where: str, header: Sequence[Any], settings: Settings) -> InputError:
    """`header` is the row that came nearest to being one."""
    roles = missing_roles(find_columns(header, settings), settings)
    wanted = " or ".join(
        f"{role} ({quoted(settings.columns[role])})" if role in settings.columns else role for role in roles
    )
    names = ", ".join(quoted(name) for name in header[:30] if not is_empty(name)) or "none"
    same = " To ask every row the same, give --question TEXT." if "question" in roles else ""
    return InputError(
        f"{where} has no column for the {wanted}. Its columns are: {names}. "
        f"Name one with --column {roles[0]}=NAME.{same}"
    )


def describe_columns(
    where: str, header: Sequence[Any], places: Places
) -> tuple[dict[str, list[str]], list[str]]:
    """Each role's column names, and the lines that tell the user of them."""
    names = [fold(name) for name in header]
    used = {place for own in places.values() for place in own}
    if twice := [header[place] for place in sorted(used) if names.count(names[place]) > 1]:
        raise InputError(f"{where} has two columns named {quoted(twice[0])}. Rename or remove one.")
    columns = {role: [str(header[place]).strip() for place in own] for role, own in places.items()}
    said = (f"{role} from {', '.join(map(quoted, own))}" for role, own in columns.items())
    unused = [quoted(name) for place, name in enumerate(header) if names[place] and place not in used]
    return columns, [f"Columns: {'; '.join(said)}.", *([f"Not used: {', '.join(unused)}."] if unused else [])]


def cells_by_role(cells: Sequence[Any], places: Places) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for role, own in places.items():
        values = [cells[place] if place < len(cells) else None for place in own]
        if all(map(is_empty, values)):
            continue
        if role == "image":
            found[role] = [each for value in values for each in as_list(value) or [value]]
        else:
            found[role] = values if len(own) > 1 else values[0]
    return found


def _given_names(names: Sequence[str], role: str, given: str | Sequence[str]) -> list[str]:
    if isinstance(given, str):
        given = (
            given.split(",") if role in _ROLES_OF_SEVERAL_COLUMNS and fold(given) not in names else [given]
        )
    return [fold(name) for name in given]


def _usual_names(role: str, names: Sequence[str]) -> list[str]:
    several: list[Sequence[str]] = []
    if role == "image":
        several = [*_IMAGE_PAIRS, _numbered_names(names, "image", "123456789")]
    elif role == "options":
        marks = ("abcdefghijklmnopqrstuvwxyz", [str(n) for n in range(1, 100)], [str(n) for n in range(100)])
        several = [
            _numbered_names(names, stem, own)
            for stem in ("option", "choice", "opt", "")
            for own in marks[::-1]
        ]
    whole = [list(own) for own in several if len(own) > 1 and set(own) <= set(names)]
    single = [[name] for name in _ROLE_NAMES[role].split() if name in names]
    if role == "answer":
        # Beside a box's edges, "label" is the name of the thing in it.
        edges = [list(own) for own in _COORDINATES if set(own) <= set(names)]
        single = [own for own in single if own != ["label"] or not edges] + edges
    return next(iter(whole + single), [])


def _numbered_names(names: Sequence[str], stem: str, marks: Sequence[str]) -> list[str]:
    """Such as option_a, option_b, ..., as far as the sheet has them."""
    return list(takewhile(names.__contains__, (stem + mark for mark in marks)))
