"""`human`: a person answers, on a page that is served to this machine alone."""

import logging
import threading
import webbrowser
from dataclasses import replace
from functools import partial

from spot_diff_bench.answers import KINDS, LABELS, parse_reply
from spot_diff_bench.core.case import Question, Reply
from spot_diff_bench.core.images import png_size
from spot_diff_bench.models.base import Adapter
from spot_diff_bench.models.blind import blind
from spot_diff_bench.models.callables import in_thread
from spot_diff_bench.models.human.server import Answer, PageServer
from spot_diff_bench.tracks import Task, task_of_prompt, track_of_prompt
from spot_diff_bench.tracks.kit.boxes import click_on
from spot_diff_bench.tracks.prompts import for_a_person

_WANTED = {
    "label": f"one of the letters {', '.join(LABELS)}",
    "choice": "the letter of one option",
    "integer": "a whole number",
    "number": "a number",
    "side": "left or right",
    "color": "the name of one colour",
    "yes_no": "yes or no",
    "date": "a date, such as 2026-01-31",
}

log = logging.getLogger(__name__)


class Person(Adapter):
    concurrency = 1
    timeout = None

    def __init__(self) -> None:
        self._server = PageServer()
        log.warning("Answer at %s", self._server.address)
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(self._server.address,), daemon=True).start()

    def note_progress(self, answered: int, left: int) -> None:
        self._server.answered, self._server.left = answered, left

    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        track, task = track_of_prompt(question.prompt), task_of_prompt(question.prompt)
        kind = track.kind if track and track.kind in KINDS else "text"
        shown, refusal = replace(question, prompt=for_a_person(task)), partial(_refusal, kind, task)
        return _as_reply(await in_thread(lambda: self._server.ask(shown, kind == "point", refusal)), question)

    async def close(self) -> None:
        self._server.finish()


def _refusal(kind: str, task: Task, text: str) -> str | None:
    """Why typed text is no answer. It is not stored, since a slip of the finger says nothing of sight."""
    options = list(task.options.values() if kind == "choice" else task.options)
    is_read = parse_reply(kind, f"Answer: {text}", options=options or None) is not None
    if text in options or (is_read and text.strip("? ")):
        return None
    return f'That is not an answer. Type {_WANTED.get(kind, "what you see")}, or press "I can\'t see it".'


def _as_reply(answer: Answer, question: Question) -> Reply:
    if answer.unseen:
        # Floors and limits assume that whoever cannot see will guess.
        return Reply(blind(question), reasoning="The person could not see it, so this is a blind guess.")
    if answer.point is None:
        return Reply(f"Answer: {answer.text}")
    x, y = answer.point
    size = png_size(question.images[0], "The image")
    return Reply(click_on((x, y, x + 1, y + 1), task_of_prompt(question.prompt).coords, size))
