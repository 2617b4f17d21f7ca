"""Runs as tidy CSV tables, for pandas and for spreadsheets. An empty cell is unknown, and never means 0."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from spot_diff_bench.core.files import to_json, write_whole
from spot_diff_bench.scoring.model import rounded
from spot_diff_bench.scoring.scorer import ScoredRun
from spot_diff_bench.scoring.spending import spent_by_case
from spot_diff_bench.stored.records import Key, total_usage
from spot_diff_bench.tracks import OWN

LONGEST_CELL = 30_000
"""Excel spills a cell of over 32,767 characters into new rows. The end, with the answer, is kept."""
_RUN = "run model"
_COLUMNS = {
    "cases": f"{_RUN} track case_id image_name group repeat level status score cost seconds "
    "input_tokens output_tokens truth answer reply error",
    "tracks": f"{_RUN} track n score low high floor partial answered unparsed truncated errors "
    "cost_per_case seconds_per_case signature",
    "limits": f"{_RUN} track series crossing value bound low high unit n text "
    "crossing_90 value_90 bound_90 low_90 high_90 doubtful cause",
}
# An apostrophe gets one too, so that removing the first always gives the text back.
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|['\t\r]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_Row: TypeAlias = tuple[Any, ...]


def write_tables(folder: Path, runs: Iterable[tuple[str, ScoredRun]]) -> list[Path]:
    texts = {name: io.StringIO() for name in _COLUMNS}
    # Quoted, a text stays whole in a spreadsheet that splits at semicolons.
    writers = {name: csv.writer(text, quoting=csv.QUOTE_NONNUMERIC) for name, text in texts.items()}
    for table, columns in _COLUMNS.items():
        writers[table].writerow(columns.split())
    for name, run in runs:
        for table, rows in (("cases", _cases(run)), ("tracks", _tracks(run)), ("limits", _limits(run))):
            writers[table].writerows(map(_cell, (name, run.score.model, *row)) for row in rows)
    paths = [folder / f"{table}.csv" for table in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        # Without a byte order mark, Excel reads the file in a local code page.
        write_whole(path, text.getvalue().encode("utf-8-sig"))
    return paths


def _cases(run: ScoredRun) -> Iterator[_Row]:
    """Under --circular the answer and the reply are those of the worst rotation, which sets the score."""
    spent, responses = spent_by_case(run.stored), run.stored.responses
    for track, results in run.cases.items():
        for result in results:
            case = result.case
            from_sheet = case.attributes if track in OWN else {}
            for repeat, attempt in enumerate(result.attempts):
                worst = min(attempt.results, key=lambda each: each.grade.score if each.grade else -1)
                keys = (Key(case.id, repeat, each.rotation) for each in attempt.results)
                usage = total_usage(responses[key].usage for key in keys if key in responses)
                cost, seconds = spent.get((case.id, repeat), (None, None))
                yield (
                    *(track, case.id, from_sheet.get("file"), from_sheet.get("group")),
                    *(repeat, case.level, attempt.status),
                    rounded(float(worst.grade.score)) if worst.grade else None,
                    *(rounded(cost, 9), rounded(seconds, 3), usage.input_tokens, usage.output_tokens),
                    *(case.truth, worst.answer, worst.reply, worst.error),
                )


def _tracks(run: ScoredRun) -> Iterator[_Row]:
    spent = spent_by_case(run.stored)
    for name, track in run.score.tracks.items():
        ids = {result.case.id for result in run.cases[name]}
        own = [each for (case_id, _), each in spent.items() if case_id in ids]
        yield (
            *(name, track.n, track.score, *(track.ci95 or (None, None)), track.floor, track.partial),
            *(track.status[status] for status in ("answered", "unparsed", "truncated", "error")),
            rounded(_mean([each.cost for each in own]), 9),
            rounded(_mean([each.seconds for each in own]), 3),
            run.score.signature,
        )


def _limits(run: ScoredRun) -> Iterator[_Row]:
    for name, track in run.score.tracks.items():
        for limit in track.threshold or ():
            at = limit.reliable
            yield (
                *(name, limit.series, limit.crossing, limit.value, limit.bound),
                *(*(limit.ci95 or (None, None)), limit.unit, limit.n, limit.text),
                *((at.crossing, at.value, at.bound) if at else (None, None, None)),
                *((at and at.ci95) or (None, None)),
                *(limit.doubtful, limit.cause),
            )


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known and len(known) == len(values) else None


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else to_json(value)
    text = _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
    # Excel counts in UTF-16 units.
    if len(units := text.encode("utf-16-le")) > 2 * LONGEST_CELL:
        text = "[cut] " + units[-2 * LONGEST_CELL :].decode("utf-16-le", "ignore")
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
