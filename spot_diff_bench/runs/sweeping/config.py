"""A sweep's file: shared settings, a list of models and grids, spelt out as the settings of each run."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator

from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_yaml, validate
from spot_diff_bench.models.hosted.endpoint import without_secrets
from spot_diff_bench.models.options import Count, Dollars, ModelOptions
from spot_diff_bench.models.registry import BASELINES
from spot_diff_bench.runs.planning.options import FLAG_SPELLINGS, RunOptions, gather_options
from spot_diff_bench.runs.planning.plan import new_plan
from spot_diff_bench.stored.records import GENERATION_SETTINGS

MOST_RUNS = 100
_LONGEST_NAME = 120
_CASES = ("dataset", "split", "tracks", "limit")
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ENDPOINT = ("base_url", "api_key_env", "headers")
# Settings that cannot change on resuming. They are in a run's name, so editing one starts a new run.
_NAMED = (*GENERATION_SETTINGS, "tools", "coords", "circular", "protocol", "side_by_side")


class Terms(BaseModel):
    """The settings of the whole sweep that are none of a run's."""

    command: Annotated[Literal["run", "eyechart"], BeforeValidator(lambda v: str(v).strip().lower())] = "run"
    out: Path | None = None
    max_cost: Dollars | None = None
    calls: Count | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Listed:
    name: str
    """Of its folder."""
    adapter: Any
    options: dict[str, Any]
    """As `run` takes them, with those that choose the cases."""
    settings: RunOptions
    """The same, checked."""


def read_sweep(
    config: str | Path | Mapping[str, Any], given: Mapping[str, Any]
) -> tuple[Terms, list[Listed]]:
    """What is `given` overrides the file. Every run's settings are checked here, before anything is asked."""
    where = "The sweep" if isinstance(config, Mapping) else str(config)
    shared = _folded(config if isinstance(config, Mapping) else read_yaml(Path(config).expanduser()), where)
    shared |= {name: value for name, value in given.items() if value is not None}
    own = {name: value for name in Terms.model_fields if (value := shared.pop(name, None)) is not None}
    terms = validate(Terms, own, where)
    if terms.command == "run" and (strays := own.keys() & {"calls", "seed"}):
        raise InputError(
            f"{where}: {min(strays)} is for an eye chart. Add 'command: eyechart', or leave it out."
        )
    models, grid = shared.pop("models", None), _grid(shared.pop("grid", None), where)
    if not (models or grid):
        raise InputError(f"{where} lists no models. Add a line such as 'models: [gpt-5.4, gpt-5.4-mini]'.")
    if not isinstance(models, list | tuple | None):
        raise InputError(f"{where}: models must be a list, each on a line that starts with '- '.")
    runs: list[Listed] = []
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
            runs.append(_listed(shared, entry, dict(zip(axes, values, strict=True)), place))
    # Some file systems take names in either case for one.
    if twice := [name for name, n in Counter(each.name.lower() for each in runs).items() if n > 1]:
        raise InputError(f"{where}: several runs would be called {twice[0]}. Give each its own 'name'.")
    _check_keys(runs, where)
    return terms, runs


def _folded(record: Mapping[Any, Any], where: str) -> dict[str, Any]:
    folded = fold_keys(record, where)
    for flag, name in FLAG_SPELLINGS.items():
        if flag in folded and name not in folded:
            folded[name] = folded.pop(flag)
    return folded


def _entry(model: Any, where: str) -> dict[str, Any]:
    if isinstance(model, str):
        return {"model": model}
    if not isinstance(model, Mapping):
        raise InputError(f"{where} must be a model's id as text, or settings such as 'model: ID'.")
    return _of_one_run(_folded(model, where), where)


def _grid(record: Any, where: str) -> dict[str, list[Any]]:
    if record is None:
        return {}
    if not isinstance(record, Mapping):
        raise InputError(f"{where}: a grid holds lines such as 'reasoning_effort: [low, high]'.")
    axes = _of_one_run(_folded(record, where), where)
    for name, values in axes.items():
        if not isinstance(values, list | tuple) or not values or name in ("name", "grid"):
            raise InputError(
                f"{where}: the grid's {name} must be a setting with a list, such as [low, high]."
            )
    return axes


def _of_one_run(settings: dict[str, Any], where: str) -> dict[str, Any]:
    for name in settings.keys() & {*_CASES, *Terms.model_fields}:
        raise InputError(f"{where}: {name} holds for the whole sweep. Move it to the top of the file.")
    return settings


def _listed(
    shared: Mapping[str, Any], entry: Mapping[str, Any], cell: Mapping[str, Any], where: str
) -> Listed:
    own = {**entry, **cell}
    label = own.pop("name", None)
    settings = _inherited(shared, own, where) | own
    adapter = settings.pop("adapter", None)
    if adapter is None:
        raise InputError(
            f"{where} has no adapter. Add a line such as 'adapter: openai', there or at the top."
        )
    if isinstance(settings.get("model"), list):
        raise InputError(f"{where}: model is one id. List several under 'models'.")
    try:
        options = gather_options(None, settings | {"adapter": "function" if callable(adapter) else adapter})
        adapter = adapter if callable(adapter) else options.adapter
        model = new_plan(options, adapter).settings.model
    except InputError as error:
        fault = str(error).removeprefix("The run's settings: ").removeprefix("The run's settings ")
        remedy = " To drop a shared setting for one model, set it to null there." * (
            "has no use for" in fault
        )
        raise InputError(f"{where}: {fault}{remedy}") from None
    named = [*cell] if label else [*_NAMED, *(name for name in cell if name not in (*_NAMED, "model"))]
    name = _slug("-".join([str(label or model), *_suffixes(options, named)]))
    return Listed(name, adapter, settings, options)


def _inherited(shared: Mapping[str, Any], own: Mapping[str, Any], where: str) -> dict[str, Any]:
    if str(own.get("adapter")).strip().lower() in BASELINES:
        asking = (*ModelOptions.model_fields, "batch", "wait", "batch_size")
        return {name: value for name, value in shared.items() if name not in asking}
    moved = "base_url" in own and own["base_url"] != shared.get("base_url")
    other_api = "adapter" in own and "adapter" in shared and _api(own["adapter"]) != _api(shared["adapter"])
    if (moved or other_api) and (kept := [n for n in _ENDPOINT if shared.get(n) and n not in own]):
        raise InputError(
            f"{where} has its own {'base_url' if moved else 'adapter'}, and with the shared {kept[0]} a key "
            f"could go to the wrong host. Give this model its own {kept[0]}, or '{kept[0]}: null'."
        )
    return dict(shared)


def _check_keys(runs: list[Listed], where: str) -> None:
    """Where some models are at an API's usual host, its key is set, and must not go to the others' hosts."""
    unnamed = [run for run in runs if not run.settings.api_key_env]
    at_home = {_api(run.adapter) for run in unnamed if not run.settings.base_url}
    for run in unnamed:
        url, api = run.settings.base_url, _api(run.adapter)
        if url and api in at_home and urlsplit(url).hostname not in _THIS_MACHINE:
            raise InputError(
                f"{where}: {run.name} has its own base_url, and would send it {api.upper()}_API_KEY. "
                "Name its key's variable with api_key_env, which need not be set if it takes no key."
            )


def _api(adapter: Any) -> str:
    return str(adapter).strip().lower().removesuffix("_responses")


def _suffixes(options: RunOptions, names: list[str]) -> Iterator[str]:
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    for name in (name for name in names if name in chosen):
        value = chosen[name]
        if isinstance(value, dict) or name.endswith("base_url"):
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
