"""The part of a reply that is meant for the reader."""

import re

_NAMES = "think|thinking|thought|reasoning|reflection|scratchpad|analysis|seed:think"
_TAG = re.compile(
    rf"(?P<open><(?:{_NAMES})>|\[think\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
    rf"|</(?:{_NAMES})>|\[/think\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final(?:<\|message\|>)?",
    re.IGNORECASE,
)
_TEMPLATE_TOKEN = re.compile(
    r"<\|(?:im_end|endoftext|eot_id|end|return|(?:begin|end)_of_solution)\|>|<end_of_(?:utterance|turn)>|</s>"
    r"|\A\s*+assistant:|[\ufeff\u200b]",
    re.IGNORECASE,
)


def strip_thinking(text: str) -> str | None:
    """A reply without its reasoning blocks and chat-template tokens. None if it ends inside a block."""
    kept: list[str] = []
    start, inside = 0, False
    for tag in _TAG.finditer(text):
        if tag["open"]:
            if not inside:
                kept.append(text[start : tag.start()])
        elif not inside:
            # Some chat templates open the block in the prompt, so the reply only closes it.
            kept.clear()
        start, inside = tag.end(), bool(tag["open"])
    if inside:
        return None
    said = "\n".join([*kept, text[start:]]).replace("\r\n", "\n").replace("\r", "\n")
    return _TEMPLATE_TOKEN.sub("", said).strip()
