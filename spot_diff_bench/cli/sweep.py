"""`sweep CONFIG.yaml --out DIR`"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import given
from spot_diff_bench.cli._run_options import INTERRUPTED, NO_REPLY


@click.command()
@click.argument("config", metavar="CONFIG.yaml")
@click.option("--out", metavar="DIR", help="The sweep's folder. Each model gets a run folder in DIR/runs.")
@click.option(
    "--max-cost",
    metavar="DOLLARS",
    help="The budget of all the models, across resumes. It is a guarantee only with max_tokens.",
)
@click.option("--limit", type=int, help="Only the first N cases of each track.")
@click.option("--profile", metavar="NAME|FILE.yaml", help="The ranking's weights.  [default: balanced]")
@click.option("--dry-run", is_flag=True, help="Print each model's requests and dollars, and ask nothing.")
def command(config: str, dry_run: bool, **flags: Any) -> None:
    """Run several models on one budget, and rank them.

    The file holds the settings of `run`, or with `command: eyechart` those of `eyechart`, and the models:

    \b
        max_cost: 50
        adapter: openai
        max_tokens: 2000
        models:
          - gpt-5.4-mini
          - {model: gpt-5.4, grid: {reasoning_effort: [low, high]}}
          - {model: claude-sonnet-4-6, adapter: anthropic}

    The same command resumes. It exits 3 if a model failed or the budget ran out.
    """
    from spot_diff_bench.api.sweeping.sweep import estimate_sweep, sweep
    from spot_diff_bench.reports.terminal.ranking import print_estimate, print_sweep

    if dry_run:
        print_estimate(estimate_sweep(config, **given(flags)))
        return
    try:
        with _named_messages():
            result = sweep(config, **given(flags))
    except KeyboardInterrupt as interrupt:
        echo("Interrupted. The replies so far are stored, and the same command resumes.", err=True)
        raise click.exceptions.Exit(getattr(interrupt, "exit_code", INTERRUPTED)) from None
    print_sweep(result)
    if not result.complete:
        raise click.exceptions.Exit(NO_REPLY)


class _Messages(logging.Handler):
    """Each once, though every round repeats it, after the name of the model whose thread logged it."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        lead = "" if record.thread == threading.main_thread().ident else f"{record.threadName}: "
        if (message := lead + record.getMessage()) not in self._said:
            self._said.add(message)
            echo(message, err=True)


@contextmanager
def _named_messages() -> Iterator[None]:
    logger, handler = logging.getLogger("spot_diff_bench"), _Messages()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
