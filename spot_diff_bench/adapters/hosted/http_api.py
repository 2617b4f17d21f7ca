"""What the OpenAI and Anthropic adapters share: one request through an SDK's client, and its failures."""

import base64
import json
from abc import abstractmethod
from collections.abc import Mapping
from types import MappingProxyType, ModuleType
from typing import Any

import httpx2
from pydantic_core import to_json

from spot_diff_bench.adapters.base import Adapter, CallFailed, TryAgain, Unreachable
from spot_diff_bench.adapters.hosted.endpoint import Endpoint
from spot_diff_bench.adapters.hosted.failures import failure_of, mapping
from spot_diff_bench.case import Reply, Usage

CONNECT_SECONDS = 10.0


class HttpAdapter(Adapter):
    """Bodies go out and come back as plain JSON.

    The SDKs' typed methods cost several times the CPU on images, and their models reject or hide what
    compatible servers really send.
    """

    path: str
    request_options: Mapping[str, Any] = MappingProxyType({})

    def __init__(self, sdk: ModuleType, client_class: type[Any], endpoint: Endpoint) -> None:
        self._sdk = sdk
        self._endpoint = endpoint
        self._client_class = client_class
        self._tls = httpx2.create_ssl_context()
        # A client for each call in flight: one shared pool checks all of its connections on every request.
        self._clients: list[Any] = []
        self._idle = [self._new_client()]

    @abstractmethod
    def read(self, body: dict[str, Any]) -> Reply | None:
        """The reply in a response's body, or None if it holds an error or nothing that we know."""

    @abstractmethod
    def usage(self, body: dict[str, Any]) -> Usage:
        """The bill in a response's body. A failure may have one too."""

    async def post(self, body: dict[str, Any]) -> Reply:
        client = self._idle.pop() if self._idle else self._new_client()
        try:
            response = await client.post(
                self.path, content=to_json(body), cast_to=httpx2.Response, options=self.request_options
            )
        except self._sdk.APIStatusError as error:
            response = error.response
        except self._sdk.APIConnectionError as error:
            raise self._connection_failure(error.__cause__ or error) from None
        finally:
            self._idle.append(client)
        reply = self.read(_json_object(response.text)) if response.is_success else None
        if reply is None:
            failure = failure_of(response.status_code, response.headers, response.text, self._endpoint)
            if isinstance(failure, CallFailed) and response.is_success:
                failure.usage = self.usage(_json_object(response.text))
            raise failure
        return reply

    async def close(self) -> None:
        for client in self._clients:
            await client.close()

    def _new_client(self) -> Any:
        # `Caller` retries, and times the whole call: a server can drip bytes past any read timeout.
        client = self._client_class(
            api_key=self._endpoint.key,
            base_url=self._endpoint.url,
            default_headers={name: text or self._sdk.Omit() for name, text in self._endpoint.headers.items()},
            default_query=self._endpoint.query,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            http_client=self._sdk.DefaultAsyncHttpxClient(verify=self._tls),
        )
        self._clients.append(client)
        return client

    def _connection_failure(self, cause: BaseException) -> TryAgain:
        reason = self._endpoint.hide_secrets(str(cause) or type(cause).__name__)
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            return Unreachable(f"Cannot connect to {self._endpoint.origin}: {reason}")
        failure = TryAgain(f"The connection failed: {reason}")
        failure.usage = Usage()
        return failure


def base64_text(png: bytes) -> str:
    return base64.b64encode(png).decode("ascii")


def joined_parts(content: object, kind: str) -> str:
    """The text of one kind of part, "text" or "thinking", in a list of content parts."""
    if not isinstance(content, list):
        return ""
    texts = (part.get(kind) for part in map(mapping, content) if part.get("type") == kind)
    # Mistral nests text parts inside its thinking part.
    return "".join(text if isinstance(text, str) else joined_parts(text, "text") for text in texts)


def _json_object(text: str) -> dict[str, Any]:
    try:
        return mapping(json.loads(text, strict=False))
    except (ValueError, RecursionError):
        return {}
