"""From the user's choice of adapter to one that can be asked. docs/architecture.md says how to add one."""

import os
import pkgutil
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from spot_diff_bench.core.config import SETTINGS, Feature, RunConfig, flag
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import Adapter
from spot_diff_bench.models.callables import CallableAdapter, import_callable, without_partials
from spot_diff_bench.models.hosted.endpoint import base_url, origin_of

HUMAN = "human"
BASELINES = {"pixel_oracle": "spot_diff_bench.tracks.oracle", "blind": "spot_diff_bench.models.blind"}
_FUNCTION: frozenset[Feature] = frozenset({"calls", "images", "temperature", "token_limit", "effort"})
_API: frozenset[Feature] = _FUNCTION | {"http"}
_BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-(3|\w+-4([-.][0-5]\b|[-@]\d{8}|$))")


class UnusedSetting(InputError):
    """The adapter has no use for a setting that was given."""


@dataclass(frozen=True)
class _Row:
    adapter_class: str
    """Below `models`. It is made with the config, and imported only then."""
    features: frozenset[Feature]
    api: str | None = None
    needs_limit: bool = False
    defaults: Mapping[str, Any] = field(default_factory=dict)


_ADAPTERS = {
    "openai": _Row("hosted.openai_chat:OpenAIChat", _API | {"detail", "chat"}, "openai"),
    "openai_responses": _Row("hosted.openai_responses:OpenAIResponses", _API | {"detail"}, "openai"),
    "anthropic": _Row("hosted.anthropic_messages:AnthropicMessages", _API, "anthropic", needs_limit=True),
    "local": _Row(
        "local:LocalModel",
        _FUNCTION - {"effort"} | {"local"},
        defaults={"max_tokens": 1024, "temperature": 0.0},
    ),
}


@dataclass(frozen=True)
class ModelSpec:
    """An adapter with its settings checked and its defaults filled in. Nothing is loaded yet."""

    name: str
    config: RunConfig
    load: Callable[[RunConfig], Adapter] | None = None
    """None for replies that were made elsewhere."""
    origin: str | None = None
    """Of its API."""
    api: str | None = None
    """The name of its variables, as in OPENAI_API_KEY. A model with one is hosted, and is billed."""
    needs_limit: bool = False
    """Its API takes no request without a token limit."""
    flag_prefix: str = ""
    """What its settings' names start with: "judge_" for the judge."""

    @property
    def provider(self) -> str:
        """Runs with the same one share a rate limit, or this machine."""
        return self.origin or ("this machine" if self.free else self.name)

    @property
    def free(self) -> bool:
        """Nobody bills its calls."""
        return self.name in ("local", HUMAN, *BASELINES)

    @property
    def model(self) -> str:
        return self.config.model or self.name

    @property
    def serves_a_model(self) -> bool:
        """We send the request ourselves, as against calling a baseline or a user's function."""
        return self.name in _ADAPTERS

    @property
    def takes_jpeg(self) -> bool:
        return self.api is not None

    @property
    def has_batches(self) -> bool:
        """`hosted/batches.py` speaks its batch API."""
        return self.api in ("openai", "anthropic")

    @property
    def is_function(self) -> bool:
        return ":" in self.name


def choose_model(config: RunConfig) -> ModelSpec:
    adapter = config.adapter
    if adapter is None:
        raise InputError("A run needs an adapter. Give --adapter: openai, for example, or pixel_oracle.")
    if callable(adapter):
        _refuse_unused(name := _name_of(adapter), config, _FUNCTION)
        return ModelSpec(name, config, lambda _: CallableAdapter(adapter))
    if ":" in adapter:
        _refuse_unused(adapter, config, _FUNCTION)
        return ModelSpec(adapter, config, lambda _: CallableAdapter(import_callable(adapter)))
    if adapter == HUMAN:
        _refuse_unused(adapter, config, frozenset())
        return ModelSpec(adapter, config, lambda _: pkgutil.resolve_name(f"{__package__}.human:Person")())
    if adapter in BASELINES:
        _refuse_unused(adapter, config, frozenset({"calls"}))
        baseline = f"{BASELINES[adapter]}:{adapter}"
        return ModelSpec(adapter, config, lambda _: CallableAdapter(import_callable(baseline), _cores()))
    if adapter in _ADAPTERS:
        return _built_in(adapter, config)
    raise InputError(
        f"There is no adapter {adapter!r}. Choose {', '.join([*_ADAPTERS, *BASELINES, HUMAN])}, "
        "or a function of your own as package.module:name."
    )


def _built_in(name: str, config: RunConfig) -> ModelSpec:
    row = _ADAPTERS[name]
    _refuse_unused(name, config, row.features)
    if config.model is None:
        raise InputError(f"The adapter {name} needs a model. Give --model.")
    if name == "local" and config.temperature:
        raise InputError("The adapter local decodes greedily. Leave out --temperature.")
    defaults = {key: value for key, value in row.defaults.items() if getattr(config, key) is None}
    if name == "anthropic" and _should_think(config):
        defaults["extra_body"] = config.extra_body | {"thinking": {"type": "adaptive"}}
    return ModelSpec(
        name,
        config.replaced(**defaults),
        lambda config: pkgutil.resolve_name(f"{__package__}.{row.adapter_class}")(config),
        origin_of(base_url(row.api, config)) if row.api else None,
        row.api,
        row.needs_limit,
    )


def _should_think(config: RunConfig) -> bool:
    """An effort alone leaves Claude's thinking off. The API takes no temperature but 1 with it."""
    able = "thinking" not in config.extra_body and not _BEFORE_ADAPTIVE_THINKING.search(config.model or "")
    return config.reasoning_effort is not None and able and config.temperature in (None, 1)


def _refuse_unused(name: str, config: RunConfig, features: frozenset[Feature]) -> None:
    if unused := [flag(each) for each in config.changed() if SETTINGS[each].needs not in (None, *features)]:
        raise UnusedSetting(f"The adapter {name} has no use for {', '.join(unused)}. Leave that out.")


def _name_of(function: Any) -> str:
    function = without_partials(function)
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
