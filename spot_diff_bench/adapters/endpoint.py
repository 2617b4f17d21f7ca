"""Where an API is and how we sign in. Secrets come from the environment and go nowhere but the request."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlsplit

from spot_diff_bench.adapters.base import one_line
from spot_diff_bench.adapters.options import ModelOptions
from spot_diff_bench.errors import InputError

_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_SHORTEST_SECRET = 8
"""Shorter keys are placeholders, such as "none", and hiding them would garble messages."""


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    key: str = field(repr=False)
    key_variable: str
    headers: dict[str, str] = field(repr=False)
    query: dict[str, str] = field(repr=False)

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    def hide_secrets(self, text: str) -> str:
        """A provider's message, safe to store and print: some quote the request."""
        sent = [self.key, urlsplit(self.url).password or "", *self.headers.values(), *self.query.values()]
        for secret in (word for value in sent for word in value.split()):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, "[hidden]")
        return one_line(text)


def find_endpoint(api: str, options: ModelOptions) -> Endpoint:
    url = base_url(api, options)
    variable = options.api_key_env or f"{api.upper()}_API_KEY"
    key = _header_text(os.environ.get(variable, ""), "The key")
    if not key and origin_of(url) == origin_of(_DEFAULT_URLS[api]):
        raise InputError(
            f"{origin_of(url)} needs a key. Set {variable}, or give another server with --base-url."
        )
    headers = {_header_name(name): _header_value(name, value) for name, value in options.headers.items()}
    path, _, query = url.partition("?")
    # People paste the whole address from a curl example.
    path = path.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1/messages")
    path = path.removesuffix("/v1") if api == "anthropic" else path
    # The SDKs insist on a key, and a local server ignores it.
    return Endpoint(path, key or "none", variable, headers, dict(parse_qsl(query)))


def base_url(api: str, options: ModelOptions) -> str:
    url = options.base_url or os.environ.get(f"{api.upper()}_BASE_URL", "").strip() or _DEFAULT_URLS[api]
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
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
