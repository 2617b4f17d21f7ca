"""Where an API is and how we sign in. Secrets come from the environment and go nowhere but the request."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import one_line
from spot_diff_bench.models.options import ModelOptions

_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_HIDDEN = "[hidden]"
_SECRET_NAME = re.compile(
    r"(api|access|auth)[-_]?(key|token)|secret|passw(or)?d|authorization|(key|token|auth|credentials?|jwt)$",
    re.I,
)
_NO_SECRET = re.compile(r"(\b|_)(eos|bos|pad|unk|stop|end|start|image|per)_token$|cache_key$", re.I)
_SURELY_NO_WORD = 16
_SHORTEST_SECRET = 8
"""Shorter keys are placeholders, such as "none", and hiding them would garble messages."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    key_variable: str
    has_key: bool
    lacks_path: bool
    """It is a bare host, and the API's SDK adds no /v1."""
    headers: dict[str, str] = field(repr=False)
    """A header with an empty value is not sent."""
    query: dict[str, str] = field(repr=False)
    other_secrets: list[str] = field(repr=False)
    speaks_chat: bool = False

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    def hide_secrets(self, text: str) -> str:
        """A provider's message, safe to store and print: some quote the request."""
        return one_line(self.without_sent_values(text))

    def without_sent_values(self, text: str) -> str:
        sent = [*self._keys, *self.headers.values(), *self.query.values()]
        return _without(text, (word for value in sent for word in value.split()))

    def without_keys(self, reply: str) -> str:
        """A reply is graded, so it keeps a header's plain value, and a placeholder key such as "anything"."""
        words = (word for key in self._keys for word in key.split())
        return _without(
            reply,
            (
                word
                for word in words
                if len(word) >= _SURELY_NO_WORD or not (word.isalpha() or word.isdigit())
            ),
        )

    @cached_property
    def _keys(self) -> list[str]:
        named = [value for name, value in (self.headers | self.query).items() if _names_a_secret(name)]
        return [self.key, urlsplit(self.url).password or "", *named, *self.other_secrets]


def _without(text: str, secrets: Iterable[str]) -> str:
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, _HIDDEN)
    return text


def _names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _NO_SECRET.search(name)


def find_endpoint(api: str, options: ModelOptions) -> Endpoint:
    url = base_url(api, options)
    variable = options.api_key_env or f"{api.upper()}_API_KEY"
    key = _header_text(os.environ.get(variable, ""), "The key")
    if not key and not variable.isupper():
        # It may be the key itself, given by mistake.
        variable = "the variable that --api-key-env names"
    if not key and origin_of(url) == origin_of(_DEFAULT_URLS[api]):
        raise InputError(
            f"{origin_of(url)} needs a key. Set {variable}, or give another server with --base-url."
        )
    headers = {_header_name(name): _header_value(name, value) for name, value in options.headers.items()}
    path, _, query = url.partition("?")
    # People paste the whole address from a curl example.
    path = (
        path.rstrip("/")
        .removesuffix("/chat/completions")
        .removesuffix("/responses")
        .removesuffix("/v1/messages")
    )
    path = path.removesuffix("/v1") if api == "anthropic" else path
    lacks_path = api == "openai" and not urlsplit(path).path
    secrets = list(ambient_headers(api).values())
    without_secrets(options.extra_body, secrets.append)
    # The SDKs insist on a key, and a local server ignores it.
    return Endpoint(
        path, key or "none", variable, bool(key), lacks_path, headers, dict(parse_qsl(query)), secrets
    )


def ambient_headers(api: str) -> dict[str, str]:
    """Those that the API's SDK takes from the environment, and sends to any server."""
    lines = (line.partition(":") for line in os.environ.get(f"{api.upper()}_CUSTOM_HEADERS", "").split("\n"))
    return {name.strip(): value.strip() for name, colon, value in lines if colon}


def without_secrets(value: Any, found: Callable[[str], None] = lambda secret: None) -> Any:
    """Extra body fields, fit to be recorded: some gateways take a key there."""
    if isinstance(value, list):
        return [without_secrets(item, found) for item in value]
    if not isinstance(value, dict):
        return value
    secrets = {name for name, item in value.items() if isinstance(item, str) and _names_a_secret(name)}
    for name in secrets:
        found(value[name])
    return {
        name: _HIDDEN if name in secrets else without_secrets(item, found) for name, item in value.items()
    }


def base_url(api: str, options: ModelOptions) -> str:
    url = options.base_url or os.environ.get(f"{api.upper()}_BASE_URL", "").strip() or _DEFAULT_URLS[api]
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        raise InputError("A base URL must look like https://host/v1 or http://localhost:8000/v1.")
    return url


def origin_of(url: str) -> str:
    """Scheme, host and port: the parts of a URL that hold no secret."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+", name):
        raise InputError("A header's name may hold only letters, digits and hyphens. Write 'Name: value'.")
    return name


def _header_value(name: str, value: str) -> str:
    def from_environment(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(f"The header {name} uses the variable {match[1]}, which is not set.")
        return os.environ[match[1]]

    return _header_text(re.sub(r"\$\{(\w+)\}", from_environment, value), f"The header {name}")


def _header_text(value: str, what: str) -> str:
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{what} holds a character that HTTP cannot send. Paste it again as plain ASCII.")
    return value
