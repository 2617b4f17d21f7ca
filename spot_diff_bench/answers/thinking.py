"""The part of a reply that is meant for the reader."""

import re

_BLOCK_NAMES = "think|thinking|thought|reasoning|reflection|scratchpad|analysis|seed:think"
# Each token that a chat template may leave in a reply, by what it does. A new model's go here.
_TOKENS = {
    "opens": (
        rf"<(?:{_BLOCK_NAMES})>",
        *map(re.escape, ("[think]", "◁think▷", "<|begin_of_thought|>")),
        *map(re.escape, ("<|channel|>analysis", "<|channel>thought")),
    ),
    "closes": (
        rf"</(?:{_BLOCK_NAMES})>",
        *map(re.escape, ("[/think]", "◁/think▷", "<|end_of_thought|>")),
        *map(re.escape, ("<|channel|>final", "<channel|>")),
    ),
    "dropped": (
        r"<\|(?:im_end|endoftext|end_of_text|eot_id|eot|end|return|message|(?:begin|end)_of_solution)\|>",
        r"<[|｜](?:begin|end)▁of▁sentence[|｜]>",
        r"<end_of_(?:utterance|turn)>|<turn\|>|<eos>|</s>",
        r"\A\s*+assistant:",
        "[\ufeff\u200b]",
    ),
}
_TOKEN = re.compile("|".join(f"(?P<{role}>{'|'.join(own)})" for role, own in _TOKENS.items()), re.IGNORECASE)


def reasoning_ended(text: str) -> bool:
    """Whether a reply closes a reasoning block, so that what follows is meant for the reader."""
    return any(token["closes"] for token in _TOKEN.finditer(text))


def strip_thinking(text: str) -> str | None:
    """A reply without its reasoning blocks and chat-template tokens. None if it ends inside a block."""
    kept: list[str] = []
    start, inside = 0, False
    for token in _TOKEN.finditer(text):
        if not inside:
            kept.append(text[start : token.start()])
        if token["closes"]:
            # Some chat templates open the block in the prompt, so the reply only closes it.
            kept = kept if inside else []
            kept.append("\n")
        start, inside = token.end(), bool(token["opens"]) or (inside and not token["closes"])
    return None if inside else re.sub(r"\r\n?", "\n", "".join([*kept, text[start:]])).strip()
