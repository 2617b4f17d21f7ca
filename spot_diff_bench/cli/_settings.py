"""The flags of `core/config.py`'s settings, for each command that takes them."""

import json
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, get_origin

import click

if TYPE_CHECKING:
    from spot_diff_bench.core.config import Command


class SettingsCommand(click.Command):
    """A command with a flag for each setting that `takes` takes, unless it declares that flag itself.

    Loading the config takes a tenth of a second, so the flags are made only for a line that may use them.
    """

    def __init__(self, *arguments: Any, takes: "Command", **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._takes = takes

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        declared = {name for each in self.params for name in (*each.opts, *each.secondary_opts)}
        ctx.meta[__name__] = all(word in declared for word in args if word.startswith("-"))
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        declared = super().get_params(ctx)
        if ctx.meta.get(__name__):
            return declared
        return [*declared[:-1], *self._setting_flags, declared[-1]]

    @cached_property
    def _setting_flags(self) -> list[click.Option]:
        from spot_diff_bench.core.config import SETTINGS, ModelSettings, RunConfig

        declared = {parameter.name for parameter in self.params}
        names = [name for name, tags in SETTINGS.items() if self._takes in tags.commands]
        # What every run needs comes first, and the judge last.
        first = RunConfig.__annotations__
        names.sort(
            key=lambda name: (
                name.startswith("judge_"),
                name not in first,
                name in ModelSettings.model_fields,
            )
        )
        return [_option(name) for name in names if name not in declared]


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that the user typed, so that the others leave a config file's settings alone."""
    return {name: value for name, value in values.items() if value not in (None, (), {})}


def _option(name: str) -> click.Option:
    from spot_diff_bench.core.config import AUTO, SETTINGS, choices_of, flag, types_of

    tags, types = SETTINGS[name], types_of(name)
    spelt, how = flag(name), dict[str, Any](metavar=tags.metavar, help=tags.help)
    if types[0] is bool:
        spelt, how["default"] = f"{spelt}/--no-{spelt.removeprefix('--')}", None
    elif choices := choices_of(name):
        how["type"] = click.Choice([AUTO, *choices] if tags.auto else choices)
    elif tags.metavar in _READERS:
        how |= {"callback": _READERS[tags.metavar], "multiple": tags.flag is not None}
    elif name == "model":
        how |= {"callback": _one_model, "multiple": True}
    elif tags.flag is not None:
        how["multiple"] = True
    elif tags.metavar != "DOLLARS" and not any(get_origin(each) is tuple for each in types):
        how["type"] = next((kind for kind in (int, float) if kind in types), str)
    return click.Option([spelt, name], **how)


def _json_object(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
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


def _named_values(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Any]:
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


_READERS: dict[str | None, Callable[..., Any]] = {
    "JSON": _json_object,
    "'NAME: VALUE'": _headers,
    "NAME=VALUE": _named_values,
}
"""How a mapping is typed on the command line, by its setting's metavar."""
