"""What TRL and verl need: rewards, right replies, and cases as the rows that they load.

Each row holds its case as JSON, which is all that a reward needs.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from spot_diff_bench.core.case import Case, Coords, Question, Size
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import FORMAT, atomic_output, to_json
from spot_diff_bench.core.images import Picture, png_size
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.records import case_from_record, case_record
from spot_diff_bench.interop.parquet import shards
from spot_diff_bench.interop.parquet.table import SUFFIX, Columns, Row, image_cell, write_rows
from spot_diff_bench.tracks import grading

CaseOrRow: TypeAlias = Case | Mapping[str, Any]
Completion: TypeAlias = str | Sequence[Mapping[str, Any]]
"""Text, or chat messages."""

_TRAINING_FILE = f"train{SUFFIX}"
_WHERE = "The row"

VERL_SOURCE = "spot_diff_bench/"
"""How each `data_source` starts. The track follows, since verl reports its scores by source."""
_VERL_PLACEHOLDER = re.compile("<(?:image|video|audio)>")
_MESSAGE_COLUMNS: list[Columns] = [{"role": "string", "content": [{"type": "string", "text": "string"}]}]
_TRL_COLUMNS: Columns = {"prompt": _MESSAGE_COLUMNS, "images": "image[]", "track": "string", "case": "string"}


def score_reply(case: CaseOrRow, text: Completion, *, coords: Coords | None = None) -> float:
    """The score, from 0 to 1, of a reply to the case's prompt. A reply with no clear answer scores 0.

    `case` may be a row of `export` in the format hf, trl, sft or verl, and `text` may be chat messages.
    `coords` is the reply's convention: by default, the one that the prompt asks for.
    """
    return grading.score_reply(case_to_grade(case), _text_of(text, "assistant"), coords=coords)


def gold_reply(case: CaseOrRow, *, coords: Coords | None = None) -> str:
    """A reply that earns full marks. The arguments are as in `score_reply`."""
    return grading.gold_reply(case_to_grade(case), coords=coords)


def trl_reward(
    prompts: Sequence[Completion] = (), completions: Sequence[Completion] = (), **columns: Any
) -> list[float | None]:
    """A reward for TRL's `reward_funcs`: the score, or 0 for a draft in reasoning that was cut off.

    A row of other data, whose `case` is None, gets None.
    """
    cases = cases_of_batch(prompts, len(completions), columns)
    return rewards_of_batch(cases, completions, columns)


def verl_reward(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Any = None, **_: Any
) -> float:
    """verl's custom reward function: the score, or 0 for what reads like reasoning that was cut off."""
    return grading.reward(case_to_grade(ground_truth), _text_of(solution_str, "assistant"), cut_off=None)


def cases_of_batch(prompts: Sequence[Completion], size: int, columns: Mapping[str, Any]) -> list[Case | None]:
    """TRL gives a reward each column as a list, beside arguments that are no columns."""
    if "case" in columns:
        return [None if text is None else case_to_grade(text) for text in columns["case"]]
    lists = {name: cells for name, cells in columns.items() if isinstance(cells, list) and len(cells) == size}
    if prompts:
        lists["prompt"] = [_text_of(prompt, "user") for prompt in prompts]
    return [case_to_grade({name: cells[row] for name, cells in lists.items()}) for row in range(size)]


def rewards_of_batch(
    cases: Sequence[Case | None], completions: Sequence[Completion], columns: Mapping[str, Any]
) -> list[float | None]:
    tokens = columns.get("completion_ids")
    cut_off = _were_cut_off(tokens) if tokens else [None] * len(completions)
    return [
        grading.reward(case, _text_of(reply, "assistant"), cut_off=cut, reasoning=_reasoning_of(reply))
        if case
        else None
        for case, reply, cut in zip(cases, completions, cut_off, strict=True)
    ]


def _were_cut_off(tokens: Sequence[Sequence[int]]) -> list[bool | None]:
    """TRL gives a reward the tokens, but neither the cap nor the end token. The batch shows both.

    Only the longest completions can have hit the cap, and the others close with an end token. None stands
    for a batch that does not tell: all of one length, with one last token.
    """
    longest = max(map(len, tokens))
    end_tokens = {ids[-1] for ids in tokens if 0 < len(ids) < longest}
    if not end_tokens and len({tuple(ids[-1:]) for ids in tokens}) == 1:
        return [None] * len(tokens)
    return [len(ids) == longest and ids[-1] not in end_tokens for ids in tokens]


def _reasoning_of(completion: Any) -> str | None:
    """Where the trainer has parsed it out of the text."""
    last = completion[-1] if isinstance(completion, list) else completion
    return last.get("reasoning_content") if isinstance(last, Mapping) else None


def _text_of(completion: Any, role: str) -> str:
    """The text of the last message in this role. Earlier ones are steps, such as calls of tools."""
    if isinstance(completion, str):
        return completion
    messages = [completion] if isinstance(completion, Mapping) else completion
    try:
        content = [message for message in messages if message["role"] == role][-1].get("content") or ""
        return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
    except (AttributeError, LookupError, TypeError):
        raise InputError(
            f"Give text, or chat messages with one from the {role}, not {completion!r:.60}."
        ) from None


