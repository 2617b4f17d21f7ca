"""A run folder, read back. This needs no model, no images and no SDK."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from spot_diff_bench.core.case import Case, Usage
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_json, validate
from spot_diff_bench.datasets.records import CASES_FILE, read_cases
from spot_diff_bench.stored.journal import read_journal
from spot_diff_bench.stored.records import Batch, Key, Response, RunSettings, total_usage

SETTINGS_FILE = "run.json"
RESPONSES_FILE = "responses.jsonl"
VERDICTS_FILE = "verdicts.jsonl"
WARM_UP_FILE = "warm-up.jsonl"
UNBILLED_FILE = "unbilled.json"
SCORE_FILE = "score.json"
REPORT_FILE = "report.html"
PREDICTIONS_FILE = "predictions.jsonl"
BATCH_FOLDER = "batches"
TRIALS_FILE = "trials.jsonl"
CHART_FILES = ("eyechart.svg", "eyechart.png")
SHRINK_FILE = "shrink.json"
SHRINK_PICTURES = ("shrink.svg", "shrink.png", "shrink.pdf")


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    settings: RunSettings
    cases: list[Case]
    responses: dict[Key, Response]
    """The response that counts for each question, oldest first. A question not yet asked has none."""
    verdicts: dict[Key, Response]
    """The judge's response that counts for each of those replies."""
    calls: dict[tuple[Key, str], Response]
    """The calls that tools made on the way to their replies, by question and `Response.call`."""
    usage: Usage
    """Of every call to the model, those that no longer count and the warm-up included."""
    judge_usage: Usage
    doubled: list[Key]
    """Questions with a further line after a whole reply. The runner never writes one; the first counts."""
    model_calls: list[Response] = field(default_factory=list)
    """Each line that stands for a call to the model, whether it still counts or not, and the warm-up's."""
    judge_calls: list[Response] = field(default_factory=list)
    batches: list[Batch] = field(default_factory=list)
    """Those that are still to be collected."""
    warm_up: list[Response] = field(default_factory=list)

    @property
    def model_replied(self) -> bool:
        """False if there are only errors, and replies that a tool gave without asking the model.

        An open batch counts, since its replies will come, and so does a task that the model could not do.
        """
        limits = self.settings.eyechart.limits if self.settings.eyechart else []
        if any(limit.unable for limit in limits):
            return True
        return bool(self.calls or self.batches) or any(
            not line.failed and line.calls != 0 for line in self.responses.values()
        )


def read_run(folder: Path | str, choose: Callable[[list[Case]], list[Case]] = list) -> StoredRun:
    """`choose` picks a part of the cases. The replies and the usage are then theirs alone."""
    folder = Path(folder).expanduser()
    settings = read_settings(folder)
    held = read_cases(folder / CASES_FILE)
    cases = choose(held)
    others = {case.id for case in held} - {case.id for case in cases}
    lines, verdict_lines = (
        [line for line in read_journal(folder / name) if line.case_id not in others]
        for name in (RESPONSES_FILE, VERDICTS_FILE)
    )
    responses, doubled = _those_that_count(line for line in lines if line.call is None)
    verdicts, doubled_verdicts = _those_that_count(
        line for line in verdict_lines if line.is_about(responses.get(line.key))
    )
    warm_up = list(read_journal(folder / WARM_UP_FILE))
    model_calls = [line for line in lines if line.calls is None] + warm_up + _probe_calls(settings)
    return StoredRun(
        folder=folder,
        settings=settings,
        cases=cases,
        responses=responses,
        verdicts=verdicts,
        calls={(line.key, line.call): line for line in lines if line.call is not None and not line.failed},
        usage=total_usage(line.usage for line in model_calls),
        judge_usage=total_usage(line.usage for line in verdict_lines),
        doubled=doubled + doubled_verdicts,
        model_calls=model_calls,
        judge_calls=verdict_lines,
        warm_up=warm_up,
        batches=[
            validate(Batch, read_json(path), str(path))
            for path in sorted(folder.glob(f"{BATCH_FOLDER}/*.json"))
        ],
    )


def _probe_calls(settings: RunSettings) -> list[Response]:
    probe = settings.probe
    return [Response(case_id="", reply=probe.reply, usage=probe.usage)] if probe else []


def read_settings(folder: Path) -> RunSettings:
    path = folder / SETTINGS_FILE
    if not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {SETTINGS_FILE}. Give the --out of a run.")
    return validate(RunSettings, read_json(path), str(path))


def _those_that_count(lines: Iterable[Response]) -> tuple[dict[Key, Response], list[Key]]:
    """Only an error or a cut-off reply gives way to a later line, so a wrong answer cannot be retried."""
    counted: dict[Key, Response] = {}
    doubled = []
    for line in lines:
        earlier = counted.get(line.key)
        if earlier is None or earlier.failed or earlier.cut_off:
            counted.pop(line.key, None)
            counted[line.key] = line
        else:
            doubled.append(line.key)
    return counted, doubled
