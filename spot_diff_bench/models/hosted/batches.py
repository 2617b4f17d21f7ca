"""OpenAI's and Anthropic's batch APIs. The requests and replies in them are the direct adapter's own."""

import json
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic_core import to_json

from spot_diff_bench.core.case import Question, Reply
from spot_diff_bench.models.base import Adapter, CallFailed, StopRun, TryAgain, amount
from spot_diff_bench.models.hosted.failures import holds_error, listed, mapping
from spot_diff_bench.models.hosted.http_api import HttpAdapter, json_object

_TOKEN_FIELD = "spot_diff_bench"


@dataclass(frozen=True)
class State:
    ended: bool
    result_files: Sequence[str] = ()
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
    def request(self, name: str, question: Question) -> bytes: ...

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
        async with self._adapter.client() as client:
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
        """The lines, in any order."""
        texts = [await self._get(file) for file in state.result_files]
        # Taken for results, a proxy's page would close the batch, and its replies would be paid for again.
        if any(text.strip() and '"custom_id"' not in text for text in texts):
            raise TryAgain("What came in place of its results cannot be read.")
        # Not splitlines, which also splits at characters that a reply may hold.
        return [line for text in texts for line in text.split("\n") if line.strip()]

    def hidden(self, text: str) -> str:
        return self._adapter.endpoint.without_sent_values(text)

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
        batch = json_object(await self._get(f"{self.path}/{quote(batch_id, safe='')}"))
        if status_field not in batch:
            raise TryAgain(f"The state of the batch {batch_id} cannot be read.")
        return batch

    async def _get(self, path: str, query: dict[str, Any] | None = None) -> str:
        async with self._adapter.client() as client:
            options = {**self._adapter.request_options, "params": query or {}}
            response: httpx2.Response = await client.get(path, cast_to=httpx2.Response, options=options)
        return response.content.decode("utf-8", "replace")


class OpenAIBatches(BatchApi):
    path, cursor = "/batches", "after"
    most_requests, most_bytes = 50_000, 200_000_000

    def request(self, name: str, question: Question) -> bytes:
        url = f"/v1{self._adapter.path}"
        return to_json(
            {"custom_id": name, "method": "POST", "url": url, "body": self._adapter.body(question)}
        )

    async def prepare(self, token: str, requests: Sequence[bytes]) -> bytes:
        async with self._adapter.client() as client:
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
        files = [batch.get(f"{kind}_file_id") for kind in ("output", "error")]
        # The status can be final a moment before the file of replies is named.
        delivered = files[0] or not mapping(batch.get("request_counts")).get("completed")
        errors = [mapping(error) for error in listed(mapping(batch.get("errors")).get("data"))][:1]
        why = f"Its batch ended as {batch['status']}."
        for error in errors:
            why += f" {error.get('message')}"
            why += " Give a smaller --batch-size." * (error.get("code") == "token_limit_exceeded")
        return State(
            ended=batch["status"] == "failed"
            or (batch["status"] in ("completed", "expired", "cancelled") and bool(delivered)),
            result_files=[f"/files/{quote(str(file), safe='')}/content" for file in files if file],
            why_missing=self._adapter.endpoint.hide_secrets(why),
        )

    def reply_in(self, result: dict[str, Any]) -> Reply:
        response = mapping(result.get("response"))
        if holds_error(result) and not response.get("body"):
            return self._adapter.reply_in(400, {}, json.dumps({"error": result["error"]}))
        status = int(amount(response.get("status_code")) or 200)
        return self._adapter.reply_in(status, {}, json.dumps(response.get("body") or result))

    async def _is_ours(self, batch: dict[str, Any], token: str, size: int) -> bool:
        return mapping(batch.get("metadata")).get(_TOKEN_FIELD) == token


class AnthropicBatches(BatchApi):
    path, cursor = "/v1/messages/batches", "after_id"
    most_requests, most_bytes = 100_000, 256_000_000

    def request(self, name: str, question: Question) -> bytes:
        return to_json({"custom_id": name, "params": self._adapter.body(question)})

    async def prepare(self, token: str, requests: Sequence[bytes]) -> bytes:
        return b'{"requests":[%b]}' % b",".join(requests)

    async def state(self, batch_id: str) -> State:
        batch = await self._retrieve(batch_id, "processing_status")
        ended, url = batch["processing_status"] == "ended", batch.get("results_url")
        if ended and not url:
            raise StopRun(f"The results of the batch {batch_id} are gone: they are kept for 29 days.")
        return State(ended, [str(url)] if url else [], "Its batch ended with no result for it.")

    def reply_in(self, result: dict[str, Any]) -> Reply:
        outcome = mapping(result.get("result"))
        if (kind := outcome.get("type")) in ("canceled", "expired"):
            raise CallFailed(f"Its batch ended as {kind}.")
        if kind == "errored":
            return self._adapter.reply_in(400, {}, json.dumps(outcome.get("error")))
        return self._adapter.reply_in(200, {}, json.dumps(outcome.get("message") or result))

    async def _is_ours(self, batch: dict[str, Any], token: str, size: int) -> bool:
        """Anthropic's batches have no metadata, so only the ids in the results can tell."""
        if sum(amount(count) or 0 for count in mapping(batch.get("request_counts")).values()) != size:
            return False
        if batch.get("processing_status") != "ended":
            raise Undecided
        lines = await self.results(State(True, [batch["results_url"]] if batch.get("results_url") else []))
        return any(str(json_object(line).get("custom_id")).startswith(token) for line in lines)


def batch_api(api: str | None, adapter: Adapter) -> BatchApi:
    assert isinstance(adapter, HttpAdapter)
    return (AnthropicBatches if api == "anthropic" else OpenAIBatches)(adapter)