def case_to_grade(source: Any) -> Case:
    """From a case, a row, or the JSON in a row's `case` or `ground_truth`. A row's images are left unread."""
    if isinstance(source, Case):
        return source
    if isinstance(source, str):
        return _case_from_json(source)
    if not hasattr(source, "keys"):
        raise InputError(f"Give a Case or a row that `export` wrote, not a {type(source).__name__}.")
    row = dict(source)
    if "case" in row:
        return _case_from_json(row["case"])
    if isinstance(verl := row.get("reward_model"), Mapping):
        return _case_from_json(verl.get("ground_truth"))
    if missing := [name for name in shards.REQUIRED if name not in row]:
        raise InputError(
            "The row holds no case. One of `export --format trl` or sft needs its column case, one of verl "
            f"its reward_model, and one of hf also {', '.join(missing)}."
        )
    images = list(row.pop("images"))
    return shards.case_from_row(
        row, [Picture("")] * len(images), _image_size(next(iter(images), None)), _WHERE
    )


def _case_from_json(text: Any) -> Case:
    try:
        record = json.loads(text)
    except (TypeError, ValueError, RecursionError):
        record = None
    if not isinstance(record, dict) or "images" in record:
        raise InputError(f"{text!r:.60} is not a case as `export` writes it for a trainer.")
    return case_from_record(record, Path(), _WHERE)


def _image_size(cell: Any) -> Size:
    if hasattr(cell, "width"):
        return cell.width, cell.height
    if isinstance(cell, Mapping) and isinstance(cell.get("bytes"), bytes):
        return png_size(cell["bytes"], "The row's first image")
    raise InputError("The row's first image is neither a PIL image nor PNG bytes, so its size is unknown.")


def trl_row(case: Case, *, coords: Coords | None = None) -> dict[str, Any]:
    """The case as a row for TRL's GRPO trainer, with PIL images."""
    return _with_pil_images(_trl_cells(grading.with_coords(case, coords)), case)


def sft_row(case: Case, *, coords: Coords | None = None) -> dict[str, Any]:
    """`trl_row` with the gold reply as its `completion`, for TRL's SFT trainer."""
    return _with_pil_images(_sft_cells(grading.with_coords(case, coords)), case)


def _with_pil_images(row: dict[str, Any], case: Case) -> dict[str, Any]:
    return row | {"images": [picture.open() for picture in case.images]}


@dataclass(frozen=True)
class Schema:
    """The file of one trainer."""

    columns: Columns
    row: Callable[[Case, int], Row]
    """From a case and its place in the file."""


def _trl_cells(case: Case) -> Row:
    content = [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
        for part in _question(case).parts()
    ]
    return {
        "prompt": [{"role": "user", "content": content}],
        "images": list(map(image_cell, case.images)),
        "track": case.track,
        "case": to_json(case_record(case)),
    }


def _sft_cells(case: Case) -> Row:
    """The reply has a column of its own, so that TRL takes the loss on it alone."""
    reply = {"role": "assistant", "content": [{"type": "text", "text": gold_reply(case)}]}
    return _trl_cells(case) | {"completion": [reply]}


def _verl_cells(case: Case, index: int) -> Row:
    if found := _VERL_PLACEHOLDER.search(case.prompt):
        raise InputError(
            f"The prompt of {case.id} holds {found[0]}, which verl would take for an attachment. Remove it."
        )
    text = "".join(part if isinstance(part, str) else "<image>" for part in _question(case).parts())
    return {
        "data_source": VERL_SOURCE + case.track,
        "prompt": [{"role": "user", "content": text}],
        "images": list(map(image_cell, case.images)),
        "reward_model": {"style": "rule", "ground_truth": to_json(case_record(case))},
        "extra_info": {"index": index, "id": case.id},
    }


def _question(case: Case) -> Question:
    """For the order of its parts only, so no image is read."""
    return Question(case.prompt, (b"",) * len(case.images))


SCHEMAS = {
    "trl": Schema(_TRL_COLUMNS, lambda case, _: _trl_cells(case)),
    "sft": Schema({**_TRL_COLUMNS, "completion": _MESSAGE_COLUMNS}, lambda case, _: _sft_cells(case)),
    "verl": Schema(
        {
            "data_source": "string",
            "prompt": [{"role": "string", "content": "string"}],
            "images": "image[]",
            "reward_model": {"style": "string", "ground_truth": "string"},
            "extra_info": {"index": "int64", "id": "string"},
        },
        _verl_cells,
    ),
}


def write_training_file(format: str, cases: Iterable[Case], total: int, coords: Coords, out: Path) -> Path:
    """Write `out` if it is named as a parquet file, or else a file in that folder. Returns the file."""
    schema, one_file = SCHEMAS[format], out.suffix.lower() == SUFFIX
    shown = with_progress(cases, "Writing rows", total)
    rows = (schema.row(grading.with_coords(case, coords), index) for index, case in enumerate(shown))
    with atomic_output(out) as draft:
        file = draft if one_file else draft / _TRAINING_FILE
        file.parent.mkdir(exist_ok=True)
        with file.open("wb") as sink:
            write_rows(sink, schema.columns, rows, {"format": FORMAT})
    return out if one_file else out / _TRAINING_FILE
