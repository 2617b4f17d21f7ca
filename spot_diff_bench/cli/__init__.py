"""The command line. A module is loaded only for its own commands, each of which imports its work late."""

import atexit
import gc
import re
from pkgutil import resolve_name
from typing import Any

import click

from spot_diff_bench.core.errors import BenchError

_COMMANDS = {
    "audit": "datasets:audit_command",
    "capture-script": "diff:capture_script_command",
    "compare": "results:compare_command",
    "diff": "diff:command",
    "export": "exchange:export_command",
    "eyechart": "asking:eyechart_command",
    "generate": "datasets:generate_command",
    "import-cases": "datasets:import_cases_command",
    "import-replies": "exchange:import_replies_command",
    "leaderboard": "leaderboard:command",
    "report": "results:report_command",
    "run": "asking:run_command",
    "score": "results:score_command",
    "shrink": "asking:shrink_command",
    "sweep": "asking:sweep_command",
    "tables": "results:tables_command",
    "verify": "datasets:verify_command",
}
"""Each command's module in this package, and its name there."""
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def echo(text: str = "", *, err: bool = False) -> None:
    """Print text that may come from a model or a file, with terminal controls made visible."""
    click.echo(_CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text), err=err)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = resolve_name(f"{__name__}.{_COMMANDS[cmd_name]}")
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
    # Python would search the libraries' classes for garbage on its way out, for up to half a second.
    atexit.register(gc.freeze)
