"""Score each entry again from its replies and the frozen truth, and name whatever differs."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, is_dataclass
from datetime import datetime
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import read_json, read_jsonl, validate, write_json
from spot_diff_bench.core.messages import counted, one_line
from spot_diff_bench.core.parallel import Pool
from spot_diff_bench.datasets.freeze import Freeze
from spot_diff_bench.datasets.load import load_split
from spot_diff_bench.leaderboard.entries import (
    CHART_ENTRY_FILES,
    ENTRY_FILES,
    SLUG,
    SLUG_RULE,
    Listing,
    why_not_ranked,
)
from spot_diff_bench.reports.privacy import holds_key, public_reply, public_settings, public_value
from spot_diff_bench.runs.opening import ENTRY_FILE, RUNS_FOLDER, claimed_split, entry_as_run
from spot_diff_bench.runs.replaying import replay_cases
from spot_diff_bench.runs.staircase import read_steps
from spot_diff_bench.scoring.lineup import BASELINE_ADAPTERS
from spot_diff_bench.scoring.model import Score
from spot_diff_bench.scoring.scorer import ScoredRun, score_run
from spot_diff_bench.stored.records import Key, Response, RunSettings
from spot_diff_bench.stored.run import RESPONSES_FILE, SCORE_FILE, SETTINGS_FILE, TRIALS_FILE
from spot_diff_bench.stored.upgrade import upgrade_score

MOST_FAULTS = 12
_STATED_SETTINGS = ("model", "adapter", "temperature", "tools", "repeats", "coords")
_PRIVATE = "holds a key, a private URL or a local path"
_SENTENCES = ("text", "warnings", "why_null")
"""The fields of a score that put its figures into words, which any release may change."""
# File managers and git leave these behind. Any other hidden file may hold a key.
_HARMLESS = (".DS_Store", ".gitkeep", "Thumbs.db", "desktop.ini")
_FrozenCases = Callable[[str, str], list[Case]]


@dataclass(frozen=True)
class Entry:
    folder: Path
    listing: Listing
    scored: ScoredRun
    """Computed from the replies. Nothing in it comes from the entry's own score.json."""

    @property
    def score(self) -> Score:
        return self.scored.score

    @property
    def warnings(self) -> list[str]:
        """Those that follow from the replies. A sentence in run.json cannot be checked, so it is counted."""
        settings = self.scored.stored.settings
        recorded = [*settings.warnings, *([stop.describe()] if (stop := settings.stopped_at_cap) else [])]
        derived = [warning for warning in self.score.warnings if warning not in recorded]
        if recorded:
            derived.append(f"Its {SETTINGS_FILE} records {counted(len(recorded), 'warning')} from the run.")
        return derived

    @property
    def baseline(self) -> bool:
        return self.listing.baseline or self.score.adapter in BASELINE_ADAPTERS

    @property
    def files(self) -> Sequence[str]:
        return CHART_ENTRY_FILES if self.score.eyechart else ENTRY_FILES

    @property
    def slug(self) -> str:
        return self.folder.name


@dataclass
class Findings:
    entries: list[Entry] = field(default_factory=list)
    """Those that pass."""
    faults: list[str] = field(default_factory=list)
    """Each names the entry, the file and the field."""
    rewritten: list[str] = field(default_factory=list)


class _Faults(Exception):
    pass


def check_entries(root: Path, freeze: Freeze, *, rewrite: bool = False) -> Findings:
    """With `rewrite`, a score.json that differs is replaced instead of reported."""
    if not root.is_dir():
        raise InputError(f"There is no folder {root}. Run this at the top of the repository, or give --root.")
    folders = _files(root / RUNS_FOLDER) if (root / RUNS_FOLDER).is_dir() else []
    frozen_cases = cache(lambda split, track: load_split(freeze.split(split), [track]))
    with Pool() as pool, ThreadPoolExecutor(1) as background:
        check = partial(_check_entry, freeze=freeze, frozen_cases=frozen_cases, pool=pool, rewrite=rewrite)
        # An eye chart mostly waits for the workers that draw its cases, so the others are scored meanwhile.
        charts = {each: background.submit(check, each) for each in folders if (each / TRIALS_FILE).exists()}
        try:
            found = {each: check(each) for each in folders if each not in charts}
            found |= {each: future.result() for each, future in charts.items()}
        finally:
            background.shutdown(cancel_futures=True)
    return Findings(
        entries=[entry for each in folders for entry in found[each].entries],
        faults=[fault for each in folders for fault in found[each].faults],
        rewritten=[slug for each in folders for slug in found[each].rewritten],
    )


