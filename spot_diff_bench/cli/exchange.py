"""The commands for other tools: `export` hands them cases, and `import-replies` takes their replies back."""

import shlex
from pathlib import Path
from typing import Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._report import end_with_score
from spot_diff_bench.cli._settings import SettingsCommand, given
from spot_diff_bench.cli.datasets import parse_levels


@click.command("export", cls=SettingsCommand, takes="export")
@click.option(
    "--format",
    type=click.Choice(["prompts", "hf", "parquet", "trl", "sft", "verl", "lmms-eval"]),
    required=True,
    help="prompts: questions to answer elsewhere. hf: every track as Hugging Face parquet, with a card. "
    "parquet: diffspot in the published DiffSpot schema. trl, sft, verl: training data for TRL's GRPO, "
    "TRL's SFT and verl. lmms-eval: a task for that harness.",
)
@click.option(
    "--out",
    required=True,
    metavar="PATH",
    help="A new folder. For parquet and training data, or a FILE.parquet.",
)
@click.option("--seed", type=int, help="Of training data: any but a frozen one.  [default: 0]")
@click.option("--n", type=int, help="Training cases of each track.  [default: 100]")
@click.option(
    "--level", "levels", multiple=True, callback=parse_levels, help="Train only on these levels. Repeatable."
)
def export_command(format: str, out: str, **flags: Any) -> None:
    """Write cases for other tools.

    Training data is made fresh from --seed, or taken from a --dataset of your own. --coords is for all
    formats but hf and parquet, and the other options that word a question are for prompts alone.
    """
    from spot_diff_bench.api.exchange import export

    options = given(flags | {"levels": tuple(flags["levels"])})
    result = export(out, format, **options)
    if result.questions is None:
        echo(f"{result.cases:,} cases written to {result.path}")
        if result.task:
            task = shlex.join(["--include_path", str(result.path), "--tasks", result.task])
            echo(f"To run them:\n  lmms-eval {task} --model openai --model_args model=ID")
        return
    echo(f"{result.questions:,} questions written to {result.path}. Its README.md says how to ask them.")
    judge = ["--judge-model", "JUDGE"] if options.get("protocol") == "open" else []
    words = ["REPLIES.jsonl", "--model", "ID", "--out", "DIR", *_as_flags(options), *judge]
    echo(f"To score the replies:\n  spot_diff_bench import-replies {shlex.join(words)}")


def _as_flags(options: dict[str, Any]) -> list[str]:
    words = []
    for option in export_command.get_params(click.get_current_context()):
        value = options.get(option.name or "")
        if value is True:
            words.append(option.opts[0])
        elif value:
            for each in value if isinstance(value, tuple) else [value]:
                words += [option.opts[0], str(each)]
    return words


@click.command("import-replies", cls=SettingsCommand, takes="import")
@click.argument("file")
@click.option("--model", required=True, metavar="ID", help="The model that made the replies.")
@click.option("--out", required=True, metavar="DIR", help="The run's folder.")
def import_replies_command(file: str, model: str, out: str, **flags: Any) -> None:
    """Score replies that were made elsewhere.

    FILE holds a JSON object a line: `id`, `reply` and, if you have it, `finish_reason`. Give the options
    that `export --format prompts` was given. A question with no reply is an error, not a wrong answer:
    import another file into the same folder to fill it in.
    """
    from spot_diff_bench.api.exchange import import_replies

    end_with_score(import_replies(file, model, out, **given(flags)), Path(out))
