"""OpenAI's and Anthropic's batch APIs. The requests and replies in them are the direct adapter's own."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic_core import to_json

from spot_diff_bench.core.case import Question, Reply
from spot_diff_bench.models.base import Adapter, CallFailed, StopRun, TryAgain, amount
from spot_diff_bench.models.hosted.failures import NoSuchPath, first, holds_error, mapping, status_in
from spot_diff_bench.models.hosted.http_api import HttpAdapter, json_object

_TOKEN_FIELD = "spot_diff_bench"


@dataclass(frozen=True)
class State:
    ended: bool
    result_files: Mapping[str, int]
    """The path of each, and how many results the provider counts in it."""
    why_missing: str = ""
    """For a request that has no result."""


class Undecided(Exception):
    """A batch that may be ours is running, and only its results will tell."""


class BatchApi(ABC):
    """Each method is one attempt, and raises as `Adapter.ask` does."""

    path: str
    cursor: str
    most_requests: int
    most_bytes: int

    def __init__(self, adapter: HttpAdapter) -> None:
        self._adapter = adapter

    @abstractmethod
    def request(self, name: str, question: Question, max_tokens: int | None) -> bytes: ...

    @abstractmethod
    async def prepare(self, token: str, requests: Sequence[bytes]) -> bytes:
        """The body that `create` sends. Nothing is billed yet, so this may be repeated."""

    @abstractmethod
    async def state(self, batch_id: str) -> State: ...

    @abstractmethod
    def reply_in(self, result: dict[str, Any]) -> Reply: ...

    @abstractmethod
    async def _is_ours(self, batch: dict[str, Any], token: str, size: int) -> bool: ...

    async def create(self, body: bytes) -> str:
        async with self._client() as client:
            response = await client.post(
                self.path, content=body, cast_to=httpx2.Response, options=self._adapter.request_options
            )
        if not isinstance(created := json_object(response.text).get("id"), str):
            raise TryAgain(f"No batch came back: {self._adapter.endpoint.hide_secrets(response.text)}")
        return created

    async def newest(self) -> str | None:
        async for batch in self._listed(1):
            return str(batch.get("id"))
        return None

    async def find(
        self, token: str, size: int, newest_before: str | None, known: Collection[str]
    ) -> str | None:
        """The id of a batch whose creation we did not see through. None if there is none."""
        undecided = False
        async for batch in self._listed(100):
            if batch.get("id") == newest_before:
                break
            try:
                if batch.get("id") not in known and await self._is_ours(batch, token, size):
                    return str(batch.get("id"))
            except Undecided:
                undecided = True
        if undecided:
            raise Undecided
        return None

    async def results(self, state: State) -> list[str]:
        """The lines, in any order. A download can be cut short under HTTP 200, so they are counted."""
        found = []
        for file, count in state.result_files.items():
            text = await self._get(file, missing="has no results for this batch")
            # Not splitlines, which also splits at characters that a reply may hold.
            lines = [line for line in text.split("\n") if line.strip()]
            names = [json_object(line).get("custom_id") for line in lines]
            whole = len({str(name) for name in names if name})
            if whole < count:
                raise TryAgain(f"Only {whole} of its {count} results came whole.")
            if lines and not (count or names[-1]):
                raise TryAgain("Its results cannot be read to their end.")
            found += lines
        return found

    def hidden(self, text: str) -> str:
        return self._adapter.endpoint.without_sent_values(text)

    def _failed(self, body: dict[str, Any]) -> Reply:
        """For a result with an error and no status. It raises, unless the error is a refusal."""
        return self._adapter.reply_in(status_in(mapping(body.get("error")), 400), {}, json.dumps(body))

    async def _listed(self, limit: int) -> AsyncIterator[dict[str, Any]]:
        """Newest first."""
        query: dict[str, Any] = {"limit": limit}
        while True:
            page = json_object(await self._get(self.path, query))
            if not isinstance(page.get("data"), list):
                raise TryAgain("The list of batches cannot be read.")
            for batch in map(mapping, page["data"]):
                query[self.cursor] = batch.get("id")
                yield batch
            if not (page.get("has_more") and page["data"]):
                return

    async def _retrieve(self, batch_id: str, status_field: str) -> dict[str, Any]:
        missing = f"does not know the batch {batch_id}"
        batch = json_object(await self._get(f"{self.path}/{quote(batch_id, safe='')}", missing=missing))
        if status_field not in batch:
            raise TryAgain(f"The state of the batch {batch_id} cannot be read.")
        return batch

    @asynccontextmanager
    async def _client(self, missing: str | None = None) -> AsyncIterator[Any]:
        """`missing` says what a 404 means, where it does not mean that the server has no batches."""
        try:
            async with self._adapter.client() as client:
                yield client
        except NoSuchPath as error:
            origin = self._adapter.endpoint.origin
            if missing:
                raise StopRun(f"{origin} {missing} ({error.response}).") from None
            raise StopRun(
                f"The server at {origin} has no batches ({error.response}). Leave out --batch."
            ) from None

    async def _get(self, path: str, query: dict[str, Any] | None = None, missing: str | None = None) -> str:
        async with self._client(missing) as client:
            options = {**self._adapter.request_options, "params": query or {}}
            response: httpx2.Response = await client.get(path, cast_to=httpx2.Response, options=options)
        return response.content.decode("utf-8", "replace")


class OpenAIBatches(BatchApi):
    path, cursor = "/batches", "after"
    most_requests, most_bytes = 50_000, 200_000_000

    def request(self, name: str, question: Question, max_tokens: int | None) -> bytes:
        url = f"/v1{self._adapter.path}"
        return to_json(
            {
                "custom_id": name,
                "method": "POST",
                "url": url,
                "body": self._adapter.body(question, max_tokens),
            }
        )

    async def prepare(self, token: str, requests: Sequence[bytes]) -> bytes:
        async with self._client() as client:
            file = await client.files.create(
                file=(f"{token}.jsonl", b"\n".join([*requests, b""])), purpose="batch"
            )
        if not isinstance(file_id := getattr(file, "id", None), str):
            raise TryAgain("The upload of the batch's file was not confirmed.")
        return to_json(
            {
                "input_file_id": file_id,
                "endpoint": f"/v1{self._adapter.path}",
                "completion_window": "24h",
                "metadata": {_TOKEN_FIELD: token},
            }
        )

    async def state(self, batch_id: str) -> State:
        batch = await self._retrieve(batch_id, "status")
        status, counts = batch["status"], mapping(batch.get("request_counts"))
        replies, failures = (int(amount(counts.get(name)) or 0) for name in ("completed", "failed"))
        output, errors = batch.get("output_file_id"), batch.get("error_file_id")
        # With no file of their own, the failures of a batch that ran to its end are among the replies.
        in_output = replies + (failures if status == "completed" and not errors else 0)
        files = [(output, in_output), (errors, failures)]
        # The status can be final a moment before the file of replies is named.
        delivered = bool(output) or not in_output
        why = f"Its batch ended as {status}."
        if error := first(mapping(batch.get("errors")).get("data")):
            why += f" {error.get('message')}"
            if error.get("code") == "token_limit_exceeded":
                why += " Give a smaller --batch-size."
        return State(
            ended=status == "failed" or (status in ("completed", "expired", "cancelled") and delivered),
            result_files={f"/files/{quote(str(id), safe='')}/content": count for id, count in files if id},
            why_missing=self._adapter.endpoint.hide_secrets(why),
        )

    def reply_in(self, result: dict[str, Any]) -> Reply:
        response = mapping(result.get("response"))
        if holds_error(result) and not response.get("body"):
            return self._failed({"error": result["error"]})
        status = int(amount(response.get("status_code")) or 200)
        return self._adapter.reply_in(status, {}, json.dumps(response.get("body") or result))

    async def _is_ours(self, batch: dict[str, Any], token: str, size: int) -> bool:
        return mapping(batch.get("metadata")).get(_TOKEN_FIELD) == token


class AnthropicBatches(BatchApi):
    path, cursor = "/v1/messages/batches", "after_id"
    most_requests, most_bytes = 100_000, 256_000_000

    def request(self, name: str, question: Question, max_tokens: int | None) -> bytes:
        return to_json({"custom_id": name, "params": self._adapter.body(question, max_tokens)})

    async def prepare(self, token: str, requests: Sequence[bytes]) -> bytes:
        return b'{"requests":[%b]}' % b",".join(requests)

    async def state(self, batch_id: str) -> State:
        batch = await self._retrieve(batch_id, "processing_status")
        ended = batch["processing_status"] == "ended"
        if ended and not batch.get("results_url"):
            raise StopRun(f"The results of the batch {batch_id} are gone: they are kept for 29 days.")
        return State(ended, self._result_files(batch), "Its batch ended with no result for it.")

    def reply_in(self, result: dict[str, Any]) -> Reply:
        outcome = mapping(result.get("result"))
        if (kind := outcome.get("type")) in ("canceled", "expired"):
            raise CallFailed(f"Its batch ended as {kind}.")
        if kind == "errored":
            return self._failed(mapping(outcome.get("error")))
        return self._adapter.reply_in(200, {}, json.dumps(outcome.get("message") or result))

    async def _is_ours(self, batch: dict[str, Any], token: str, size: int) -> bool:
        """Anthropic's batches have no metadata, so only the ids in the results can tell."""
        if _size_of(batch) != size:
            return False
        if batch.get("processing_status") != "ended":
            raise Undecided
        lines = await self.results(State(True, self._result_files(batch)))
        return any(str(json_object(line).get("custom_id")).startswith(token) for line in lines)

    def _result_files(self, batch: dict[str, Any]) -> dict[str, int]:
        # Not `results_url` itself: behind a gateway it names Anthropic's host, which must not get our key.
        path = f"{self.path}/{quote(str(batch.get('id')), safe='')}/results"
        return {path: _size_of(batch)} if batch.get("results_url") else {}


def _size_of(batch: dict[str, Any]) -> int:
    return int(sum(amount(count) or 0 for count in mapping(batch.get("request_counts")).values()))


def batch_api(api: str | None, adapter: Adapter) -> BatchApi:
    assert isinstance(adapter, HttpAdapter)
    return (AnthropicBatches if api == "anthropic" else OpenAIBatches)(adapter)
