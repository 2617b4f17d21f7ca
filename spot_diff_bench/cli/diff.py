"""`diff`: the changed regions of two images or two folders, and with --model, whether they are acceptable."""

from __future__ import annotations

import gc
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from spot_diff_bench.cli import echo
from spot_diff_bench.cli._settings import SettingsCommand, given
from spot_diff_bench.core.errors import BenchError, InputError
from spot_diff_bench.core.messages import counted, visible

if TYPE_CHECKING:
    from spot_diff_bench.diff.ci.rules import Rules
    from spot_diff_bench.diff.folders import FileDifference
    from spot_diff_bench.review.acceptance import Review


_FILE = click.Path(dir_okay=False, path_type=Path)


def _boxes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[list[float]]:
    try:
        return [[float(edge) for edge in text.strip("[]() ").split(",")] for text in texts]
    except ValueError:
        raise click.BadParameter("Write a box as four numbers, X1,Y1,X2,Y2, such as 0,0,200,40.") from None


class _ReportingCommand(SettingsCommand):
    """Writes its errors to the reports too, so that none still shows an earlier run's pass."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError as error:
            lenient = self.make_context(
                ctx.info_name, list(args), resilient_parsing=True, ignore_unknown_options=True
            )
            # A stray word is not repeated, since it may be a key whose header lacked its quotes.
            named = isinstance(error, click.BadParameter | click.NoSuchOption)
            _report_error(
                lenient.params, error.format_message() if named else "The command is mistyped.", args
            )
            raise

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.UsageError, BenchError, OSError) as error:
            _report_error(ctx.params, str(error), list(ctx.params.values()))
            raise


def _report_error(flags: Mapping[str, Any], error: str, words: Sequence[object]) -> None:
    from spot_diff_bench.diff.folders import short_name
    from spot_diff_bench.diff.reports import Outputs

    # Reports are passed on, so they hold no path of this machine.
    for word in sorted(map(str, words), key=len, reverse=True):
        if Path(word).is_absolute():
            error = error.replace(word, short_name(Path(word)))
    sources = [path for name in ("before", "after") if isinstance(path := flags.get(name), Path)]
    reports = {
        name: path for name in ("out", "junit", "markdown") if isinstance(path := flags.get(name), Path)
    }
    Outputs(**reports).write_error(sources or [Path()], error)


@click.command(cls=_ReportingCommand, takes="open_model")
@click.argument("before", type=click.Path(path_type=Path))
@click.argument("after", type=click.Path(exists=True, path_type=Path), required=False)
@click.option(
    "--threshold",
    type=float,
    help="Overlook colour differences up to this: 0 (exact, the default) to 1, on pixelmatch's scale.",
)
@click.option(
    "--delta-e",
    type=float,
    help="Overlook colour differences up to this, as the eye sees them. 2 can just be seen.",
)
@click.option(
    "--ignore-antialiasing", is_flag=True, default=None, help="Overlook pixels that only smooth an edge."
)
@click.option("--ignore-shifts", is_flag=True, default=None, help="Overlook what only moved.")
@click.option(
    "--ignore", multiple=True, metavar="X1,Y1,X2,Y2", callback=_boxes, help="Overlook a box. Repeatable."
)
@click.option("--max-pixels", type=int, metavar="N", help="Pass a pair with up to N changed pixels.")
@click.option("--max-ratio", type=float, help="Pass a pair with up to this share changed: 0.01 is 1%.")
@click.option("--gap", type=int, metavar="PX", help="Group changes by this distance alone.")
@click.option("--config", type=_FILE, help="A YAML file with these options, for each file pattern.")
@click.option(
    "--only", multiple=True, metavar="PATTERN", help="Take only these files of a folder. Repeatable."
)
@click.option("--update", is_flag=True, help="Accept changed and added images: copy them to BEFORE.")
@click.option("--prune", is_flag=True, help="With --update, delete baselines that have no new image.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write an overlay (FILE.png) or a page (FILE.html). For folders, a page.",
)
@click.option(
    "--overlays",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write an overlay for each changed file.",
)
@click.option("--junit", type=_FILE, help="Write JUnit XML.")
@click.option("--markdown", type=_FILE, help="Write a summary for a pull request.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Pairs at once. Default: one a core.")
@click.option("--rule", metavar="TEXT", help="Which changes are acceptable.  [default: only rendering noise]")
@click.option(
    "--max-regions",
    type=click.IntRange(1),
    metavar="N",
    help="The most regions of a pair to review, at two calls each.  [default: 8]",
)
@click.option("--adapter", metavar="NAME", help="How to reach --model, as for run.  [default: openai]")
@click.pass_context
def command(
    context: click.Context,
    /,
    before: Path,
    after: Path | None,
    config: Path | None,
    only: tuple[str, ...],
    update: bool,
    prune: bool,
    as_json: bool,
    jobs: int | None,
    **flags: Any,
) -> None:
    """Explain what changed between two images, or two folders of images.

    Given one folder, such as Playwright's test-results, it pairs NAME-expected.png with NAME-actual.png.

    Exits with 0 if they are the same or within the limits, 1 if they differ, and 2 if one cannot be read.
    With --model, a difference passes if the model finds every region acceptable.
    """
    _start_quickly()
    from spot_diff_bench.diff.ci.rules import Rules
    from spot_diff_bench.diff.reports import Outputs
    from spot_diff_bench.diff.tolerance import Tolerance

    rules, outputs = Rules.load(config, _take(flags, Tolerance)), Outputs(**_take(flags, Outputs))
    settings = _review_settings(flags)
    sources = [before, after] if after else [before]
    folders = sources[-1].is_dir()
    _check_sources(before, after, update)
    if prune and not update:
        raise click.UsageError("--prune is part of an update. Add --update.")
    if update and settings:
        raise click.UsageError("--update accepts a change whatever a model says. Leave out one of them.")
    if only and not folders:
        raise click.UsageError("--only chooses among the files of a folder. Leave it out for two images.")
    outputs = outputs.checked(sources)
    outputs.clear()

    files = _compare_folders(before, after, rules, only, jobs) if folders else [_compare_pair(sources, rules)]
    if prune and not only and not any(file.after for file in files):
        raise InputError(f"{after} holds no image, so --prune would delete every baseline.")
    if not as_json:
        echo(_as_text(files, folders))
    reviews = _review_files(files, settings) if settings else {}
    files = [_reviewed(file, reviews.get(file.name)) for file in files]
    failing = [file for file in files if not file.passed]
    problem = None if after or failing else _failure_of_the_tests(before)
    if problem:
        echo(problem, err=True)
    if as_json:
        failure = {"passed": False, "error": problem} if problem else {}
        echo(json.dumps({"format": 1, **_as_data(files, folders, reviews), **failure}))
    else:
        for file in (file for file in files if file.review):
            echo(f"\n{file.label}: {file.review}" if folders else f"\n{file.review}")
    # The reports come before the update, which replaces the images that they show.
    for path in outputs.write(sources, files, jobs, problem):
        echo(f"Wrote {visible(str(path))}", err=True)
    if update:
        failing = _update(failing, before, folders, prune)
        _update_sidecars([file for file in files if file.passed])
    context.exit(2 if any(file.error for file in failing) else int(bool(failing or problem)))


def _failure_of_the_tests(results: Path) -> str | None:
    from spot_diff_bench.diff.folders import last_run_status

    if (status := last_run_status(results)) in (None, "passed"):
        return None
    return (
        f"Playwright's run ended as '{visible(str(status))}'. A test stops at its first failure, so some "
        "screenshots may not have been taken. See Playwright's own report."
    )


def _review_settings(flags: Mapping[str, Any]) -> dict[str, Any] | None:
    """The flags that were typed. None if no review was asked for."""
    settings = given(flags)
    if settings and not settings.keys() & {"model", "adapter"}:
        raise click.UsageError("--rule and the model's options need a model to ask. Add --model ID.")
    return settings or None


def _review_files(files: Sequence[FileDifference], settings: Mapping[str, Any]) -> dict[str, Review]:
    """The review of each pair that fails, by its name. An added or removed file has none."""
    from spot_diff_bench.api.reviewing import review_pairs

    pairs = {
        file.name: (file.before, file.after, file.difference)
        for file in files
        if file.before and file.after and file.difference and not file.passed
    }
    return dict(zip(pairs, review_pairs(list(pairs.values()), **settings), strict=True))


def _start_quickly() -> None:
    """Starting and ending take as long as comparing thirty screenshots."""
    # BLAS's threads would have no work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Modules hold no garbage, so searching them for it is wasted, both while they load and at exit.
    gc.disable()
    import_module("spot_diff_bench.diff.folders")
    gc.freeze()
    gc.enable()


def _take(flags: dict[str, Any], kind: type[Any]) -> dict[str, Any]:
    """Remove the flags that are a dataclass's fields, and return those that were typed."""
    return {field.name: value for field in fields(kind) if (value := flags.pop(field.name)) is not None}


