"""`human`: a person answers, on a page that is served to this machine alone."""

import logging
import threading
import webbrowser
from dataclasses import replace

from spot_diff_bench.core.case import Question, Reply
from spot_diff_bench.core.images import png_size
from spot_diff_bench.models.base import Adapter
from spot_diff_bench.models.callables import in_thread
from spot_diff_bench.models.human.server import Answer, PageServer
from spot_diff_bench.tracks import task_of_prompt, track_of_prompt
from spot_diff_bench.tracks.kit.boxes import click_on
from spot_diff_bench.tracks.prompts import for_a_person

log = logging.getLogger(__name__)


class Person(Adapter):
    concurrency = 1
    timeout = None

    def __init__(self) -> None:
        self._server = PageServer()
        log.warning("Answer at %s", self._server.address)
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(self._server.address,), daemon=True).start()

    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        track = track_of_prompt(question.prompt)
        clicked = track is not None and track.kind == "point"
        shown = replace(question, prompt=for_a_person(task_of_prompt(question.prompt)))
        return Reply(_as_reply(await in_thread(lambda: self._server.ask(shown, clicked)), question))

    async def close(self) -> None:
        self._server.finish()


def _as_reply(answer: Answer, question: Question) -> str:
    if answer.point is None:
        return f"Answer: {answer.text}"
    x, y = answer.point
    return click_on(
        (x, y, x + 1, y + 1),
        task_of_prompt(question.prompt).coords,
        png_size(question.images[0], "The image"),
    )
