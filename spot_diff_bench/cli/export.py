"""`export`: cases for other tools."""

import shlex
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._model_options import given
from spot_diff_bench.cli._run_options import case_options


@click.command()
@click.option(
    "--format",
    type=click.Choice(["prompts", "hf", "parquet"]),
    required=True,
    help="prompts: questions to answer elsewhere. hf: every track as Hugging Face parquet, with a card. "
    "parquet: diffspot in the published DiffSpot schema.",
)
@click.option("--out", required=True, metavar="PATH", help="A new folder; for parquet, or a FILE.parquet.")
@case_options
def command(format: str, out: str, **flags: Any) -> None:
    """Write cases for other tools.

    The options that word a question are for --format prompts alone.
    """
    from spot_diff_bench.api.exchange import export

    options = given(flags)
    result = export(out, format, **options)
    if result.questions is None:
        echo(f"{result.cases:,} cases written to {result.path}")
        return
    echo(f"{result.questions:,} questions written to {result.path}. Its README.md says how to ask them.")
    judge = ["--judge-model", "JUDGE"] * (options.get("protocol") == "open")
    words = ["REPLIES.jsonl", "--model", "ID", "--out", "DIR", *_typed(options), *judge]
    echo(f"To score the replies:\n  spot_diff_bench import-replies {shlex.join(words)}")


def _typed(options: dict[str, Any]) -> list[str]:
    words = []
    for option in command.params:
        value = options.get(option.name or "")
        if value is True:
            words.append(option.opts[0])
        elif value:
            for each in value if isinstance(value, tuple) else [value]:
                words += [option.opts[0], str(each)]
    return words
