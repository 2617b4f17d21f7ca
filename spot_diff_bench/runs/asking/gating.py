"""`--tools diff`: the model answers from behind the diff gate, and each of its calls is stored."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import Mapping

from spot_diff_bench.core.case import Question, Reply
from spot_diff_bench.models.base import CallFailed
from spot_diff_bench.models.retrying import Caller
from spot_diff_bench.review.gate import gated_reply
from spot_diff_bench.stored.evidence import save_sent
from spot_diff_bench.stored.journal import Journal
from spot_diff_bench.stored.records import Key, Response, total_usage


class Gate:
    def __init__(self, caller: Caller, journal: Journal, stored: Mapping[tuple[Key, str], Response]) -> None:
        self._caller = caller
        self._journal = journal
        self._stored = stored

    async def respond(self, key: Key, question: Question) -> Response:
        calls: list[Response] = []
        asked: Counter[str] = Counter()

        async def ask(inner: Question) -> Reply:
            # The gate may ask one question twice, for a second opinion. Each is a call of its own.
            asked[digest := _digest(inner)] += 1
            call = await self._call(key, f"{digest}-{asked[digest]}", inner)
            calls.append(call)
            if call.error is not None:
                raise CallFailed(call.error)
            return call.to_reply()

        try:
            response = Response.of(key, await gated_reply(question, ask), max_tokens=self._caller.max_tokens)
        except CallFailed as failure:
            response = Response(**key._asdict(), error=str(failure))
        response.calls = len(calls)
        response.usage = total_usage(call.usage for call in calls)
        response.seconds = round(sum(call.seconds for call in calls), 3)
        response.cost_source = calls[-1].cost_source if calls else None
        return response

    async def _call(self, key: Key, name: str, question: Question) -> Response:
        stored = self._stored.get((key, name))
        if stored and not (stored.cut_off and stored.max_tokens != self._caller.max_tokens):
            return stored
        await asyncio.to_thread(save_sent, self._journal.path.parent, name, question)
        call = await self._caller.respond(key, question)
        call.call = name
        await self._journal.append(call)
        return call


def _digest(question: Question) -> str:
    digest = hashlib.sha256()
    for part in question.parts():
        data = part.encode("utf-8", "surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8) + data)
    return digest.hexdigest()[:16]
