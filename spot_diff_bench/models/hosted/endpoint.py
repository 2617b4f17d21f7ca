"""Where an API is and how we sign in. Secrets come from the environment and go nowhere but the request.

An API's own variables, such as OPENAI_API_KEY, go only to their home: the host in its *_BASE_URL, or else
the provider's. Any other host gets only what --api-key-env and --header name.
"""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from spot_diff_bench.core.config import RunConfig
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import one_line

_DEFAULT_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ID_HEADERS = {"openai": {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}}
_REQUIRED_HEADERS = {"anthropic-version": "2023-06-01", "content-type": "application/json"}
"""Where the environment's value for one of these is withheld, this takes its place."""
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_HIDDEN = "[hidden]"
_NO_KEY = "none"
"""The SDKs insist on a key, and a local server ignores it."""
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
    key_variable: str | None
    """None for a host that gets no key from the environment."""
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

    @property
    def how_to_send_key(self) -> str:
        return _how_to_send_key(self.key_variable)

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


def find_endpoint(api: str, options: RunConfig) -> Endpoint:
    url = base_url(api, options)
    variable = _key_variable(api, options)
    key = _header_text(os.environ.get(variable or "", ""), "The key")
    if variable and not key and not variable.isupper():
        # It may be the key itself, given by mistake.
        variable = "the variable that --api-key-env names"
    if not key and same_host(url, _DEFAULT_URLS[api]):
        raise InputError(
            f"{origin_of(url)} needs a key. {_how_to_send_key(variable)} For another server, give --base-url."
        )
    headers = _headers(api, options, key or _NO_KEY)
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
    return Endpoint(
        path, key or _NO_KEY, variable, bool(key), lacks_path, headers, dict(parse_qsl(query)), secrets
    )


def credentials_sent(api: str, options: RunConfig) -> dict[str, str]:
    """Each environment variable whose value would be sent, and the origin that would get it."""
    variables = [_key_variable(api, options)]
    variables += [name for value in options.headers.values() for name in _VARIABLE.findall(value)]
    if _at_home(api, options):
        ambient = [f"{api.upper()}_CUSTOM_HEADERS", *_ID_HEADERS.get(api, {})]
        variables += [name for name in ambient if os.environ.get(name)]
    return dict.fromkeys(filter(None, variables), _plain_origin(base_url(api, options)))


def _at_home(api: str, options: RunConfig) -> bool:
    try:
        return same_host(base_url(api, options), _home_url(api))
    except ValueError:
        return False


def _home_url(api: str) -> str:
    return os.environ.get(f"{api.upper()}_BASE_URL", "").strip() or _DEFAULT_URLS[api]


def _key_variable(api: str, options: RunConfig) -> str | None:
    return options.api_key_env or (f"{api.upper()}_API_KEY" if _at_home(api, options) else None)


def _how_to_send_key(variable: str | None) -> str:
    if variable:
        return f"Set {variable}."
    return "Add --api-key-env NAME, with the name of the variable that holds this host's key."


def _headers(api: str, options: RunConfig, key: str) -> dict[str, str]:
    """The user's headers, over those that the SDK would add from the environment to any request."""
    ambient = ambient_headers(api)
    headers = {}
    ours = {"authorization": f"Bearer {key}"} if options.api_key_env else {}
    if not _at_home(api, options):
        headers = dict.fromkeys([*ambient, *_ID_HEADERS.get(api, {}).values()], "")
        ours = {"authorization": f"Bearer {key}", **_REQUIRED_HEADERS}
    headers |= {name: ours[name.lower()] for name in ambient if name.lower() in ours}
    spellings = {name.lower(): name for name in (*ambient, *headers)}
    for name, value in options.headers.items():
        headers[spellings.get(name.lower(), _header_name(name))] = _header_value(name, value)
    return headers


def ambient_headers(api: str) -> dict[str, str]:
    """Those that the API's SDK takes from the environment."""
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


def base_url(api: str, options: RunConfig) -> str:
    url = options.base_url or _home_url(api)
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


def same_host(url: str, other: str) -> bool:
    return _plain_origin(url) == _plain_origin(other)


def _plain_origin(url: str) -> str:
    """One spelling for each origin: in lower case, and without the scheme's own port."""
    origin = origin_of(url).lower()
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _header_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+", name):
        raise InputError("A header's name may hold only letters, digits and hyphens. Write 'Name: value'.")
    return name


def _header_value(name: str, value: str) -> str:
    def from_environment(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            raise InputError(f"The header {name} uses the variable {match[1]}, which is not set.")
        return os.environ[match[1]]

    return _header_text(_VARIABLE.sub(from_environment, value), f"The header {name}")


def _header_text(value: str, what: str) -> str:
    value = value.strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{what} holds a character that HTTP cannot send. Paste it again as plain ASCII.")
    return value
