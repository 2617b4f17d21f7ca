"""What a run is about to do, worked out before anything is spent or written."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.base import Answerer
from spot_diff_bench.models.conventions import convention_warning
from spot_diff_bench.models.hosted.endpoint import without_secrets
from spot_diff_bench.models.registry import THINKING, Choice, choose_adapter
from spot_diff_bench.runs.planning.jobs import Job, all_jobs, longest_waiting_first, unanswered, unjudged
from spot_diff_bench.runs.planning.options import JUDGE_KEY_VARIABLE, RunOptions
from spot_diff_bench.runs.planning.resuming import extended_cases, resumed_settings
from spot_diff_bench.runs.planning.scorable import check_scorable
from spot_diff_bench.stored.records import (
    GENERATION_SETTINGS,
    Batch,
    JudgeRecord,
    ModelRecord,
    RunSettings,
    text_sha256,
)
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks.grading import asks_for_boxes


@dataclass(frozen=True)
class Plan:
    """`new_plan` checks the options. `with_cases` then adds the cases, and what the folder already holds."""

    options: RunOptions
    model: Choice
    judge: Choice | None
    judge_template: str | None
    settings: RunSettings
    """What run.json will record."""
    earlier: StoredRun | None = None
    """The run that is resumed."""
    replaced: StoredRun | None = None
    """A run that got no reply from its model. Its settings may all change, so a typo can be mended."""
    cases: list[Case] = field(default_factory=list)
    """All that the folder will hold."""
    jobs: list[Job] = field(default_factory=list)
    """Each question on the cases chosen this time."""
    to_ask: list[Job] = field(default_factory=list)
    to_judge: list[Job] = field(default_factory=list)
    """At most: a reply that fails or holds no description is not judged."""

    @property
    def left_out(self) -> int:
        """The folder's questions that have no reply and are not on the cases chosen this time."""
        if self.earlier is None:
            return 0
        chosen = {job.case.id for job in self.jobs}
        others = [case for case in self.cases if case.id not in chosen]
        jobs = all_jobs(others, self.settings.variant, self.settings.repeats)
        return sum((line := self.earlier.responses.get(job.key)) is None or line.failed for job in jobs)

    @property
    def open_batches(self) -> list[Batch]:
        return self.earlier.batches if self.earlier else []

    @property
    def unsent(self) -> list[Job]:
        """Those of `to_ask` that wait in no batch."""
        queued = {key for batch in self.open_batches for key in batch.questions}
        return [job for job in self.to_ask if job.key not in queued]

    @property
    def wants_probe(self) -> bool:
        """Whether the two-image probe must go before any pair that is asked."""
        probe = self.settings.probe
        wanted = self.options.probe and self.model.serves_a_model
        return wanted and (probe is None or probe.error is not None)

    @property
    def needs_probe(self) -> bool:
        return self.wants_probe and any(len(job.case.images) > 1 for job in self.unsent)


def new_plan(options: RunOptions, function: str | Answerer | None = None) -> Plan:
    """`function` takes the place of `options.adapter`, if it is a user's own."""
    adapter = function if callable(function) else options.adapter
    if adapter is None:
        raise InputError("A run needs an adapter. Give --adapter: openai, for example, or pixel_oracle.")
    model = choose_adapter(adapter, options.of_model())
    if options.batch and model.api is None:
        raise InputError(f"The adapter {model.name} has no batch API. Leave out --batch.")
    judge = judge_record = None
    template = _read_prompt(options.judge_prompt_file)
    if options.judge_model is not None:
        judge = choose_adapter("openai", options.of_judge(own_key=bool(os.environ.get(JUDGE_KEY_VARIABLE))))
        judge_record = JudgeRecord(**_recorded(judge), prompt_sha256=template and text_sha256(template))
    now = datetime.now(UTC).isoformat(timespec="seconds")
    settings = RunSettings(
        **_recorded(model),
        tools=sorted(set(options.tools)),
        repeats=options.repeats,
        coords=options.coords,
        circular=options.circular,
        protocol=options.protocol,
        side_by_side=options.side_by_side,
        prompt=_read_prompt(options.prompt_file),
        judge=judge_record,
        max_cost=options.max_cost,
        started=now,
        updated=now,
        package_version=version("spot-diff-bench"),
    )
    return Plan(options, model, judge, template, settings)


def with_cases(plan: Plan, chosen: Sequence[Case], found: StoredRun | None) -> Plan:
    earlier, replaced = (found, None) if found and found.model_replied else (None, found)
    plan = _with_kept_settings(plan, found)
    settings = plan.settings
    samples = {case.track: case for case in chosen}.values()
    boxed = any(asks_for_boxes(case, settings.variant) for case in samples)
    if boxed and (warning := convention_warning(settings.model, settings.coords)):
        settings = settings.model_copy(update={"warnings": [*settings.warnings, warning]})
    check_scorable(chosen)
    cases = list(chosen)
    if earlier is not None:
        settings = resumed_settings(earlier, settings)
        cases = extended_cases(earlier, chosen)
    jobs = list(all_jobs(chosen, settings.variant, settings.repeats))
    if plan.judge and earlier is None and not any(job.wording.judged for job in jobs):
        raise InputError(
            "None of these tracks has an open protocol. Leave out --protocol open, or add one that has."
        )
    to_ask = unanswered(jobs, earlier, settings.max_tokens) if earlier else jobs
    to_ask = longest_waiting_first(to_ask, found.responses if found else ())
    to_judge = [job for job in to_ask if job.wording.judged] + (unjudged(jobs, earlier) if earlier else [])
    return replace(
        plan,
        settings=settings,
        earlier=earlier,
        replaced=replaced,
        cases=cases,
        jobs=jobs,
        to_ask=to_ask,
        to_judge=to_judge,
    )


def _with_kept_settings(plan: Plan, found: StoredRun | None) -> Plan:
    """The cap and prices hold until others are given, so that forgetting a flag on resuming lifts no cap."""
    settings, old = plan.settings.model_copy(deep=True), found.settings if found else None

    def priced(choice: Choice, now: ModelRecord, then: ModelRecord | None) -> Choice:
        if now.price is None and then and (then.model, then.endpoint) == (now.model, now.endpoint):
            now.price = then.price
        return replace(choice, options=choice.options.model_copy(update={"price": now.price}))

    if settings.max_cost is None and old:
        settings.max_cost = old.max_cost
    if settings.max_cost == math.inf:
        settings.max_cost = None
    judge = None
    if plan.judge and settings.judge:
        judge = priced(plan.judge, settings.judge, old.judge if old else None)
    model = priced(plan.model, settings, old)
    if model.added_thinking and found and found.model_replied and "thinking" not in found.settings.extra_body:
        # Release 0.1.0 sent the effort alone, and one score must not mix both ways.
        body = {name: value for name, value in model.options.extra_body.items() if name not in THINKING}
        model = replace(model, options=model.options.model_copy(update={"extra_body": body}))
        settings.extra_body = without_secrets(body)
        settings.warnings.append(
            "This run was begun with thinking off, and goes on so. A new --out turns it on."
        )
    return replace(plan, model=model, judge=judge, settings=settings)


def _recorded(choice: Choice) -> dict[str, Any]:
    options = choice.options
    return {
        **options.model_dump(include={*GENERATION_SETTINGS, "max_tokens", "price"}),
        "adapter": choice.name,
        "model": choice.model,
        "endpoint": choice.origin,
        "extra_body": without_secrets(options.extra_body),
    }


def _read_prompt(path: Path | None) -> str | None:
    if path is None:
        return None
    from spot_diff_bench.review.judge import read_prompt_file

    return read_prompt_file(path)
