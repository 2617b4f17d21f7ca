"""A sweep's file: shared settings, a list of models and grids, spelt out as the config of each run."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from spot_diff_bench.core.config import (
    SETTINGS,
    ModelSettings,
    RunConfig,
    by_field_names,
    checked_config,
    known_settings,
)
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_yaml, validate
from spot_diff_bench.models.hosted.endpoint import credentials_sent, without_secrets
from spot_diff_bench.models.registry import BASELINES, ModelSpec, UnusedSetting, choose_model
from spot_diff_bench.runs.plan import choose_judge

MOST_RUNS = 100
_LONGEST_NAME = 120
_WHOLE_SWEEP = ("command", *(name for name, tags in SETTINGS.items() if tags.whole_sweep))
_ENDPOINT = ("base_url", "api_key_env", "headers")
# Folders exist under these names, so the order is fixed: the model's settings, the tools, and pairs last.
_IN_NAME = sorted(
    (name for name, tags in SETTINGS.items() if tags.shapes_reply),
    key=lambda name: (name not in ModelSettings.model_fields, name != "tools", name == "side_by_side"),
)
"""These cannot change on resuming, so editing one in the file starts a new run."""


@dataclass(frozen=True)
class SweepFile:
    command: Literal["run", "eyechart"]
    shared: RunConfig
    """Only the settings of the whole sweep."""
    models: dict[str, ModelSpec]
    """By the names of their folders. Their configs have no cap, since the budget is shared."""


def read_sweep(config: str | Path | Mapping[str, Any], given: Mapping[str, Any]) -> SweepFile:
    """What is `given` overrides the file. Every run's settings are checked here, before anything is asked."""
    where = "The sweep" if isinstance(config, Mapping) else str(config)
    written = config if isinstance(config, Mapping) else read_yaml(Path(config).expanduser())
    shared = by_field_names(written, where)
    shared |= {name: value for name, value in given.items() if value is not None}
    named = str(shared.pop("command", None) or "run").strip().lower()
    if named not in ("run", "eyechart"):
        raise InputError(f"{where}: command must be run or eyechart.")
    command: Literal["run", "eyechart"] = "run" if named == "run" else "eyechart"
    whole = {name: value for name, value in shared.items() if name in _WHOLE_SWEEP and value is not None}
    if command == "run" and (strays := [name for name in whole if "run" not in SETTINGS[name].commands]):
        raise InputError(
            f"{where}: {strays[0]} is for an eye chart. Add 'command: eyechart', or leave it out."
        )
    sweep_config = validate(RunConfig, whole, where)
    shared.pop("max_cost", None)
    models, grid = shared.pop("models", None), _grid(shared.pop("grid", None), where)
    if not (models or grid):
        raise InputError(f"{where} lists no models. Add a line such as 'models: [gpt-5.4, gpt-5.4-mini]'.")
    if not isinstance(models, list | tuple | None):
        raise InputError(f"{where}: models must be a list, each on a line that starts with '- '.")
    runs: list[tuple[str, ModelSpec]] = []
    entries: Sequence[Any] = models or [{}]
    for number, model in enumerate(entries, 1):
        place = f"{where}, model {number}" if models else where
        entry = _entry(model, place)
        # A model's own setting takes the place of the shared grid's values.
        axes = {name: values for name, values in grid.items() if name not in entry}
        axes |= _grid(entry.pop("grid", None), place)
        if len(runs) + math.prod(map(len, axes.values())) > MOST_RUNS:
            raise InputError(f"{where} makes more than {MOST_RUNS} runs. Shorten its lists.")
        for values in product(*axes.values()):
            runs.append(_named_model(command, shared, entry, dict(zip(axes, values, strict=True)), place))
    # Some file systems take names in either case for one.
    if twice := [name for name, n in Counter(name.lower() for name, _ in runs).items() if n > 1]:
        raise InputError(f"{where}: several runs would be called {twice[0]}. Give each its own 'name'.")
    _check_credentials(runs, where)
    return SweepFile(command, sweep_config, dict(runs))


def _entry(model: Any, where: str) -> dict[str, Any]:
    if isinstance(model, str):
        return {"model": model}
    if not isinstance(model, Mapping):
        raise InputError(f"{where} must be a model's id as text, or settings such as 'model: ID'.")
    return _of_one_run(by_field_names(model, where), where)