def _check_sources(before: Path, after: Path | None, update: bool) -> None:
    if not before.exists() and not (after and update):
        remedy = " To make the first baselines, add --update." if after else ""
        raise click.UsageError(f"{visible(str(before))} does not exist.{remedy}")
    if after is None and not before.is_dir():
        raise click.UsageError("Give a second image to compare it with.")
    if after is None and update:
        raise click.UsageError(
            "The *-expected files are only copies of the baselines. Update those with the tool that made "
            "them: npx playwright test --update-snapshots, or SPOT_DIFF_BENCH_UPDATE=1 pytest."
        )
    if after and before.exists() and before.is_dir() != after.is_dir():
        raise click.UsageError("Give two images or two folders, not one of each.")
    if after and update and before.resolve() != after.resolve():
        inner, outer = sorted((before.resolve(), after.resolve()), reverse=True)
        if inner.is_relative_to(outer):
            raise click.UsageError("One folder is inside the other, so an update would copy it into itself.")


def _compare_pair(sources: Sequence[Path], rules: Rules) -> FileDifference:
    from spot_diff_bench.diff.compare import compare
    from spot_diff_bench.diff.folders import FileDifference, short_name

    before, after = sources
    if not before.exists():
        return FileDifference(after.name, None, after)
    tolerance = rules.tolerance(short_name(before), short_name(after))
    return FileDifference(after.name, before, after, tolerance, compare(before, after, tolerance))


