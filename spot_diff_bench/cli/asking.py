"""The commands that ask a model: `run`, `eyechart`, `shrink` and `sweep`."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._report import NO_REPLY, echo_report_path, end_with_score
from spot_diff_bench.cli._settings import SettingsCommand, given

if TYPE_CHECKING:
    from spot_diff_bench.core.config import Command
    from spot_diff_bench.scoring.model import Score

INTERRUPTED = 130

_config_option = click.option(
    "--config", metavar="FILE", help="A YAML file of these settings. Flags override it."
)
_dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Print the requests, tokens and dollars, and ask nothing."
)


@click.command("run", cls=SettingsCommand, takes="run")
@_config_option
@_dry_run_option
def run_command(dry_run: bool, **flags: Any) -> None:
    """Ask a model, score its replies, and report.

    Each reply is stored as it arrives. The same command resumes, and asks only what has no reply yet.
    """
    from spot_diff_bench.api.running import estimate, run

    if dry_run:
        echo(estimate(**given(flags)).describe())
    else:
        _ask_and_show("run", run, given(flags))


@click.command("eyechart", cls=SettingsCommand, takes="eyechart")
@_config_option
@_dry_run_option
@click.option("--batch", is_flag=True, default=None, hidden=True)
def eyechart_command(dry_run: bool, **flags: Any) -> None:
    """Find a model's limits, in physical units.

    Each case is made fresh, at the level that the replies so far make most telling. The same command
    resumes, and a larger --calls extends the chart.
    """
    from spot_diff_bench.api.running import estimate_eyechart, eyechart

    if dry_run:
        echo(estimate_eyechart(**given(flags)).describe())
    else:
        _ask_and_show("eyechart", eyechart, given(flags))


@click.command("shrink", cls=SettingsCommand, takes="shrink")
@_config_option
@_dry_run_option
def shrink_command(dry_run: bool, **flags: Any) -> None:
    """Find the smallest images that keep a model's answers.

    It searches sizes and then JPEG qualities, in at most five calls a case. Give it --dataset, or --images
    with a --question. The same command resumes.
    """
    from spot_diff_bench.api.shrinking import estimate_shrink, shrink
    from spot_diff_bench.core.config import read_config

    settings = given(flags)
    file = settings.pop("config", None)
    if dry_run:
        echo(estimate_shrink(config=file, **settings).describe())
        return
    with _leaving_on_interrupt():
        result = shrink(config=file, **settings)
    echo(str(result))
    echo_report_path(read_config("shrink", settings, file).out)
    if not result.complete:
        raise click.exceptions.Exit(NO_REPLY)


@click.command("sweep")
@click.argument("config", metavar="CONFIG.yaml")
@click.option("--out", metavar="DIR", help="The sweep's folder. Each model gets a run folder in DIR/runs.")
@click.option("--max-cost", metavar="DOLLARS", help="The budget of all the models, across resumes.")
@click.option("--limit", type=int, help="Only the first N cases of each track.")
@click.option("--profile", metavar="NAME|FILE.yaml", help="The ranking's weights.  [default: balanced]")
@_dry_run_option
def sweep_command(config: str, dry_run: bool, **flags: Any) -> None:
    """Run several models on one budget, and rank them.

    The file holds the settings of `run`, or with `command: eyechart` those of `eyechart`, and the models:

    \b
        max_cost: 50
        adapter: openai
        models:
          - gpt-5.4-mini
          - {model: gpt-5.4, grid: {reasoning_effort: [low, high]}}
          - {model: claude-sonnet-4-6, adapter: anthropic}

    The same command resumes. It exits 3 if a model failed or the budget ran out.
    """
    from spot_diff_bench.api.sweeps import estimate_sweep, sweep
    from spot_diff_bench.reports.terminal.ranking import print_estimate, print_sweep

    if dry_run:
        print_estimate(estimate_sweep(config, **given(flags)))
        return
    with _leaving_on_interrupt(), _named_messages():
        result = sweep(config, **given(flags))
    print_sweep(result)
    if not result.complete:
        raise click.exceptions.Exit(NO_REPLY)


def _ask_and_show(command: "Command", ask: Callable[..., "Score"], settings: dict[str, Any]) -> None:
    from spot_diff_bench.core.config import read_config
    from spot_diff_bench.models.base import BatchPending

    file = settings.pop("config", None)
    try:
        with _leaving_on_interrupt():
            score = ask(config=file, **settings)
    except BatchPending as pending:
        echo(str(pending))
        raise click.exceptions.Exit(pending.exit_code) from None
    end_with_score(score, read_config(command, settings, file).out)


@contextmanager
def _leaving_on_interrupt() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        echo("Interrupted. The replies so far are stored, and the same command resumes.", err=True)
        raise click.exceptions.Exit(getattr(interrupt, "exit_code", INTERRUPTED)) from None


class _NamedMessages(logging.Handler):
    """Each message after the name of the model that it is about."""

    def emit(self, record: logging.LogRecord) -> None:
        from spot_diff_bench.runs.sweep import current_model

        lead, message = f"{name}: " if (name := current_model.get()) else "", record.getMessage()
        echo(lead + message.removeprefix(lead), err=True)


@contextmanager
def _named_messages() -> Iterator[None]:
    logger, handler = logging.getLogger("spot_diff_bench"), _NamedMessages(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