def _grid(record: Any, where: str) -> dict[str, list[Any]]:
    if record is None:
        return {}
    if not isinstance(record, Mapping):
        raise InputError(f"{where}: a grid holds lines such as 'reasoning_effort: [low, high]'.")
    axes = _of_one_run(by_field_names(record, where), where)
    for name, values in axes.items():
        if not isinstance(values, list | tuple) or not values or name in ("name", "grid"):
            raise InputError(
                f"{where}: the grid's {name} must be a setting with a list, such as [low, high]."
            )
    return axes


def _of_one_run(settings: dict[str, Any], where: str) -> dict[str, Any]:
    for name in settings.keys() & set(_WHOLE_SWEEP):
        raise InputError(f"{where}: {name} holds for the whole sweep. Move it to the top of the file.")
    return settings


def _named_model(
    command: Literal["run", "eyechart"],
    shared: Mapping[str, Any],
    entry: Mapping[str, Any],
    cell: Mapping[str, Any],
    where: str,
) -> tuple[str, ModelSpec]:
    own = {**entry, **cell}
    label = own.pop("name", None)
    settings = known_settings(_inherited(shared, own, where) | own, where)
    if "adapter" not in settings:
        raise InputError(
            f"{where} has no adapter. Add a line such as 'adapter: openai', there or at the top."
        )
    if isinstance(settings.get("model"), list):
        raise InputError(f"{where}: model is one id. List several under 'models'.")
    config = validate(RunConfig, settings, where)
    try:
        model = choose_model(checked_config(command, settings, where))
    except UnusedSetting as error:
        raise InputError(
            f"{where}: {error} To drop a shared setting for one model, set it to null there."
        ) from None
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    named = [*cell] if label else [*_IN_NAME, *(name for name in cell if name not in (*_IN_NAME, "model"))]
    return _slug("-".join([str(label or model.model), *_suffixes(config, named)])), model


def _inherited(shared: Mapping[str, Any], own: Mapping[str, Any], where: str) -> dict[str, Any]:
    if str(own.get("adapter")).strip().lower() in BASELINES:
        asking = {name for name, tags in SETTINGS.items() if tags.needs} | {
            "model",
            "batch",
            "wait",
            "batch_size",
        }
        return {name: value for name, value in shared.items() if name not in asking}
    moved = "base_url" in own and own["base_url"] != shared.get("base_url")
    other_api = "adapter" in own and "adapter" in shared and _api(own["adapter"]) != _api(shared["adapter"])
    if (moved or other_api) and (kept := [n for n in _ENDPOINT if shared.get(n) and n not in own]):
        raise InputError(
            f"{where} has its own {'base_url' if moved else 'adapter'}, and with the shared {kept[0]} a key "
            f"could go to the wrong host. Give this model its own {kept[0]}, or '{kept[0]}: null'."
        )
    return dict(shared)


def _check_credentials(runs: Sequence[tuple[str, ModelSpec]], where: str) -> None:
    """One variable never goes to two hosts."""
    first_use: dict[str, tuple[str, str]] = {}
    for name, model in runs:
        for spec in filter(None, (model, choose_judge(model))):
            for variable, host in credentials_sent(spec.api, spec.config).items() if spec.api else ():
                other, other_host = first_use.setdefault(variable, (name, host))
                if other_host != host:
                    raise InputError(
                        f"{where}: {variable} would go to two hosts: {other_host} for {other}, and {host} "
                        f"for {name}. Give each host a variable of its own."
                    )


def _api(adapter: Any) -> str:
    return str(adapter).strip().lower().removesuffix("_responses")


def _suffixes(config: RunConfig, names: list[str]) -> Iterator[str]:
    chosen = config.model_dump(mode="json", exclude_defaults=True, fallback=lambda function: "function")
    for name in (name for name in names if name in chosen):
        value = chosen[name]
        if isinstance(value, dict) or SETTINGS[name].secret:
            yield _short_hash(json.dumps(without_secrets(value), sort_keys=True))
        elif name in ("model", "adapter", "reasoning_effort", "coords"):
            yield value
        else:
            parts = [] if value is True else value if isinstance(value, list) else [value]
            yield "-".join([name, *(str(part).removesuffix(".0") for part in parts)])


def _slug(text: str) -> str:
    slug = re.sub(r"[^\w.]+", "-", text).strip("-.")
    if not slug or len(slug.encode()) > _LONGEST_NAME:
        return f"{slug.encode()[:_LONGEST_NAME].decode(errors='ignore') or 'run'}-{_short_hash(text)}"
    return slug


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:6]
