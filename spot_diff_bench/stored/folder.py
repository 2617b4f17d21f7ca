"""A run folder, open for writing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import write_json
from spot_diff_bench.datasets.records import CANARY, CASES_FILE, write_cases
from spot_diff_bench.stored.images import record_images
from spot_diff_bench.stored.journal import Journal
from spot_diff_bench.stored.records import Batch, RunSettings
from spot_diff_bench.stored.run import (
    BATCH_FOLDER,
    CHART_FILES,
    PREDICTIONS_FILE,
    REPORT_FILE,
    RESPONSES_FILE,
    SCORE_FILE,
    SETTINGS_FILE,
    VERDICTS_FILE,
    StoredRun,
    read_run,
)

LOCK_FILE = ".lock"
_MADE_FROM_REPLIES = (SCORE_FILE, REPORT_FILE, PREDICTIONS_FILE, *CHART_FILES)


@dataclass(frozen=True)
class RunFolder:
    path: Path
    responses: Journal
    verdicts: Journal

    def begin(self, settings: RunSettings, cases: Sequence[Case]) -> None:
        """Record what is about to be asked. An earlier score no longer describes the folder."""
        self.save_settings(settings)
        self.save_cases(cases)
        record_images(self.path, cases)
        for name in _MADE_FROM_REPLIES:
            (self.path / name).unlink(missing_ok=True)

    def forget(self, unpaid: StoredRun) -> None:
        """Drop what the diff gate answered alone, in a run that got no reply from its model."""
        if any(not line.failed for line in unpaid.responses.values()):
            for name in (VERDICTS_FILE, RESPONSES_FILE):
                (self.path / name).unlink(missing_ok=True)

    def save_cases(self, cases: Iterable[Case]) -> None:
        write_cases(self.path / CASES_FILE, cases, canary=CANARY)

    def batch_file(self, batch: Batch) -> Path:
        return self.path / BATCH_FOLDER / f"{batch.token}.json"

    def save_batch(self, batch: Batch) -> None:
        write_json(self.batch_file(batch), batch.model_dump(), durable=True)

    def save_settings(self, settings: RunSettings) -> None:
        write_json(self.path / SETTINGS_FILE, {"format": settings.format} | settings.model_dump())


@contextmanager
def open_folder(path: Path) -> Iterator[RunFolder]:
    """Hold the folder, so that no other run can write to it. The system frees the lock if we are killed."""
    _refuse_foreign_files(path)
    with ExitStack() as stack:
        try:
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / LOCK_FILE, timeout=0))
        except Timeout:
            raise InputError(f"Another run is using {path}. Wait for it, or choose another --out.") from None
        except OSError as error:
            raise InputError(
                f"Cannot use {path} as a run folder: {error.strerror}. Choose another --out."
            ) from error
        responses, verdicts = (
            stack.enter_context(closing(Journal(path / name))) for name in (RESPONSES_FILE, VERDICTS_FILE)
        )
        yield RunFolder(path, responses, verdicts)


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
