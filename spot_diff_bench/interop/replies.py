"""Replies to exported questions: read from a file that another tool wrote, and stored as a run."""

import logging
import math
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import BaseModel, JsonValue, StringConstraints

from spot_diff_bench.core.case import COORDS, Case
from spot_diff_bench.core.config import choices_of
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.files import fold_keys, read_jsonl, validate, write_whole
from spot_diff_bench.core.messages import listing, one_line
from spot_diff_bench.interop.questions import by_opaque_id
from spot_diff_bench.models.content import ENDINGS, ending_of
from spot_diff_bench.runs.jobs import Job, all_jobs
from spot_diff_bench.runs.plan import Plan
from spot_diff_bench.stored.folder import RunFolder
from spot_diff_bench.stored.records import Key, Response
from spot_diff_bench.tracks import Variant
from spot_diff_bench.tracks.grading import grade_reply

_FORM = 'Write each reply on a line of its own, as {"id": "...", "reply": "..."}.'

log = logging.getLogger(__name__)

MISSING_FILE = "missing_ids.txt"


class ReplyLine(BaseModel):
    number: int
    id: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
    reply: str | None
    finish_reason: str | None = None
    error: JsonValue = None

    @property
    def ending(self) -> str:
        return ending_of(self.finish_reason)

    @property
    def failed(self) -> bool:
        """No text is an empty reply only where the model used up its tokens or declined."""
        silent = self.reply is None and self.ending == "stop"
        return silent or bool(self.error) or self.ending == "error"

    def response(self, key: Key, max_tokens: int | None) -> Response:
        if self.failed:
            return Response(**key._asdict(), error="The imported file holds no reply to this question.")
        return Response(
            **key._asdict(), reply=self.reply or "", finish_reason=self.ending, max_tokens=max_tokens
        )


def read_reply_file(path: Path) -> list[ReplyLine]:
    try:
        records = list(read_jsonl(path))
    except InputError as error:
        raise InputError(f"{error} {_FORM}" if path.is_file() else str(error)) from error
    if not records:
        raise InputError(f"{path} holds no replies.")
    lines = [_reply_line(record, number, f"{path}, line {number}") for number, record in records]
    if strange := {line.ending for line in lines if not line.error} - ENDINGS:
        raise InputError(
            f"{path} has a finish_reason that is not known: {one_line(', '.join(sorted(strange)), 200)}. "
            'Write "stop" for a finished reply, "length" for one that was cut off, or "error" for a failure.'
        )
    return lines


def _reply_line(record: dict[str, Any], number: int, where: str) -> ReplyLine:
    # pandas writes NaN for each empty cell.
    fields = {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in fold_keys(record, where).items()
    }
    if fields.get("error"):
        fields.setdefault("reply", None)
    if lacking := [name for name in ("id", "reply") if name not in fields]:
        raise InputError(
            f"{where} has no '{lacking[0]}'; its fields are: {one_line(', '.join(fields), 200)}. {_FORM}"
        )
    fields.setdefault("finish_reason", fields.get("finishreason") or fields.get("stop_reason"))
    # A table that passed through a spreadsheet or pandas turns the reply "7" into a number.
    numbers = {
        name: str(value).removesuffix(".0")
        for name, value in fields.items()
        if type(value) in (int, float) and name != "error"
    }
    return validate(ReplyLine, fields | numbers | {"number": number}, where)


def new_responses(plan: Plan, lines: Sequence[ReplyLine], file: Path) -> list[Response]:
    """What the file adds to the run. It is refused whole if an id is unknown or answered twice."""
    settings = plan.settings
    jobs = by_opaque_id(all_jobs(plan.cases, settings.variant, settings.repeats), settings.variant)
    faults = []
    if unknown := [line for line in lines if line.id not in jobs]:
        named = listing([f"{one_line(line.id, 80)} (line {line.number})" for line in unknown])
        remedy = _remedy({line.id for line in unknown}, plan.cases, settings.variant)
        faults.append(f"Unknown ids ({len(unknown):,}):\n{named}\n{remedy}")

    replies: dict[str, list[ReplyLine]] = {}
    for line in lines:
        if line.id in jobs and not line.failed:
            replies.setdefault(line.id, []).append(line)
    if repeated := {name: found for name, found in replies.items() if len(found) > 1}:
        named = listing(
            [
                f"{name} (lines {', '.join(str(line.number) for line in found[:10])})"
                for name, found in repeated.items()
            ]
        )
        faults.append(f"Repeated ids ({len(repeated):,}):\n{named}\nKeep one reply to each.")

    responses, changed = [], []
    for name, (line, *_) in replies.items():
        response = line.response(jobs[name].key, settings.max_tokens)
        stored = plan.earlier.responses.get(response.key) if plan.earlier else None
        if stored and (stored.reply, stored.finish_reason) == (response.reply, response.finish_reason):
            continue
        job = jobs[name]
        if (
            not stored
            or stored.failed
            or grade_reply(job.case, job.wording, stored.to_reply()).status == "truncated"
        ):
            responses.append(response)
        else:
            changed.append(f"{name} (line {line.number})")
    if changed:
        faults.append(
            f"Ids that the run already holds another reply to ({len(changed):,}):\n{listing(changed)}\n"
            "A later file may only fill gaps and replace truncated replies. Or choose another --out."
        )
    if faults:
        raise InputError("\n".join([f"Nothing was imported from {file}.", *faults]))
    return responses


def store_responses(plan: Plan, responses: Sequence[Response], folder: RunFolder) -> None:
    """Store them, and name the questions that still have no reply."""
    folder.begin(plan.settings, plan.cases)
    folder.responses.extend(responses)
    stored, settings = folder.responses.latest, plan.settings
    jobs = by_opaque_id(all_jobs(plan.cases, settings.variant, settings.repeats), settings.variant)
    _name_missing({name: job for name, job in jobs.items() if job.key not in stored}, folder.path)


def _name_missing(missing: Mapping[str, Job], folder: Path) -> None:
    file = folder / MISSING_FILE
    if not missing:
        file.unlink(missing_ok=True)
        return
    write_whole(file, "".join(f"{name}\n" for name in missing))
    log.warning(
        f"Missing ids ({len(missing):,}; all are in {file}):\n{listing(list(missing))}\n"
        "If they were never exported, give `score` the export's --track and --limit."
    )


def _remedy(unknown: set[str], cases: Sequence[Case], declared: Variant) -> str:
    """The wording that the ids were exported under, if it is one that flags can name."""
    for choices in product(COORDS, (False, True), choices_of("protocol"), [None], choices_of("wording")):
        variant = Variant(*cast(Any, choices))
        if variant != declared and unknown & by_opaque_id(all_jobs(cases, variant, 1), variant).keys():
            return (
                f"They were exported with {_flags(variant)}, and this import has {_flags(declared)}. "
                "Import them with the export's options."
            )
    return (
        "They are mistyped, or belong to other cases or prompts. Give the export's --dataset, --split, "
        "--track, --limit, --repeats and --prompt-file, with the release that exported them."
    )


def _flags(variant: Variant) -> str:
    circular = " --circular" if variant.circular else ""
    protocol = " --protocol open" if variant.protocol == "open" else ""
    wording = " --wording plain" if variant.wording == "plain" else ""
    return f"--coords {variant.coords}{circular}{protocol}{wording}"
