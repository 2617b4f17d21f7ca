"""The text in a message's content, in each shape that servers send."""

from dataclasses import dataclass

from spot_diff_bench.core.messages import one_line

_KINDS: dict[str | None, str] = {
    **dict.fromkeys((None, "text", "output_text"), "text"),
    **dict.fromkeys(
        ("thinking", "reasoning", "reasoning_text", "summary_text", "redacted_thinking"), "thinking"
    ),
    "refusal": "refusal",
}
_DEEPEST = 4


class UnknownShape(Exception):
    """The reply may hold an answer that we cannot find."""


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
