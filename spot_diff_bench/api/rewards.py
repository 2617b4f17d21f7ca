"""Rewards, right replies and rows for trainers."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from spot_diff_bench.core.case import Case, Coords
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.interop.parquet import trainers
from spot_diff_bench.interop.parquet.rows import case_to_grade
from spot_diff_bench.tracks import grading

CaseOrRow: TypeAlias = Case | Mapping[str, Any]
Completion: TypeAlias = str | Sequence[Mapping[str, Any]]
"""Text, or chat messages."""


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
    """`score_reply` as one of TRL's `reward_funcs`. A row of other data, whose `case` is None, gets None."""
    cases = cases_of_batch(prompts, len(completions), columns)
    pairs = zip(cases, completions, strict=True)
    return [score_reply(case, reply) if case else None for case, reply in pairs]


def verl_reward(
    data_source: str, solution_str: str, ground_truth: str, extra_info: Any = None, **_: Any
) -> float:
    """`score_reply` as verl's custom reward function."""
    return score_reply(case_to_grade(ground_truth), solution_str)


def trl_row(case: Case, *, coords: Coords | None = None) -> dict[str, Any]:
    """The case as a row for TRL's GRPO trainer, with PIL images."""
    return _opened(trainers.trl_row(grading.with_coords(case, coords)), case)


def sft_row(case: Case, *, coords: Coords | None = None) -> dict[str, Any]:
    """`trl_row` with the gold reply as its `completion`, for TRL's SFT trainer."""
    return _opened(trainers.sft_row(grading.with_coords(case, coords)), case)


def cases_of_batch(prompts: Sequence[Completion], size: int, columns: Mapping[str, Any]) -> list[Case | None]:
    """TRL gives a reward each column as a list, beside arguments that are no columns."""
    if "case" in columns:
        return [None if text is None else case_to_grade(text) for text in columns["case"]]
    lists = {name: cells for name, cells in columns.items() if isinstance(cells, list) and len(cells) == size}
    if prompts:
        lists["prompt"] = [_text_of(prompt, "user") for prompt in prompts]
    return [case_to_grade({name: cells[row] for name, cells in lists.items()}) for row in range(size)]


def _opened(row: dict[str, Any], case: Case) -> dict[str, Any]:
    return row | {"images": [picture.open() for picture in case.images]}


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
