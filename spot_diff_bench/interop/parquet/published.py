"""The formats of the published DiffSpot data.

Its rows become our cases and our cases its rows. A run's replies are written as its own judge reads them.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, FiniteFloat, Json

from spot_diff_bench.answers import strip_thinking
from spot_diff_bench.core.case import Case, Level, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import to_json, validate, write_whole
from spot_diff_bench.core.images import Picture
from spot_diff_bench.interop.parquet.table import Row, image_cell
from spot_diff_bench.stored.records import Key
from spot_diff_bench.stored.run import PREDICTIONS_FILE, StoredRun
from spot_diff_bench.tracks import Variant
from spot_diff_bench.tracks.diffspot import TRACK
from spot_diff_bench.tracks.diffspot.operators import NO_DIFF, NO_DIFF_FINE

TRACK_NAME = TRACK.name
IMAGE_COLUMNS = ("image_before", "image_after")
_BOX_COLUMNS = ("target_bbox_x", "target_bbox_y", "target_bbox_w", "target_bbox_h")
COLUMNS = {
    "id": "string",
    "domain": "string",
    "user_query": "string",
    **dict.fromkeys(IMAGE_COLUMNS, "image"),
    "task_type": "string",
    "difficulty": "string",
    "ground_truth_diff": "string",
    "mutations_text": "string[]",
    "mutation_dicts_json": "string[]",
    "mutation_types": "string[]",
    **dict.fromkeys(("pixel_diff", "target_diff", "outside_diff"), "float64"),
    **dict.fromkeys(_BOX_COLUMNS, "int32"),
}
REQUIRED = ("id", *IMAGE_COLUMNS, "task_type", "difficulty", "mutation_dicts_json")

_PUBLISHED_ATTRIBUTE = {"schema": "published"}
# Names of our own, so that no key of a published record is taken for the element's text.
_TEXT_KEYS = {"text": "element_text_before", "new_text": "element_text_after"}


class _Row(BaseModel, coerce_numbers_to_str=True):
    id: Annotated[str, Field(min_length=1)]
    domain: str | None = None
    user_query: str | None = None
    task_type: Literal["visual_diff", "no_diff"]
    difficulty: str | None
    ground_truth_diff: str | None = None
    mutations_text: list[str] | None = None
    mutation_dicts_json: list[Json[dict[str, Any]]] | None
    target_bbox_x: FiniteFloat | None = None
    target_bbox_y: FiniteFloat | None = None
    target_bbox_w: FiniteFloat | None = None
    target_bbox_h: FiniteFloat | None = None

    @property
    def level(self) -> str:
        """Some identical pairs have the difficulty "unknown", so the task type goes first."""
        return (
            _identical_level(self.difficulty) if self.task_type == "no_diff" else self.difficulty or "unknown"
        )

    @property
    def mutations(self) -> list[dict[str, Any]]:
        return [] if self.task_type == "no_diff" else self.mutation_dicts_json or []


def is_published(case: Case) -> bool:
    """Whether the case was read from this schema."""
    return _PUBLISHED_ATTRIBUTE.items() <= case.attributes.items()


def stratum(row: Row, where: str) -> str:
    """The row's tier and operator."""
    fields = validate(_Row, row, where)
    return f"{fields.level} {fields.mutations[0].get('type') if fields.mutations else ''}"


def case_from_row(row: Row, pictures: Sequence[Picture], size: Size, where: str) -> Case:
    fields = validate(_Row, row, where)
    attributes: dict[str, Any] = {**_PUBLISHED_ATTRIBUTE, "domain": fields.domain or "other"}
    truth = None
    if fields.task_type == "visual_diff":
        if not fields.mutations or "type" not in fields.mutations[0]:
            raise InputError(f"{where} is a visual_diff, so mutation_dicts_json must start with its 'type'.")
        first = fields.mutations[0]
        texts = {ours: first[theirs] for ours, theirs in _TEXT_KEYS.items() if theirs in first}
        truth = {"operator": first["type"], "box": _box(fields, size), **texts}
        attributes["description"] = fields.ground_truth_diff or " ".join(fields.mutations_text or ())
        attributes["mutations"] = fields.mutations
    case = Case(fields.id, TRACK_NAME, "", tuple(pictures), size, truth, fields.level, attributes)
    return replace(case, prompt=fields.user_query or _open_prompt(case))


