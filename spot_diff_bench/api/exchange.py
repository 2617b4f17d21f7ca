"""Hand cases to other tools, and take their replies back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from spot_diff_bench.api.cases import load_dataset
from spot_diff_bench.api.scoring import score
from spot_diff_bench.core.case import Case
from spot_diff_bench.core.config import SETTINGS, RunConfig, flag, read_config
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.datasets.images import check_images
from spot_diff_bench.datasets.load import named_tracks
from spot_diff_bench.interop import trainers
from spot_diff_bench.interop.lmms import write_task
from spot_diff_bench.interop.parquet import published
from spot_diff_bench.interop.parquet.export import export_published, export_shards
from spot_diff_bench.interop.questions import by_opaque_id, write_questions
from spot_diff_bench.interop.replies import new_responses, read_reply_file, store_responses
from spot_diff_bench.interop.stream import Levels, first_cases, stream_recipes
from spot_diff_bench.models.registry import ModelSpec
from spot_diff_bench.review.judge import read_prompt_file
from spot_diff_bench.runs.jobs import all_jobs
from spot_diff_bench.runs.plan import in_folder, plan_run
from spot_diff_bench.runs.session import ask
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.stored.folder import open_folder
from spot_diff_bench.stored.records import IMPORTED
from spot_diff_bench.tracks import Variant

_SELECTION = ("dataset", "split", "tracks", "limit")
_FRESH = ("seed", "n", "levels")
_OPTIONS = {
    "prompts": tuple(name for name, tags in SETTINGS.items() if "export" in tags.commands),
    "hf": (),
    "parquet": (),
    **dict.fromkeys(trainers.SCHEMAS, ("coords", *_FRESH)),
    "lmms-eval": ("coords",),
}
"""What each format takes besides the selection."""
FORMATS = tuple(_OPTIONS)
_TRAINING_CASES_A_TRACK = 100


@dataclass(frozen=True)
class Exported:
    path: Path
    cases: int
    questions: int | None = None
    """For the format "prompts". Rotations and repeats make more of them than cases."""
    task: str | None = None
    """For the format "lmms-eval": the name to give its --tasks."""


def export(out: str | PathLike[str], format: str = "prompts", **options: Any) -> Exported:
    """Write cases to `out`, which must be new or empty.

    "prompts" is a folder of questions that gives no answer away; `import_replies` takes the replies.
    "hf" is Hugging Face parquet with a card, and "parquet" is diffspot in the published schema.
    "lmms-eval" is a task for that harness. `dataset`, `split`, `tracks` and `limit` choose the cases.
    "prompts" also takes `run`'s `coords`, `wording`, `circular`, `repeats`, `protocol` and `prompt_file`.

    "trl", "sft" and "verl" are files for those trainers: a `dataset` of your own, or else the first `n` (100)
    cases of each track of `stream`, with its `tracks`, `seed` (0) and `levels`. These and "lmms-eval" take
    `coords`. "hf" keeps the stored prompts, so that its cases stay frozen.
    """
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. The formats are: {', '.join(FORMATS)}.")
    _refuse_others(options, _SELECTION + _OPTIONS[format], f"--format {format}")
    seed, n, levels = (options.pop(name, None) for name in _FRESH)
    settings, path = read_config("export", options), Path(out).expanduser()
    if format == "prompts":
        return _export_prompts(settings, path)
    if format in trainers.SCHEMAS:
        return _export_for_training(format, path, settings, seed, n, levels)
    if format == "parquet":
        if any(track.name != published.TRACK_NAME for track in named_tracks(settings.tracks)):
            raise InputError(f"The published schema holds only {published.TRACK_NAME}. Use --format hf.")
        settings = settings.model_copy(update={"tracks": (published.TRACK_NAME,)})
    cases = _cases(settings)
    check_images(cases)
    if format == "lmms-eval":
        return Exported(path, len(cases), task=write_task(cases, settings.coords, path))
    (export_shards if format == "hf" else export_published)(cases, path, load_freeze())
    return Exported(path, len(cases))


def import_replies(file: str | PathLike[str], model: str, out: str | PathLike[str], **options: Any) -> Score:
    """Store a JSONL file of `id` and `reply` as a run in `out`, and score it.

    The options are those that `export` was given; the judge's, under the open protocol; and `temperature`,
    `reasoning_effort` and `max_tokens`, which are recorded. A question with no reply is an error and not a
    wrong answer: import another file into the same folder to fill it in.
    """
    if not model:
        raise InputError("Name the model that made the replies with --model.")
    settings, source = read_config("import", options | {"model": model}), Path(file).expanduser()
    lines = read_reply_file(source)
    plan, path = plan_run(ModelSpec(IMPORTED, settings), _cases(settings)), Path(out).expanduser()
    # A file that is refused must leave no folder behind.
    if not path.exists():
        new_responses(in_folder(plan, None), lines, source)
    with open_folder(path) as folder:
        resumed = in_folder(plan, folder.found)
        store_responses(resumed, new_responses(resumed, lines, source), folder)
    if plan.judge:
        with open_folder(path) as folder:
            ask(replace(plan, chosen=resumed.cases), folder)
    return score(path, cases=plan.chosen)


def _export_prompts(settings: RunConfig, out: Path) -> Exported:
    prompt = read_prompt_file(settings.prompt_file) if settings.prompt_file else None
    variant = Variant(settings.coords, settings.circular, settings.protocol, prompt, settings.wording)
    cases = _cases(settings)
    jobs = by_opaque_id(all_jobs(cases, variant, settings.repeats), variant)
    if settings.protocol == "open" and not any(job.wording.judged for job in jobs.values()):
        raise InputError("None of these tracks has an open protocol. Leave out --protocol open.")
    check_images(cases)
    write_questions(jobs, out)
    return Exported(out, len(cases), len(jobs))


def _export_for_training(
    format: str, out: Path, settings: RunConfig, seed: int | None, n: int | None, levels: Levels | None
) -> Exported:
    """From fresh cases, or from a dataset that holds none of the benchmark's."""
    if settings.split:
        raise InputError(
            "A split is the benchmark's own test cases. Leave out --split to train on fresh ones."
        )
    cases: Iterable[Case]
    if settings.dataset:
        _refuse_others({"seed": seed, "n": n, "level": levels or None}, (), "An export of a --dataset")
        cases = _cases(settings)
        if frozen := list(filter(load_freeze().holds, cases)):
            raise InputError(
                f"{settings.dataset} holds the benchmark's own test cases, such as {frozen[0].id}. "
                "Leave out --dataset to train on fresh ones."
            )
        check_images(cases)
        total = len(cases)
    else:
        if settings.limit:
            raise InputError("--limit is for a --dataset. Give the number of fresh cases with --n.")
        if n is not None and (type(n) is not int or n < 1):
            raise InputError(f"--n must be a whole number from 1 up, not {n!r}.")
        recipes = stream_recipes(settings.tracks, 0 if seed is None else seed, levels or ())
        total = (n or _TRAINING_CASES_A_TRACK) * len(recipes)
        cases = first_cases(recipes, total)
    return Exported(trainers.write_training_file(format, cases, total, settings.coords, out), total)


def _cases(settings: RunConfig) -> list[Case]:
    return load_dataset(settings.dataset, split=settings.split, tracks=settings.tracks, limit=settings.limit)


def _refuse_others(options: Mapping[str, Any], takes: Sequence[str], subject: str) -> None:
    if unused := [name for name, value in options.items() if value is not None and name not in takes]:
        raise InputError(f"{subject} has no use for {', '.join(map(flag, unused))}. Leave that out.")
