"""Keys, private URLs and local paths, kept out of what is published."""

import ipaddress
import os
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

from spot_diff_bench.stored.records import RunSettings

REMOVED = "[removed]"
# A provider's preprocessing is part of a result, so these are worth naming. Any other host may be private.
PUBLIC_ENDPOINTS = frozenset(
    f"https://{host}"
    for host in (
        "api.anthropic.com",
        "api.fireworks.ai",
        "api.groq.com",
        "api.mistral.ai",
        "api.openai.com",
        "api.together.xyz",
        "api.x.ai",
        "generativelanguage.googleapis.com",
        "openrouter.ai",
        "router.huggingface.co",
    )
)
_KEY = re.compile(
    r"\b(?:sk-[\w-]{10,}|(?:xai-|nvapi-|pplx-|gsk_|hf_|ghp_|AIza)[\w-]{30,}"
    r"|AKIA[A-Z0-9]{16}|Bearer [\w.~+/=-]{16,})",
    re.ASCII,
)
_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://[^\s\"'<>]+", re.IGNORECASE)
_ADDRESS = re.compile(r"\b(?:localhost|\d{1,3}(?:\.\d{1,3}){3}):\d{2,5}\b")
_PATH_END = r"[^\s\"'<>]*"
_HOME_PATH = re.compile(rf"(?<![\w/.])(?:/(?:home|Users|root|tmp|mnt)/|[A-Za-z]:\\\\?Users\\){_PATH_END}")
_ANY_PATH = re.compile(rf"(?<![\w/.:])(?:(?:~|\.\.?)?/[\w.-]+/|[A-Za-z]:[\\/]|\\\\\w){_PATH_END}")
_PATH_START = re.compile(r"~|\.{0,2}[\\/]|[A-Za-z]:[\\/]")
_PRIVATE_DOMAINS = (".local", ".localhost", ".internal", ".lan", ".corp", ".home", ".intranet")
_SECRET_NAME = re.compile(r"(?:key|token|secret|password|passwd|authorization|credentials?)$", re.IGNORECASE)
_SHORTEST_SECRET = 12


def own_secrets(settings: RunSettings) -> list[str]:
    """What only the machine that adds an entry can know to be private."""
    values = [value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    secrets = [value for value in values if len(value) >= _SHORTEST_SECRET]
    if settings.endpoint and settings.endpoint not in PUBLIC_ENDPOINTS and "." in _host(settings.endpoint):
        secrets.append(_host(settings.endpoint))
    return secrets


def public_settings(settings: RunSettings, secrets: Collection[str] = ()) -> RunSettings:
    record = settings.model_dump()
    record |= {name: _without_folders(record[name]) for name in ("model", "adapter")}
    record["endpoint"] = settings.endpoint if settings.endpoint in PUBLIC_ENDPOINTS else None
    return RunSettings.model_validate(public_value(record, secrets))


def public_value(value: Any, secrets: Collection[str] = ()) -> Any:
    """A setting, however nested. It loses every URL but a public provider's, and every path."""
    if isinstance(value, dict):
        return {
            name: REMOVED if _SECRET_NAME.search(name) else public_value(item, secrets)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [public_value(item, secrets) for item in value]
    if not isinstance(value, str):
        return value
    text = _URL.sub(lambda url: url[0] if url[0] in PUBLIC_ENDPOINTS else REMOVED, value)
    return _ANY_PATH.sub(REMOVED, public_reply(text, secrets))


def public_reply(text: str, secrets: Collection[str] = ()) -> str:
    """A reply may quote a page, so it loses only what is plainly private."""
    text = _URL.sub(lambda url: REMOVED if _is_private(url[0], secrets) else url[0], text)
    for secret in secrets:
        text = text.replace(secret, REMOVED)
    for pattern in (_KEY, _ADDRESS, _HOME_PATH):
        text = pattern.sub(REMOVED, text)
    return text


def holds_key(text: str) -> bool:
    return _KEY.search(text) is not None


def _without_folders(name: str) -> str:
    """A checkpoint on disk, or an adapter in a file, goes by its last part."""
    if _PATH_START.match(name) or re.search(r"\.py:\w+$", name):
        return re.split(r"[\\/]", name.rstrip("\\/"))[-1] or REMOVED
    return name


def _is_private(url: str, secrets: Collection[str]) -> bool:
    host = _host(url)
    if "." not in host or host in secrets or host.endswith(_PRIVATE_DOMAINS) or "@" in url.split("/")[2]:
        return True
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return False


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