def row_of(case: Case) -> Row:
    truth, record = case.truth or {}, TRACK.judge_record(case)
    mutations = [
        {_TEXT_KEYS.get(key, key): value for key, value in mutation.items()}
        if not is_published(case)
        else mutation
        for mutation in record["mutations"]
    ]
    x1, y1, x2, y2 = map(round, truth.get("box") or (-1, -1, -2, -2))
    changed, inside = _changed_pixels(case)
    pixels = case.size[0] * case.size[1]
    return {
        "id": case.id,
        "domain": str(case.attributes.get("domain", "other")),
        "user_query": _open_prompt(case),
        **dict(zip(IMAGE_COLUMNS, map(image_cell, case.images), strict=True)),
        "task_type": "visual_diff" if truth else "no_diff",
        "difficulty": str(case.level) if truth else _identical_level(case.level),
        "ground_truth_diff": record["description"],
        "mutations_text": [record["description"]] if truth else [],
        "mutation_dicts_json": [to_json(mutation) for mutation in mutations],
        "mutation_types": [f"mutate_{mutation.get('type')}" for mutation in mutations],
        "pixel_diff": changed / pixels,
        "target_diff": inside / max((x2 - x1) * (y2 - y1), 1),
        "outside_diff": (changed - inside) / max(pixels - (x2 - x1) * (y2 - y1), 1),
        **dict(zip(_BOX_COLUMNS, (x1, y1, x2 - x1, y2 - y1), strict=True)),
    }


def _identical_level(difficulty: Level | None) -> str:
    """The level chooses the prompt. Without its own, an identical pair would stand out among fine ones."""
    return NO_DIFF_FINE if difficulty == NO_DIFF_FINE else NO_DIFF


def _open_prompt(case: Case) -> str:
    return TRACK.wordings(case, Variant(protocol="open"))[0].prompt


def _box(fields: _Row, size: Size) -> list[int] | None:
    """The part of the box that is on the screenshot. A row with no box holds -1."""
    x, y, width, height = (getattr(fields, name) for name in _BOX_COLUMNS)
    if None in (x, y, width, height):
        return None
    box = [round(edge) for edge in (max(x, 0), max(y, 0), min(x + width, size[0]), min(y + height, size[1]))]
    return box if box[0] < box[2] and box[1] < box[3] else None


def _changed_pixels(case: Case) -> tuple[int, int]:
    """How many pixels differ in all, and in the truth's box."""
    import numpy as np

    if case.images[0] == case.images[1]:
        return 0, 0
    before, after = (np.asarray(image.open().crop((0, 0, *case.size))) for image in case.images)
    unequal = before != after
    changed = unequal[..., 0] | unequal[..., 1] | unequal[..., 2]
    x1, y1, x2, y2 = (max(round(edge), 0) for edge in (case.truth or {}).get("box") or (0, 0, 0, 0))
    return int(changed.sum()), int(changed[y1:y2, x1:x2].sum())


def write_predictions(run: StoredRun) -> None:
    """A line for each published case's first repeat. One with no reply has none, or it would be a miss."""
    cases = [case for case in run.cases if is_published(case)]
    if not cases:
        return
    lines = (
        {
            "id": case.id,
            "split": case.level,
            "model": run.settings.model,
            # Replies to our structured prompt must not pass for replies to the published one.
            "prompt_version": "v1.0" if run.settings.protocol == "open" else "structured",
            "raw_response": response.reply,
            "prediction": (strip_thinking(response.reply or "") or "").strip(),
        }
        for case in cases
        if (response := run.responses.get(Key(case.id))) and not response.failed
    )
    write_whole(run.folder / PREDICTIONS_FILE, "".join(to_json(line) + "\n" for line in lines))