def _compare_folders(
    before: Path, after: Path | None, rules: Rules, only: Sequence[str], jobs: int | None
) -> list[FileDifference]:
    from spot_diff_bench.diff.ci.rules import matches
    from spot_diff_bench.diff.folders import compare_files, pair_folders, pair_results

    files = pair_folders(before, after) if after else pair_results(before)
    # Playwright keeps only what failed, so there a pattern may rightly match nothing.
    if after:
        names = [file.name for file in files]
        for pattern in rules.unused(names):
            echo(f"Warning: no file matches '{visible(pattern)}' of --config.", err=True)
        for pattern in only:
            if not any(matches(pattern, name) for name in names):
                raise InputError(f"No file matches --only '{visible(pattern)}'. One is '{files[0].label}'.")
    chosen = [file for file in files if not only or any(matches(pattern, file.name) for pattern in only)]
    return compare_files([replace(file, tolerance=rules.tolerance(file.name)) for file in chosen], jobs)


def _reviewed(file: FileDifference, review: Review | None) -> FileDifference:
    return replace(file, review=review.describe(), acceptable=review.acceptable) if review else file


def _update(
    files: Sequence[FileDifference], before: Path, folders: bool, prune: bool
) -> list[FileDifference]:
    """Returns the files that still fail."""
    from spot_diff_bench.diff.ci.baselines import accept

    left = []
    # Deletions come first: on macOS and Windows, home.png renamed to Home.png is still the same file.
    for file in sorted(files, key=lambda file: file.after is not None):
        try:
            if not accept(file, file.before or (before / file.name if folders else before), prune):
                echo(f"Kept {file.label}, which has no new image. --prune deletes it.", err=True)
                left.append(file)
        except InputError as error:
            echo(f"Did not update {file.label}: {visible(str(error))}", err=True)
            left.append(replace(file, error=str(error)))
    echo(f"Updated {counted(len(files) - len(left), 'baseline')} in {visible(str(before))}", err=True)
    return left


def _update_sidecars(passing: Sequence[FileDifference]) -> None:
    """So that baselines from before `capture_page` was used get theirs."""
    from spot_diff_bench.diff.ci.baselines import refresh_sidecar

    if count := sum(
        refresh_sidecar(file.after, file.before) for file in passing if file.before and file.after
    ):
        echo(f"Updated the elements of {counted(count, 'unchanged baseline')}", err=True)


@click.command()
@click.argument("file", type=_FILE, default="tests/capture-page.cjs")
def capture_script_command(file: Path) -> None:
    """Write capturePage, for Playwright Test, into a project.

    With it, `diff` names the element that changed. FILE is tests/capture-page.cjs by default, and loads in
    both ES module and CommonJS projects. Run this again after an upgrade.
    """
    from spot_diff_bench.diff.elements.capturing import write_javascript

    write_javascript(file)
    echo(f"Wrote {visible(str(file))}", err=True)


def _as_data(files: list[FileDifference], folders: bool, reviews: dict[str, Review]) -> dict[str, Any]:
    from spot_diff_bench.diff.folders import tally

    def reviewed(file: FileDifference) -> dict[str, Any]:
        return {"review": reviews[file.name].to_dict()} if file.name in reviews else {}

    passed = {"passed": all(file.passed for file in files)}
    if not folders and files[0].difference:
        return files[0].difference.to_dict() | passed | reviewed(files[0])
    return {
        "same": all(file.status == "same" for file in files),
        **passed,
        "counts": tally(files),
        "files": [file.to_dict() | reviewed(file) for file in files],
    }


def _as_text(files: list[FileDifference], folders: bool) -> str:
    from spot_diff_bench.diff.folders import summarise

    if not folders:
        return files[0].describe()
    lines = (
        f"{file.label}: {'flaky: ' * (file.status == 'flaky')}{file.describe()}"
        for file in files
        if file.status != "same"
    )
    return "\n".join([*lines, summarise(files)])