def _check_entry(
    folder: Path, freeze: Freeze, frozen_cases: _FrozenCases, pool: Pool, rewrite: bool
) -> Findings:
    try:
        _raise_any(_layout_faults(folder))
        _raise_any(_leaked_keys(folder))
        listing, claimed = _read_listing(folder), read_json(folder / SCORE_FILE)
        entry = Entry(folder, listing, _scored_again(folder, claimed, freeze, frozen_cases, pool))
        differences = _score_differences(claimed, entry.scored)
        if not rewrite:
            _raise_any(f"{SCORE_FILE}: {difference}" for difference in differences)
        elif any(differences) or claimed.get("threshold_method") != entry.score.threshold_method:
            write_json(folder / SCORE_FILE, entry.score.model_dump())
            return Findings(entries=[entry], rewritten=[entry.slug])
    except (_Faults, InputError) as error:
        return Findings(faults=[f"{folder.name}: {fault}" for fault in error.args])
    return Findings(entries=[entry])


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name not in _HARMLESS)


def _raise_any(faults: Iterator[str]) -> None:
    if found := list(islice(faults, MOST_FAULTS + 1)):
        raise _Faults(*found[:MOST_FAULTS], *(["and more"] if len(found) > MOST_FAULTS else []))


def _layout_faults(folder: Path) -> Iterator[str]:
    if not SLUG.fullmatch(folder.name):
        yield f"its name must be {SLUG_RULE}"
    if folder.is_symlink() or not folder.is_dir():
        yield "it is not a plain folder"
        return
    for name in ENTRY_FILES:
        if (folder / name).is_symlink() or not (folder / name).is_file():
            yield f"{name} is missing, or is not a plain file"
    for path in _files(folder):
        if path.name not in CHART_ENTRY_FILES or path.is_symlink():
            yield f"{path.name} does not belong in an entry"


def _leaked_keys(folder: Path) -> Iterator[str]:
    """The site publishes each file whole, so this looks at every field."""
    for path in _files(folder):
        records = read_jsonl(path) if path.suffix == ".jsonl" else [(0, read_json(path))]
        for number, record in records:
            if any(map(holds_key, _texts(record))):
                yield f"{path.name}{f', line {number}' if number else ''}: {_PRIVATE}"


def _texts(record: Any) -> Iterator[str]:
    """Each string in some JSON, the names of fields included."""
    waiting = [record]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            waiting += [*value, *value.values()] if isinstance(value, dict) else value


def _unknown_fields(record: Any, known: Any, where: str = "") -> Iterator[str]:
    """The fields that reading a record passed over. They could hold anything."""
    if isinstance(record, dict) and isinstance(known, dict):
        for name, value in record.items():
            if name in known:
                yield from _unknown_fields(value, known[name], f"{where}{name}.")
            else:
                yield f"{where}{one_line(name, 40)}"
    elif isinstance(record, list) and isinstance(known, list):
        for value, read in zip(record, known, strict=True):
            yield from _unknown_fields(value, read, where)


def _read_responses(folder: Path) -> list[Response]:
    responses = []
    for number, line in read_jsonl(folder / RESPONSES_FILE):
        where = f"{RESPONSES_FILE}, line {number}"
        responses.append(response := validate(Response, line, where))
        strays = _unknown_fields(line, response.model_dump())
        _raise_any(f"{where}: {name}: it is no part of a reply" for name in strays)
        if any(public_reply(text) != text for text in _texts(line)):
            raise _Faults(f"{where}: {_PRIVATE}")
    return responses


def _read_listing(folder: Path) -> Listing:
    listing = validate(Listing, read_json(folder / ENTRY_FILE), ENTRY_FILE)
    if public_value(listing.note) != listing.note:
        raise _Faults(f"{ENTRY_FILE}: note: {_PRIVATE}")
    return listing


def _scored_again(
    folder: Path, claimed: dict[str, Any], freeze: Freeze, frozen_cases: _FrozenCases, pool: Pool
) -> ScoredRun:
    record = read_json(folder / SETTINGS_FILE)
    settings = validate(RunSettings, record, SETTINGS_FILE)
    _raise_any(f"{SETTINGS_FILE}: {fault}" for fault in _settings_faults(record, settings))
    if settings.eyechart:
        cases = replay_cases(settings.eyechart, read_steps(folder), pool)
    elif (folder / TRIALS_FILE).exists():
        raise _Faults(f"{TRIALS_FILE} does not belong in an entry that is no eye chart")
    else:
        split = claimed_split(claimed, freeze, SCORE_FILE)
        cases = [case for track in claimed["tracks"] for case in frozen_cases(split.name, track)]
    responses = _read_responses(folder)
    _raise_any(f"{RESPONSES_FILE}: {fault}" for fault in _response_faults(responses, cases, settings.repeats))
    scored = score_run(entry_as_run(folder, settings, cases, responses), freeze.identify(cases))
    if reason := why_not_ranked(scored.score):
        raise _Faults(reason)
    return scored


