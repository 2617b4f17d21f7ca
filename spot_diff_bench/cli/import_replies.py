"""`import-replies`: a scored run from replies that were made elsewhere."""

from pathlib import Path
from typing import Any

import click

from spot_diff_bench.cli._model_options import given
from spot_diff_bench.cli._report import echo_report_path
from spot_diff_bench.cli._run_options import case_options, exit_if_unanswered, judge_options


@click.command()
@click.argument("file")
@click.option("--model", required=True, metavar="ID", help="The model that made the replies.")
@click.option("--out", required=True, metavar="DIR", help="The run's folder.")
@case_options
@click.option("--temperature", type=float, help="Recorded with the run.")
@click.option("--reasoning-effort", metavar="LEVEL", help="Recorded with the run.")
@click.option("--max-tokens", type=int, help="Recorded with the run.")
@judge_options
def command(file: str, model: str, out: str, **flags: Any) -> None:
    """Score replies that were made elsewhere.

    FILE holds a JSON object a line: `id`, `reply` and, if you have it, `finish_reason`. Give the options
    that `export --format prompts` was given. A question with no reply is an error, not a wrong answer:
    import another file into the same folder to fill it in.
    """
    from spot_diff_bench.api.exchange import import_replies
    from spot_diff_bench.api.opening import split_of
    from spot_diff_bench.reports.terminal.score import print_score

    score = import_replies(file, model, out, **given(flags))
    print_score(score, split=split_of(score))
    echo_report_path(Path(out))
    exit_if_unanswered(score)
