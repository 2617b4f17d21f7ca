"""From the user's choice of adapter to one that can be asked."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import Adapter, Answerer
from spot_diff_bench.models.callables import CallableAdapter, import_callable, without_partials
from spot_diff_bench.models.hosted.endpoint import base_url, origin_of
from spot_diff_bench.models.options import ModelOptions, flag

HUMAN = "human"
SAMPLING = frozenset({"temperature", "reasoning_effort", "max_tokens"})
_ANY = frozenset({"concurrency", "timeout", "retries", "price"})
_HTTP = SAMPLING | {"base_url", "api_key_env", "headers", "extra_body"}


@dataclass(frozen=True)
class _ModelAdapter:
    module: str
    class_name: str
    takes: frozenset[str]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    api: str | None = None


_MODEL_ADAPTERS = {
    "openai": _ModelAdapter(
        "hosted.openai_chat", "OpenAIChat", _HTTP | {"max_tokens_field", "detail"}, api="openai"
    ),
    "openai_responses": _ModelAdapter(
        "hosted.openai_responses", "OpenAIResponses", _HTTP | {"detail"}, api="openai"
    ),
    "anthropic": _ModelAdapter(
        "hosted.anthropic_messages", "AnthropicMessages", _HTTP, {"max_tokens": 16_000}, api="anthropic"
    ),
    "local": _ModelAdapter(
        "local",
        "LocalModel",
        frozenset({"temperature", "max_tokens", "processor_options", "dtype", "device"}),
        {"max_tokens": 1024, "temperature": 0.0},
    ),
}
THINKING: dict[str, Any] = {"thinking": {"type": "adaptive"}}
_BEFORE_ADAPTIVE = re.compile(r"claude-(3|\w+-4([-.][0-5]\b|[-@]\d{8}|$))")
BASELINES = {"pixel_oracle": "spot_diff_bench.tracks.oracle", "blind": "spot_diff_bench.models.blind"}


@dataclass(frozen=True)
class Choice:
    """An adapter with its settings checked and its defaults filled in. Nothing is loaded until `open`."""

    name: str
    options: ModelOptions
    load: Callable[[ModelOptions], Adapter]
    origin: str | None = None
    """Of its API."""
    api: str | None = None
    """Whose SDK and variables it uses."""

    added_thinking: bool = False
    """`THINKING` is in the extra body by our choice, and not the user's."""

    def open(self) -> Adapter:
        return self.load(self.options)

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
        return self.options.model or self.name

    @property
    def serves_a_model(self) -> bool:
        """We send the request ourselves, as against calling a baseline or a user's function."""
        return self.name in _MODEL_ADAPTERS


def choose_adapter(adapter: str | Answerer, options: ModelOptions) -> Choice:
    if callable(adapter):
        return _user_choice(_name_of(adapter), lambda: adapter, options)
    if adapter == HUMAN:
        _refuse_others(adapter, options, frozenset({"model"}))
        return Choice(adapter, options, lambda _: import_module(f"{__package__}.human").Person())
    if not isinstance(adapter, str) or not (
        ":" in adapter or adapter in _MODEL_ADAPTERS or adapter in BASELINES
    ):
        raise InputError(
            f"There is no adapter {adapter!r}. Choose {', '.join([*_MODEL_ADAPTERS, *BASELINES, HUMAN])}, "
            "or a function of your own as package.module:name."
        )
    if adapter in _MODEL_ADAPTERS:
        return _model_choice(adapter, options)
    if adapter in BASELINES:
        _refuse_others(adapter, options, frozenset({"model"}))
        baseline = f"{BASELINES[adapter]}:{adapter}"
        return Choice(adapter, options, lambda _: CallableAdapter(import_callable(baseline), _cores()))
    return _user_choice(adapter, lambda: import_callable(adapter), options)


def _model_choice(name: str, options: ModelOptions) -> Choice:
    kind = _MODEL_ADAPTERS[name]
    _refuse_others(name, options, kind.takes | {"model", "side_by_side"})
    if options.model is None:
        raise InputError(f"The adapter {name} needs a model. Give --model.")
    if name == "local" and options.temperature:
        raise InputError("The adapter local decodes greedily. Leave out --temperature.")
    origin = origin_of(base_url(kind.api, options)) if kind.api else None
    defaults = {key: value for key, value in kind.defaults.items() if getattr(options, key) is None}
    if thinking := name == "anthropic" and _should_think(options):
        defaults["extra_body"] = options.extra_body | THINKING
    filled = options.model_copy(update=defaults)

    def load(filled: ModelOptions) -> Adapter:
        adapter: Adapter = getattr(import_module(f"{__package__}.{kind.module}"), kind.class_name)(filled)
        return adapter

    return Choice(name, filled, load, origin, kind.api, thinking)


def _should_think(options: ModelOptions) -> bool:
    """An effort alone leaves Claude's thinking off. The API takes no temperature but 1 with it."""
    open_to_it = "thinking" not in options.extra_body and not _BEFORE_ADAPTIVE.search(options.model or "")
    return options.reasoning_effort is not None and open_to_it and options.temperature in (None, 1)


def _user_choice(name: str, load: Callable[[], Answerer], options: ModelOptions) -> Choice:
    _refuse_others(name, options, SAMPLING | {"model", "side_by_side"})
    return Choice(name, options, lambda _: CallableAdapter(load()))


def _refuse_others(name: str, options: ModelOptions, takes: frozenset[str]) -> None:
    given = options.model_dump(exclude_defaults=True)
    if unused := sorted(given.keys() - takes - (set() if name == HUMAN else _ANY)):
        raise InputError(f"The adapter {name} has no use for {', '.join(map(flag, unused))}. Leave that out.")


def _name_of(function: Any) -> str:
    function = without_partials(function)
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
