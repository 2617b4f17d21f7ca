"""What the OpenAI and Anthropic adapters share: one request through an SDK's client, and its failures."""

import base64
import json
import socket
from abc import abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from types import MappingProxyType, ModuleType
from typing import Any

import httpx2
from pydantic_core import to_json

from spot_diff_bench.core.case import NOT_SERVED, Question, Reply, Usage
from spot_diff_bench.core.images import media_type
from spot_diff_bench.models.base import (
    TIER_FIELDS,
    Adapter,
    CallFailed,
    Filtered,
    StopRun,
    TryAgain,
    Unreachable,
)
from spot_diff_bench.models.content import ENDINGS
from spot_diff_bench.models.hosted.endpoint import Endpoint, origin_of, same_host
from spot_diff_bench.models.hosted.failures import failure_of, mapping

CONNECT_SECONDS = 10.0
KEEPALIVE_SECONDS = 60
MOST_KEPT_CHARS = 1 << 18
_IDENTITY_FIELDS = ("model", "system_fingerprint", "provider")
_MOST_SERVED_CHARS = 200
_PLAIN_HEADERS = frozenset({"host", "accept", "accept-encoding", "content-type", "content-length"})


class HttpAdapter(Adapter):
    """Bodies go out and come back as plain JSON.

    The SDKs' typed methods cost several times the CPU on images, and their models reject or hide what
    compatible servers really send.
    """

    path: str
    request_options: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, sdk: ModuleType, client_class: type[Any], endpoint: Endpoint) -> None:
        self._sdk = sdk
        self.endpoint = endpoint
        self._client_class = client_class
        # As httpx spells it: a host with accents, for one, is encoded.
        self._own_url = str(httpx2.URL(endpoint.url))
        self._tls = httpx2.create_ssl_context()
        # A client for each call in flight: one shared pool checks all of its connections on every request.
        self._clients: list[Any] = []
        self._idle = [self._new_client()]

    @abstractmethod
    def body(self, question: Question, max_tokens: int | None) -> dict[str, Any]:
        """The request, for a direct call or a batch."""

    @abstractmethod
    def read(self, body: dict[str, Any]) -> Reply | None:
        """The reply in a response's body, or None if it holds none. It may raise `CallFailed`."""

    @abstractmethod
    def usage(self, body: dict[str, Any]) -> Usage:
        """The bill in a response's body. A failure may have one too."""

    async def ask(self, question: Question, max_tokens: int | None) -> Reply:
        content = to_json(self.body(question, max_tokens))
        try:
            async with self.client() as client:
                response = await client.post(
                    self.path, content=content, cast_to=httpx2.Response, options=self.request_options
                )
        except Filtered as filtered:
            return _refusal(filtered)
        return self.reply_in(response.status_code, response.headers, response.text)

    def reply_in(self, status: int, headers: Mapping[str, str], text: str) -> Reply:
        """Of a direct call or a batch's line. What is not understood is a failure that keeps the body."""
        body, served = json_object(text), 200 <= status < 300
        try:
            reply = self.read(body) if served else None
        except CallFailed as error:
            failure: Exception = CallFailed(f"HTTP {status}: {self.endpoint.hide_secrets(str(error))}")
        else:
            if reply is not None:
                hidden = self.endpoint.without_keys
                # An ending that we do not know is the server's own text, which may quote a key.
                safe = reply.finish_reason in ENDINGS or hidden(text) == text
                ending = reply.finish_reason if safe else "stop"
                reasoning = reply.reasoning and hidden(reply.reasoning)
                return Reply(hidden(reply.text), ending, self.usage(body), reasoning, self._served_in(body))
            failure = failure_of(status, headers, text, self.endpoint)
        if isinstance(failure, Filtered):
            return _refusal(failure, self.usage(body))
        if isinstance(failure, CallFailed) and served:
            failure.usage, failure.served = self.usage(body), self._served_in(body)
            failure.body = self.endpoint.without_sent_values(text)[:MOST_KEPT_CHARS]
        raise failure

    def _served_in(self, body: dict[str, Any]) -> dict[str, str]:
        """OpenAI names the tier beside the usage, and Anthropic inside. "auto" names nothing."""
        fields = body | mapping(body.get("usage"))
        return {
            name: self.endpoint.without_keys(value)[:_MOST_SERVED_CHARS]
            for name in (*_IDENTITY_FIELDS, *TIER_FIELDS)
            if isinstance(value := fields.get(name), str) and value not in ("", "auto")
        }

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Any]:
        """An SDK client. Its errors come out as ours."""
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            yield client
        except self._sdk.APIStatusError as error:
            response = error.response
            if response.status_code in (401, 403) and not self._is_own(response.request.url):
                raise StopRun(
                    f"{self.endpoint.origin} redirects to {origin_of(str(response.request.url))}, which "
                    "wants a key, and none is sent to another host. If you trust it, give it as --base-url."
                ) from None
            raise failure_of(response.status_code, response.headers, response.text, self.endpoint) from None
        except self._sdk.APIConnectionError as error:
            raise self._connection_failure(error.__cause__ or error) from None
        finally:
            self._idle.append(client)

    async def close(self) -> None:
        for client in self._clients:
            await client.close()

    def _new_client(self) -> Any:
        # `Model` retries, and times the whole call: a server can drip bytes past any read timeout.
        client = self._client_class(
            api_key=self.endpoint.key,
            base_url=self.endpoint.url,
            default_headers={name: text or self._sdk.Omit() for name, text in self.endpoint.headers.items()},
            default_query=self.endpoint.query,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=self._sdk.DefaultAsyncHttpxClient(
                verify=self._tls, event_hooks={"request": [self._keep_credentials_home, _keep_alive]}
            ),
        )
        self._clients.append(client)
        return client

    async def _keep_credentials_home(self, request: httpx2.Request) -> None:
        """On a redirect to another host, httpx drops only Authorization, and any header may hold a key."""
        if not self._is_own(request.url):
            for name in set(request.headers) - _PLAIN_HEADERS:
                del request.headers[name]

    def _is_own(self, url: httpx2.URL) -> bool:
        """The endpoint's host, also after it has redirected from http to https."""
        own = self._own_url
        return any(same_host(str(url), each) for each in (own, own.replace("http://", "https://", 1)))

    def _connection_failure(self, cause: BaseException) -> TryAgain:
        reason = self.endpoint.hide_secrets(str(cause) or type(cause).__name__)
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            return Unreachable(f"Cannot connect to {self.endpoint.origin}: {reason}")
        failure = TryAgain(f"The connection failed: {reason}")
        failure.usage = Usage()
        return failure


def base64_text(image: bytes) -> str:
    return base64.b64encode(image).decode("ascii")


def image_url(image: bytes) -> str:
    return f"data:{media_type(image)};base64,{base64_text(image)}"


def _refusal(filtered: Filtered, usage: Usage = NOT_SERVED) -> Reply:
    return Reply(str(filtered), "refusal", NOT_SERVED if usage == Usage() else usage)


async def _keep_alive(request: httpx2.Request) -> None:
    """A NAT drops a connection that is silent while the model thinks, and the call is then paid for twice.

    A transport of our own could set this too, but httpx then ignores the environment's proxies.
    """
    request.extensions["trace"] = _on_connection


async def _on_connection(event: str, details: dict[str, Any]) -> None:
    if event.endswith("connect_tcp.complete"):
        connection = details["return_value"].get_extra_info("socket")
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            # macOS calls the first of these TCP_KEEPALIVE.
            for name in ("TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"):
                if hasattr(socket, name):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), KEEPALIVE_SECONDS)


def json_object(text: str) -> dict[str, Any]:
    try:
        return mapping(json.loads(text, strict=False))
    except (ValueError, RecursionError):
        return {}
