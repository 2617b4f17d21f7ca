"""The flags that choose and tune a model, for every command that asks one."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., Any])


def stacked(*options: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """One decorator that adds these flags, in this order."""

    def add(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


def json_object(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise click.BadParameter("""give a JSON object, such as '{"seed": 1}'.""")
    return value


def _one_model(_context: click.Context, _option: click.Parameter, models: tuple[str, ...]) -> str | None:
    if len(set(models)) > 1:
        raise click.BadParameter("give one. `spot_diff_bench sweep` runs several models on one budget.")
    return models[0] if models else None


def _headers(_context: click.Context, _option: click.Parameter, lines: tuple[str, ...]) -> dict[str, str]:
    if not all(":" in line for line in lines):
        raise click.BadParameter("write it as 'Name: value'.")
    return {name.strip(): value for name, _, value in (line.partition(":") for line in lines)}


def _settings(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as name=value.")
    return {name.strip(): _value(value) for name, _, value in (pair.partition("=") for pair in pairs)}


def _value(text: str) -> Any:
    # As a string, Python's False would be true.
    spelt = {"true": "true", "false": "false", "none": "null"}.get(text.strip().lower(), text)
    try:
        return json.loads(spelt)
    except (ValueError, RecursionError):
        return text


model_options = stacked(
    click.option(
        "--model",
        metavar="ID",
        multiple=True,
        callback=_one_model,
        help="The model's id at its provider, or a local model's folder.",
    ),
    click.option(
        "--base-url",
        metavar="URL",
        help="The API's address.  [default: $OPENAI_BASE_URL or $ANTHROPIC_BASE_URL]",
    ),
    click.option(
        "--api-key-env",
        metavar="NAME",
        help="The variable that holds the key.  [default: OPENAI_API_KEY or ANTHROPIC_API_KEY]",
    ),
    click.option("--temperature", type=float, help="Sent only if given."),
    click.option("--reasoning-effort", metavar="LEVEL", help="Such as low or high. Sent only if given."),
    click.option("--max-tokens", type=int, help="The cap on a reply, reasoning included."),
    click.option(
        "--max-tokens-field",
        type=click.Choice(["max_tokens", "max_completion_tokens"]),
        help="The cap's name in the request.  [default: found by trying]",
    ),
    click.option(
        "--detail", type=click.Choice(["auto", "low", "high", "original"]), help="OpenAI's image detail."
    ),
    click.option("--extra-body", metavar="JSON", callback=json_object, help="More fields for each request."),
    click.option(
        "--header",
        "headers",
        metavar="'NAME: VALUE'",
        multiple=True,
        callback=_headers,
        help="Another header; ${VAR} reads a variable. Repeatable.",
    ),
    click.option(
        "--processor-option",
        "processor_options",
        metavar="NAME=VALUE",
        multiple=True,
        callback=_settings,
        help="For a local model's image processor. Repeatable.",
    ),
    click.option(
        "--dtype",
        type=click.Choice(["float32", "bfloat16", "float16"]),
        help="A local model's precision.  [default: float32 on a CPU, the checkpoint's on a GPU]",
    ),
    click.option("--device", metavar="NAME", help="For a local model.  [default: the GPU, if there is one]"),
    click.option("--concurrency", type=int, help="The most calls at a time.  [default: 8 for an API]"),
    click.option(
        "--timeout", type=float, metavar="SECONDS", help="The deadline of one attempt.  [default: 600]"
    ),
    click.option("--retries", type=int, help="Further attempts after a failure that may pass.  [default: 8]"),
)
"""`given` turns their values into the options of `open_model` or `run`."""


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that the user typed, so that the others leave a config file's settings alone."""
    return {name: value for name, value in values.items() if value not in (None, (), {})}
