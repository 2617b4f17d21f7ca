"""A file of replies that were made elsewhere."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, JsonValue, StringConstraints

from spot_diff_bench.adapters.base import one_line
from spot_diff_bench.errors import InputError
from spot_diff_bench.files import fold_keys, read_jsonl, validate
from spot_diff_bench.runs.records import Key, Response

# What the providers call the endings that change how a reply is scored.
_ENDINGS = {
    **dict.fromkeys(("length", "max_tokens", "max_output_tokens", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("refusal", "content_filter", "safety", "prohibited_content"), "refusal"),
    **dict.fromkeys(("error", "abort"), "error"),
}


class ReplyLine(BaseModel):
    number: int
    id: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
    reply: str | None
    finish_reason: str | None = None
    error: JsonValue = None

    @property
    def ending(self) -> str:
        return _ENDINGS.get((self.finish_reason or "").strip().lower(), "stop")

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
    lines = []
    for number, record in read_jsonl(path):
        where = f"{path}, line {number}"
        fields = fold_keys(record, where)
        if fields.get("error"):
            fields.setdefault("reply", None)
        if lacking := [name for name in ("id", "reply") if name not in fields]:
            raise InputError(
                f"{where} has no '{lacking[0]}'; its fields are: {one_line(', '.join(fields), 200)}. "
                'Write each line as {"id": "...", "reply": "..."}.'
            )
        # A table that passed through a spreadsheet or pandas turns the reply "7" into a number.
        for name in ("id", "reply"):
            if type(fields[name]) is int:
                fields[name] = str(fields[name])
        lines.append(validate(ReplyLine, fields | {"number": number}, where))
    if not lines:
        raise InputError(f"{path} holds no replies.")
    return lines
