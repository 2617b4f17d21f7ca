"""Cases as the rows that trainers load. Each row holds its case as JSON, which is all that a reward needs."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from spot_diff_bench.core.case import Case, Question
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import to_json
from spot_diff_bench.datasets.records import case_record
from spot_diff_bench.interop.parquet.table import Columns, Row, image_cell
from spot_diff_bench.tracks.grading import gold_reply

VERL_SOURCE = "spot_diff_bench/"
"""How each `data_source` starts. The track follows, since verl reports its scores by source."""
_VERL_PLACEHOLDER = re.compile("<(?:image|video|audio)>")
_MESSAGES: list[Columns] = [{"role": "string", "content": [{"type": "string", "text": "string"}]}]
_TRL: Columns = {"prompt": _MESSAGES, "images": "image[]", "track": "string", "case": "string"}


@dataclass(frozen=True)
class Schema:
    columns: Columns
    row: Callable[[Case, int], Row]
    """From a case and its place in the file."""


def trl_row(case: Case) -> Row:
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


def sft_row(case: Case) -> Row:
    """The reply has a column of its own, so that TRL takes the loss on it alone."""
    reply = {"role": "assistant", "content": [{"type": "text", "text": gold_reply(case)}]}
    return trl_row(case) | {"completion": [reply]}


def verl_row(case: Case, index: int) -> Row:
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
    "trl": Schema(_TRL, lambda case, _: trl_row(case)),
    "sft": Schema({**_TRL, "completion": _MESSAGES}, lambda case, _: sft_row(case)),
    "verl": Schema(
        {
            "data_source": "string",
            "prompt": [{"role": "string", "content": "string"}],
            "images": "image[]",
            "reward_model": {"style": "string", "ground_truth": "string"},
            "extra_info": {"index": "int64", "id": "string"},
        },
        verl_row,
    ),
}
