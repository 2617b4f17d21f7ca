"""A file of replies that were made elsewhere."""

import logging
import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, JsonValue, StringConstraints

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_jsonl, validate
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.models.endings import ENDINGS, ending_of
from spot_diff_bench.stored.records import Key, Response

_FORM = 'Write each reply on a line of its own, as {"id": "...", "reply": "..."}.'

log = logging.getLogger(__name__)


class ReplyLine(BaseModel):
    number: int
    id: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
    reply: str | None
    finish_reason: str | None = None
    error: JsonValue = None

    @property
    def ending(self) -> str:
        return ending if (ending := ending_of(self.finish_reason)) in ENDINGS else "stop"

    @property
    def failed(self) -> bool:
        """No text is an empty reply only where the model used up its tokens or declined."""
        silent = self.reply is None and self.ending == "stop"
        return silent or bool(self.error) or self.ending == "error"

    def response(self, key: Key, max_tokens: int | None) -> Response:
        if self.failed:
            return Response(**key._asdict(), error="The imported file holds no reply to this question.")
        return Response(
            **key._asdict(), reply=self.reply or "", finish_reason=self.ending, max_tokens=max_tokens
        )


def read_reply_file(path: Path) -> list[ReplyLine]:
    try:
        records = list(read_jsonl(path))
    except InputError as error:
        raise InputError(f"{error} {_FORM}" if path.is_file() else str(error)) from error
    if not records:
        raise InputError(f"{path} holds no replies.")
    lines = [_line(record, number, f"{path}, line {number}") for number, record in records]
    if strange := {ending_of(line.finish_reason) for line in lines} - ENDINGS:
        log.warning(
            f"Warning: replies whose finish_reason is {one_line(', '.join(sorted(strange)), 200)} count as "
            'finished. Write "length" for one that was cut off, and "error" for a failure.'
        )
    return lines


def _line(record: dict[str, Any], number: int, where: str) -> ReplyLine:
    # pandas writes NaN for each empty cell.
    fields = {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in fold_keys(record, where).items()
    }
    if fields.get("error"):
        fields.setdefault("reply", None)
    if lacking := [name for name in ("id", "reply") if name not in fields]:
        raise InputError(
            f"{where} has no '{lacking[0]}'; its fields are: {one_line(', '.join(fields), 200)}. {_FORM}"
        )
    fields.setdefault("finish_reason", fields.get("finishreason") or fields.get("stop_reason"))
    # A table that passed through a spreadsheet or pandas turns the reply "7" into a number.
    numbers = {
        name: str(value).removesuffix(".0")
        for name, value in fields.items()
        if type(value) in (int, float) and name != "error"
    }
    return validate(ReplyLine, fields | numbers | {"number": number}, where)
