"""Whether a reply got as far as its answer, or stopped at a draft.

Some chat templates open the reasoning block themselves. A reply that is cut off inside it then has no tag at
all, and looks like any other text.
"""

import re

from spot_diff_bench.answers.declared.finding import last_declared
from spot_diff_bench.answers.prose import cues
from spot_diff_bench.answers.thinking import reasoning_ended, strip_thinking

_OPENS_BY_DECLARING = re.compile(
    r"\W*(?:(?:final[_ ])?answer\W{0,3}[:：>]|答案?[:：]|boxed\{)", re.IGNORECASE
)
# One word or symbol on a line of its own. An ordinary word is left out, as it may be a greeting or a heading.
_BARE_OPENING = re.compile(
    r"""(?![A-Z]?[a-z]{2,}\b)("[^\s"]{1,40}"|\w{1,40})\.? *\n(?=\s*[A-Z][a-z]* [a-z])"""
)
_CLOSING_TAG = re.compile(r"</\w+>|<\|\w+\|>")
_ONE_SENTENCE = re.compile(r"""[^\n]*[.!。]["'*]*""")


def opening_answer(text: str) -> str | None:
    """The bare answer on a reply's first line, if the sentences after it leave it standing."""
    said = strip_thinking(text) or ""
    opening = _BARE_OPENING.match(said)
    if opening is None:
        return None
    rest = said[opening.end() :]
    if last_declared(rest)[1] or cues.may_revise(rest) or cues.REFUSAL.search(rest):
        return None
    return opening[1]


def stands_declared(text: str, *, past_reasoning: bool = False) -> bool:
    """Whether a reply declares an answer outside its reasoning, and does not then start to think again.

    The text shows that where it closes a reasoning block or opens by declaring. `past_reasoning` is for a
    caller that knows it in another way.
    """
    said, declared = last_declared(strip_thinking(text) or "")
    outside = past_reasoning or reasoning_ended(text) or _OPENS_BY_DECLARING.match(said)
    return bool(outside) and declared is not None and not cues.CORRECTION.search(said, declared.end)


def may_be_unfinished(text: str, *, from_prose: bool) -> bool:
    """Whether a reply whose ending is unknown reads like reasoning that was cut off.

    It does if it talks on after its last declaration, or if its answer was read from prose that is
    anything but one whole line.
    """
    if reasoning_ended(text):
        return False
    said, declared = last_declared(strip_thinking(text) or "")
    if declared and re.search(r"\w", _CLOSING_TAG.sub("", said[declared.end :])):
        return True
    return from_prose and not _ONE_SENTENCE.fullmatch(said)
