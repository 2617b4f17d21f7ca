"""A file of replies that were made elsewhere."""

import logging
import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, JsonValue, StringConstraints, field_validator

from spot_diff_bench.adapters.base import one_line
from spot_diff_bench.errors import InputError
from spot_diff_bench.files import fold_keys, read_jsonl, validate
from spot_diff_bench.runs.records import Key, Response

# Our name for each way that a reply can end, and what providers and servers call it.
_SPELLINGS = {
    "stop": "stop end_turn stop_sequence eos eos_token complete completed tool_calls tool_use",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded truncated",
    "refusal": "refusal content_filter safety prohibited_content recitation",
    "error": "error abort failed timeout cancelled",
}
_ENDINGS = {spelling: ours for ours, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_FORM = 'Write each reply on a line of its own, as {"id": "...", "reply": "..."}.'

log = logging.getLogger(__name__)


class ReplyLine(BaseModel):
    number: int
    id: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
    reply: str | None
    finish_reason: str | None = None
    error: JsonValue = None

    @field_validator("finish_reason")
    @classmethod
    def _bare_word(cls, text: str | None) -> str | None:
        """An SDK's enum is printed as "FinishReason.MAX_TOKENS"."""
        words = re.findall(r"\w+(?:[ -]\w+)*", unicodedata.normalize("NFKC", text or "").lower())
        return re.sub("[ -]", "_", words[-1]) if words else None

    @property
    def ending(self) -> str:
        return _ENDINGS.get(self.finish_reason or "stop", "stop")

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
    if strange := {line.finish_reason or "stop" for line in lines} - _ENDINGS.keys():
        log.warning(
            f"Warning: replies whose finish_reason is {one_line(', '.join(sorted(strange)), 200)} count as "
            'finished. Write "length" for one that was cut off, and "error" for a failure.'
        )
    return lines


def _line(record: dict[str, Any], number: int, where: str) -> ReplyLine:
    fields = fold_keys(record, where)
    if fields.get("error"):
        fields.setdefault("reply", None)
    if lacking := [name for name in ("id", "reply") if name not in fields]:
        raise InputError(
            f"{where} has no '{lacking[0]}'; its fields are: {one_line(', '.join(fields), 200)}. {_FORM}"
        )
    fields.setdefault("finish_reason", fields.get("finishreason") or fields.get("stop_reason"))
    # A table that passed through a spreadsheet or pandas turns the reply "7" into a number.
    numbers = {name: str(value) for name, value in fields.items() if type(value) is int and name != "error"}
    return validate(ReplyLine, fields | numbers | {"number": number}, where)
