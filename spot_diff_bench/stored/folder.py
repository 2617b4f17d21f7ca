"""A run folder, open for writing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import locked_folder, read_json, validate, write_json
from spot_diff_bench.datasets.records import CANARY, CASES_FILE, write_cases
from spot_diff_bench.stored.images import record_images
from spot_diff_bench.stored.journal import Journal
from spot_diff_bench.stored.records import Batch, Key, Response, RunSettings
from spot_diff_bench.stored.run import (
    BATCH_FOLDER,
    CHART_FILES,
    PREDICTIONS_FILE,
    REPORT_FILE,
    RESPONSES_FILE,
    SCORE_FILE,
    SETTINGS_FILE,
    SHRINK_FILE,
    SHRINK_PICTURES,
    UNBILLED_FILE,
    VERDICTS_FILE,
    WARM_UP_FILE,
    StoredRun,
    read_run,
)

_MADE_FROM_REPLIES = (SCORE_FILE, REPORT_FILE, PREDICTIONS_FILE, *CHART_FILES, SHRINK_FILE, *SHRINK_PICTURES)


class _Unbilled(BaseModel):
    """What calls under a cap may have cost whose bill is in no other file, as after a kill or a timeout."""

    dollars: float = Field(ge=0, allow_inf_nan=False)


@dataclass(frozen=True)
class RunFolder:
    path: Path
    found: StoredRun | None
    """What it held when it was opened."""
    responses: Journal
    verdicts: Journal
    warm_up: Journal

    def begin(self, settings: RunSettings, cases: Sequence[Case]) -> None:
        """Record what is about to be asked. An earlier score no longer describes the folder."""
        self._forget_unpaid()
        self.save_settings(settings)
        write_cases(self.path / CASES_FILE, cases, canary=CANARY)
        record_images(self.path, cases)
        for name in _MADE_FROM_REPLIES:
            (self.path / name).unlink(missing_ok=True)

    def _forget_unpaid(self) -> None:
        """Where the model never replied, the settings may have changed, so drop the gate's own answers."""
        if self.found and not self.found.model_replied:
            for journal in (self.verdicts, self.responses):
                if any(not line.failed for line in self.found.responses.values()):
                    journal.path.unlink(missing_ok=True)
                journal.latest.clear()

    def save_unbilled(self, dollars: float) -> None:
        if dollars := round(dollars, 9):
            write_json(self.path / UNBILLED_FILE, _Unbilled(dollars=dollars).model_dump())
        else:
            (self.path / UNBILLED_FILE).unlink(missing_ok=True)

    def batch_file(self, batch: Batch) -> Path:
        return self.path / BATCH_FOLDER / f"{batch.token}.json"

    def save_batch(self, batch: Batch) -> None:
        write_json(self.batch_file(batch), batch.model_dump(), durable=True)

    def save_settings(self, settings: RunSettings) -> None:
        write_json(self.path / SETTINGS_FILE, {"format": settings.format} | settings.model_dump())


@contextmanager
def open_folder(path: Path) -> Iterator[RunFolder]:
    """Hold the folder, so that no other run can write to it."""
    _refuse_foreign_files(path)
    with locked_folder(path, "run"), ExitStack() as stack:
        found = earlier_run(path)

        def journal(name: str, latest: Mapping[Key, Response] | None = None) -> Journal:
            return stack.enter_context(closing(Journal(path / name, latest)))

        yield RunFolder(
            path,
            found,
            journal(RESPONSES_FILE, found.responses if found else None),
            journal(VERDICTS_FILE, found.verdicts if found else None),
            journal(WARM_UP_FILE),
        )


def read_unbilled(path: Path) -> float:
    file = path / UNBILLED_FILE
    return validate(_Unbilled, read_json(file), str(file)).dollars if file.exists() else 0.0


def earlier_run(path: Path) -> StoredRun | None:
    _refuse_foreign_files(path)
    return read_run(path) if (path / RESPONSES_FILE).exists() or (path / CASES_FILE).exists() else None


def _refuse_foreign_files(path: Path) -> None:
    if (path / SETTINGS_FILE).exists():
        return
    for name in (CASES_FILE, RESPONSES_FILE, VERDICTS_FILE, *_MADE_FROM_REPLIES):
        if (path / name).exists():
            raise InputError(
                f"{path} holds a {name} but no {SETTINGS_FILE}, so it is not a run. Choose another --out."
            )