def _settings_faults(record: dict[str, Any], settings: RunSettings) -> Iterator[str]:
    for name in _STATED_SETTINGS:
        if name not in record or (isinstance(record[name], str) and not record[name].strip()):
            yield f"{name}: it is missing"
    for name in ("started", "updated"):
        try:
            datetime.fromisoformat(record[name])
        except ValueError:
            yield f"{name}: it is not an ISO 8601 time"
    if settings.sending:
        yield "--max-side or --jpeg-quality: the model saw other pixels, so it is not ranked"
    if settings.circular or settings.protocol != "structured":
        yield f"{'circular' if settings.circular else 'protocol'}: it changes the task, so it is not ranked"
    stated, public = settings.model_dump(), public_settings(settings).model_dump()
    yield from (f"{name}: it is no setting of a run" for name in _unknown_fields(record, stated))
    yield from (f"{name}: {_PRIVATE}" for name in stated if stated[name] != public[name])


def _response_faults(responses: Sequence[Response], cases: Sequence[Case], repeats: int) -> Iterator[str]:
    ids = {case.id for case in cases}
    counts = Counter(response.key for response in responses)
    for key, count in counts.items():
        if key.case_id not in ids or key.repeat >= repeats or key.rotation:
            yield f"{_named(key)} is no question of this entry's tracks and repeats"
        elif count > 1:
            yield f"{_named(key)} is doubled: it has {count} replies"
    for response in responses:
        if response.failed:
            yield f"{_named(response.key)} has an error in place of a reply"
    asked = (Key(case.id, repeat) for repeat in range(repeats) for case in cases)
    yield from (f"{_named(key)} is missing" for key in asked if key not in counts)


def _named(key: Key) -> str:
    return f"{key.case_id}, repeat {key.repeat}" if key.repeat else key.case_id


def _score_differences(claimed: dict[str, Any], run: ScoredRun) -> Iterator[str]:
    """Its thresholds must be those of the method that it names. The board shows today's in any case."""
    actual = run.score_by(1) if claimed.get("threshold_method", 1) == 1 else run.score
    return _differences(upgrade_score(claimed, actual.model_dump(mode="json"), run.stored.cases), actual, "")


def _differences(claimed: Any, actual: Any, where: str) -> Iterator[str]:
    """Each figure of some stored JSON that is not that of `actual`, a part of a score."""
    if isinstance(claimed, dict) and (isinstance(actual, BaseModel | dict) or is_dataclass(actual)):
        yield from _field_differences(claimed, actual, f"{where}." if where else "")
    elif isinstance(claimed, list) and isinstance(actual, list | tuple) and len(claimed) == len(actual):
        for place, item in enumerate(claimed):
            yield from _differences(item, actual[place], f"{where}[{place}]")
    elif claimed != (figure := to_jsonable_python(actual)):
        yield f"{where}: it says {claimed!r:.100}, and the replies and settings give {figure!r:.100}"


def _field_differences(claimed: dict[str, Any], actual: Any, prefix: str) -> Iterator[str]:
    """A field with a default may be absent, since it may be newer than the entry."""
    sentences: Collection[str] = ()
    if isinstance(actual, BaseModel):
        # A model may write a plain value in its own way, such as null for False.
        plain = {name for name, value in actual if isinstance(value, str | int | float | None)}
        values, sentences = dict(actual) | actual.model_dump(include=plain), _SENTENCES
        required = [name for name, info in type(actual).model_fields.items() if info.is_required()]
    elif isinstance(actual, dict):
        values, required = actual, list(actual)
    else:
        values, required = asdict(actual), []
    yield from (f"{prefix}{name}: it is missing" for name in required if name not in claimed)
    for name, value in claimed.items():
        if name not in values:
            yield f"{prefix}{one_line(name, 40)}: it is no part of a score"
        elif name not in sentences:
            yield from _differences(value, values[name], f"{prefix}{name}")
        elif not all(
            isinstance(text, str | None) for text in (value if isinstance(value, list) else [value])
        ):
            yield f"{prefix}{name}: it is not text"
        elif public_value(value) != value:
            yield f"{prefix}{name}: {_PRIVATE}"
