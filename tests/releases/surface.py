"""What this release offers. `python -m tests.releases.surface` prints a new release's surface.json."""

import inspect
import json
from importlib import import_module

import click

from spot_diff_bench.cli import main
from spot_diff_bench.runs.planning.options import RunOptions

_MODULES = ("spot_diff_bench", "spot_diff_bench.tracks", "spot_diff_bench.api.leaderboard")


def surface():
    """Each command with its flags, each callable with its arguments, and each class with its members."""
    found = {"settings": sorted(RunOptions.model_fields), **_commands("spot_diff_bench", main)}
    for module in map(import_module, _MODULES):
        for name in module.__all__:
            found[f"{module.__name__}.{name}"] = _offers(getattr(module, name))
    return found


def _commands(name, command):
    options = (option for option in command.params if isinstance(option, click.Option))
    found = {name: [flag for option in options for flag in (*option.opts, *option.secondary_opts)]}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            found |= _commands(f"{name} {inner}", command.get_command(context, inner))
    return found


def _offers(value):
    if inspect.isfunction(value):
        arguments = enumerate(inspect.signature(value).parameters.values())
        named = [(place, each) for place, each in arguments if each.kind != each.VAR_KEYWORD]
        placed = [f"{place}:{each.name}" for place, each in named if each.kind != each.KEYWORD_ONLY]
        return [*(each.name for _, each in named), *placed]
    if inspect.isclass(value):
        members = {*vars(value), *inspect.get_annotations(value)} - {"model_config"}
        return sorted(name for name in members if not name.startswith("_"))
    return []


if __name__ == "__main__":
    lines = (f"  {json.dumps(name)}: {json.dumps(offers)}" for name, offers in surface().items())
    print("{\n" + ",\n".join(lines) + "\n}")
