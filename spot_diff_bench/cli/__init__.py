"""The command line. Each command is a module here that defines `command`, and imports its work late."""

import pkgutil
import re
from importlib import import_module
from typing import Any

import click

from spot_diff_bench.core.errors import BenchError

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def echo(text: str = "", *, err: bool = False) -> None:
    """Print text that may come from a model or a file, with terminal controls made visible."""
    click.echo(_CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text), err=err)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BenchError as error:
            echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            echo(f"Error: {error}", err=True)
            ctx.exit(BenchError.exit_code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="spot-diff-bench")
def main() -> None:
    """Measure how precisely a vision-language model sees.

    Exit codes: 0 done, 1 a check failed or a difference was found, 2 bad input, 3 some cases got no reply.
    """
