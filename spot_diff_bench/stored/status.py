"""What a stored response amounts to. The runner and the scorer both go by this."""

from typing import Any

from spot_diff_bench.answers import stands_declared, strip_thinking
from spot_diff_bench.core.case import Status
from spot_diff_bench.stored.records import GIVEN_UP, Response
from spot_diff_bench.tracks import Wording


def read_response(response: Response | None, wording: Wording) -> tuple[Status, Any]:
    """The status and the answer, which is None unless the status is "answered"."""
    if response is None or response.error is not None or response.reply is None:
        return "error", None
    if response.finish_reason in ("refusal", GIVEN_UP):
        return "unparsed", None
    answer = wording.read(response.reply)
    if response.cut_off and not _was_finished(answer, response.reply, wording):
        return "truncated", None
    return ("unparsed" if answer is None else "answered"), answer


def _was_finished(answer: Any, text: str, wording: Wording) -> bool:
    """Whether the cap fell after the answer.

    Only a declaration counts: "so the answer is 3" may be one step of the working. Nor does one that the
    reply was taking back, or that another character would change: "Answer: 1" may have been on its way to 12.
    """
    declared = stands_declared(strip_thinking(text) or "")
    return answer is not None and declared and wording.read(text + "0") == answer
