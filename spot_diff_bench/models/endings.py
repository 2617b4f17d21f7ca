"""Our name for each way that a reply can end, and what providers and servers call it."""

import re
import unicodedata

_SPELLINGS = {
    "stop": "stop end_turn stop_sequence eos eos_token complete completed tool_calls tool_use",
    "length": "length max_tokens max_output_tokens model_length model_context_window_exceeded truncated",
    "refusal": "refusal content_filter safety prohibited_content recitation",
    "error": "error abort aborted failed timeout cancelled canceled network_error "
    "insufficient_system_resource",
}
_OURS = {spelling: ours for ours, spellings in _SPELLINGS.items() for spelling in spellings.split()}
ENDINGS = frozenset(_SPELLINGS)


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
