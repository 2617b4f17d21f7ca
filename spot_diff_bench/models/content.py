"""A reply's text and its ending, in each shape and spelling that providers and servers send."""

import re
import unicodedata
from dataclasses import dataclass

from spot_diff_bench.core.messages import one_line
from spot_diff_bench.models.base import CallFailed

_SPELLINGS = {
    "stop": "stop end_turn stop_sequence eos eos_token complete completed tool_calls tool_use",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded truncated",
    "refusal": "refusal content_filter safety prohibited_content recitation",
    "error": "error abort aborted failed timeout cancelled canceled network_error "
    "insufficient_system_resource",
}
_OURS = {spelling: ours for ours, spellings in _SPELLINGS.items() for spelling in spellings.split()}
ENDINGS = frozenset(_SPELLINGS)
_KINDS: dict[str | None, str] = {
    **dict.fromkeys((None, "text", "output_text"), "text"),
    **dict.fromkeys(
        ("thinking", "reasoning", "reasoning_text", "summary_text", "redacted_thinking"), "thinking"
    ),
    "refusal": "refusal",
}
_DEEPEST = 4


def ending_of(finish_reason: object) -> str:
    """One of `ENDINGS`, or the provider's own word if we do not know it. None counts as "stop".

    An SDK's enum prints as "FinishReason.MAX_TOKENS", and a cause may follow, as in "content_filter: OTHER".
    """
    text = unicodedata.normalize("NFKC", str(finish_reason or "")).lower()
    words = [re.sub("[ -]", "_", word) for word in re.findall(r"\w+(?:[ -]\w+)*", text)] or ["stop"]
    return next((_OURS[word] for word in words if word in _OURS), words[-1])


def ended_badly(text: str, ending: str) -> bool:
    """An empty reply with an ending that we do not know is taken for the server's failure."""
    return ending == "error" or (ending not in ENDINGS and not text.strip())


class UnknownShape(CallFailed):
    """The reply may hold an answer that we cannot find. A retry would be billed, and look the same."""

    def __init__(self, shape: str) -> None:
        super().__init__(f"the reply has a shape that is not known here ({shape}).")


@dataclass
class Content:
    text: str = ""
    thinking: str = ""
    refusal: str = ""


def read_content(content: object, depth: int = 0) -> Content:
    """A string, a part, or a list of either. A part of another kind is passed over only beside text."""
    found, unknown = Content(), []
    for part in content if isinstance(content, list) else [content]:
        if part is None or isinstance(part, str):
            found.text += part or ""
            continue
        if not isinstance(part, dict) or depth > _DEEPEST or not isinstance(part.get("type"), str | None):
            raise UnknownShape(f"content of type {type(part).__name__}")
        kind = "thinking" if part.get("thought") is True else _KINDS.get(part.get("type"))
        names = [name for name in (kind, part.get("type"), "text") if name in part]
        if kind is None and (part.get("text") or part.get("content")):
            raise UnknownShape(_named(part["type"]))
        if kind is None or (kind == "text" and not names):
            unknown.append(part.get("type"))
        elif names:
            # Mistral nests text parts inside its thinking part.
            setattr(found, kind, getattr(found, kind) + read_content(part[names[0]], depth + 1).text)
    if unknown and not (found.text.strip() or found.refusal):
        raise UnknownShape(_named(unknown[0]))
    return found


def _named(kind: str | None) -> str:
    return f"a part of type {one_line(kind, 40)}" if kind else "a part with no type"
