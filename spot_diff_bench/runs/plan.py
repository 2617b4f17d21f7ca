"""What a run is about to do, worked out before anything is spent or written."""

import logging
import math
import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.config import SETTINGS, AskingSettings, ModelSettings, RunConfig, checked_config
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.models.hosted.endpoint import without_secrets
from spot_diff_bench.models.money.billing import USUAL_LIMIT
from spot_diff_bench.models.registry import HUMAN, ModelSpec, choose_model
from spot_diff_bench.review.judge import read_prompt_file
from spot_diff_bench.runs.chart_plan import form_of, wanted_limits
from spot_diff_bench.runs.jobs import Job, all_jobs, untried_first
from spot_diff_bench.runs.resuming import extended_cases, extended_chart, extended_images, resumed_settings
from spot_diff_bench.runs.steering import METHOD
from spot_diff_bench.stored.records import (
    Batch,
    EyeChart,
    JudgeRecord,
    Key,
    Limit,
    ModelRecord,
    OwnImages,
    Response,
    RunSettings,
    text_sha256,
)
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import Grade, Outcome, Track, track_of
from spot_diff_bench.tracks.probes.series import PACK_PREFIX, is_private
from spot_diff_bench.tracks.probes.survey import SetImage, Survey, survey

JUDGE_KEY_VARIABLE = "JUDGE_API_KEY"
_SEED_BITS = 48
"""Few enough for any program to read the seed from JSON without rounding it."""
_log = logging.getLogger(__name__)


@dataclass
class Plan:
    """`plan_run` and `plan_chart` check the config. `in_folder` then adds what the folder already holds."""

    config: RunConfig
    model: ModelSpec
    judge: ModelSpec | None
    judge_template: str | None
    settings: RunSettings
    """What run.json will record."""
    chosen: Sequence[Case] = ()
    """The fixed cases that this command asks about."""
    new_limits: Sequence[tuple[Limit, ...]] = ()
    """What this command adds to an eye chart. Each is a limit's forms, in the order to try them."""
    image_sets: Mapping[str, Survey] = field(default_factory=dict)
    """The real images that this command names, by series."""
    found: StoredRun | None = None
    cases: list[Case] = field(default_factory=list)
    """All that the folder holds or will hold."""
    jobs: list[Job] = field(default_factory=list)
    """Each question on the chosen cases."""

    @property
    def earlier(self) -> StoredRun | None:
        """The run that is resumed. One whose model never replied is begun anew, so a typo can be mended."""
        return self.found if self.found and self.found.model_replied else None

    @property
    def responses(self) -> Mapping[Key, Response]:
        return self.earlier.responses if self.earlier else {}

    @property
    def open_batches(self) -> list[Batch]:
        return self.earlier.batches if self.earlier else []

    def to_ask(self) -> list[Job]:
        """The jobs that need a reply, and wait in no batch."""
        responses, limit = self.responses, self.settings.max_tokens
        queued = {key for batch in self.open_batches for key in batch.questions}
        jobs = [job for job in self.jobs if job.needs_reply(responses.get(job.key), limit)]
        return untried_first(
            [job for job in jobs if job.key not in queued], self.found.responses if self.found else {}
        )

    def to_judge(self) -> list[Job]:
        """The jobs whose stored reply needs a verdict."""
        responses, verdicts = self.responses, self.earlier.verdicts if self.earlier else {}
        jobs = [job for job in self.jobs if job.needs_verdict(responses.get(job.key), verdicts.get(job.key))]
        return untried_first(jobs, verdicts)

    def images_for(self, limit: Limit) -> list[SetImage]:
        """The real images that a limit's probes go on, in turn."""
        if not limit.probes:
            return []
        return (self.image_sets.get(limit.series) or survey(PACK_PREFIX + limit.series)).fit_for(limit.track)

    def files_for(self, limit: Limit) -> tuple[Path, ...]:
        return tuple(image.path for image in self.images_for(limit))

    def word_jobs(self) -> None:
        self.jobs = list(all_jobs(self.chosen, self.settings.variant, self.settings.repeats))


def plan_run(model: ModelSpec, cases: Sequence[Case]) -> Plan:
    plan, config = _blank_plan(model), model.config
    kept = _answerable(model, map(track_of, cases))
    plan.chosen = [case for case in cases if track_of(case) in kept]
    _check_scorable(plan.chosen)
    if config.tools and not any(len(case.images) == 2 for case in plan.chosen):
        raise InputError("--tools diff compares two images, and none of these cases has two. Leave it out.")
    return plan


def plan_chart(model: ModelSpec, frozen_seeds: Sequence[int]) -> Plan:
    plan, config = _blank_plan(model), model.config
    if config.seed in frozen_seeds:
        raise InputError(
            f"Seed {config.seed} makes the published test cases. Give another, or none for a random one."
        )
    plan.image_sets = {found.series: found for found in map(survey, config.images)}
    wanted = wanted_limits(model, list(plan.image_sets.values()))
    kept = _answerable(model, (form_of(forms[0]) for forms in wanted))
    plan.new_limits = [forms for forms in wanted if form_of(forms[0]) in kept]
    plan.settings.eyechart = EyeChart(
        seed=random_seed() if config.seed is None else config.seed,
        method=METHOD,
        limits=[],
        success=config.success or 0.5,
        own_images=[
            OwnImages(series=series, label=found.label, checksums=[image.checksum for image in found.images])
            for series, found in plan.image_sets.items()
            if is_private(series)
        ],
    )
    return plan


def random_seed() -> int:
    return secrets.randbits(_SEED_BITS)


def in_folder(blank: Plan, found: StoredRun | None) -> Plan:
    plan = replace(
        blank, settings=blank.settings.model_copy(deep=True), found=found, cases=list(blank.chosen)
    )
    if found:
        _keep_unstated_settings(plan, found)
    if plan.settings.max_cost == math.inf:
        plan.settings.max_cost = None
    if earlier := plan.earlier:
        plan.settings = resumed_settings(earlier, plan.settings)
        plan.cases = extended_cases(earlier, plan.chosen)
        if earlier.settings.eyechart:
            assert blank.settings.eyechart is not None
            chart, plan.new_limits = extended_chart(earlier, plan.config, plan.new_limits)
            chart.own_images = extended_images(earlier, blank.settings.eyechart.own_images, plan.image_sets)
            plan.settings.eyechart = chart
    plan.word_jobs()
    if plan.judge and earlier is None and not any(job.wording.judged for job in plan.jobs):
        raise InputError(
            "None of these tracks has an open protocol. Leave out --protocol open, or add one that has."
        )
    return plan


def _blank_plan(model: ModelSpec) -> Plan:
    config = model.config
    if config.batch and not model.has_batches:
        raise InputError(f"The adapter {model.name} has no batch API. Leave out --batch.")
    judge = choose_judge(model)
    template = _read_prompt(config.judge_prompt_file)
    prompt_hash = template and text_sha256(template)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    settings = RunSettings(
        **_recorded(model),
        **config.model_dump(include=set(AskingSettings.model_fields)),
        prompt=_read_prompt(config.prompt_file),
        judge=JudgeRecord(**_recorded(judge), prompt_sha256=prompt_hash) if judge else None,
        started=now,
        updated=now,
        package_version=version("spot-diff-bench"),
        warmed_up=[],
    )
    return Plan(config, model, judge, template, settings)


def choose_judge(model: ModelSpec) -> ModelSpec | None:
    """The judge shares the model's endpoint and key only when it was given no endpoint of its own."""
    config = model.config
    if config.judge_model is None:
        return None
    shared = ["concurrency", "timeout", "retries"]
    if config.judge_base_url is None and model.api == "openai":
        shared += ["base_url", "api_key_env", "headers"]
    settings = {"adapter": "openai"} | {name: getattr(config, name) for name in shared}
    for name in config.changed():
        if name.startswith("judge_") and name != "judge_prompt_file":
            settings[name.removeprefix("judge_")] = getattr(config, name)
    # The judge's key is not for a host that only the model's --base-url names.
    if config.judge_base_url or (os.environ.get(JUDGE_KEY_VARIABLE) and not settings.get("base_url")):
        settings["api_key_env"] = JUDGE_KEY_VARIABLE
    judge = choose_model(checked_config("open_model", settings, "The judge's settings"))
    return replace(judge, flag_prefix="judge_")


def _recorded(spec: ModelSpec) -> dict[str, Any]:
    record = spec.config.model_dump(include=set(ModelSettings.model_fields))
    record |= {name: without_secrets(value) for name, value in record.items() if SETTINGS[name].secret}
    return record | {"adapter": spec.name, "model": spec.model, "endpoint": spec.origin}


def _read_prompt(path: Path | None) -> str | None:
    return None if path is None else read_prompt_file(path)


def _keep_unstated_settings(plan: Plan, found: StoredRun) -> None:
    """The cap and prices hold until others are given, so that forgetting a flag lifts no cap."""
    settings, old = plan.settings, found.settings

    def priced(spec: ModelSpec, now: ModelRecord, then: ModelRecord | None) -> ModelSpec:
        if now.price is None and then and (then.model, then.endpoint) == (now.model, now.endpoint):
            now.price = then.price
        return replace(spec, config=spec.config.replaced(price=now.price, max_tokens=now.max_tokens))

    if settings.max_cost is None:
        settings.max_cost = old.max_cost
    if plan.earlier:
        for name in AskingSettings.model_fields:
            if SETTINGS[name].auto and plan.config.is_auto(name):
                setattr(settings, name, getattr(old, name))
        # Earlier releases recorded the limit that Anthropic's API needs, though the user had not given it.
        if plan.model.needs_limit and old.warmed_up is None and old.max_tokens == USUAL_LIMIT:
            settings.max_tokens = settings.max_tokens or old.max_tokens
    plan.model = priced(plan.model, settings, old)
    if plan.judge and settings.judge:
        plan.judge = priced(plan.judge, settings.judge, old.judge)


def _answerable(model: ModelSpec, tracks: Iterable[Track]) -> list[Track]:
    """The adapter `human` cannot draw a box, so it loses the tracks that need one. Others keep all."""
    every = list(dict.fromkeys(tracks))
    boxed = [track for track in every if model.name == HUMAN and track.kind in ("boxes", "ui_change")]
    if boxed:
        names = " and ".join(track.name for track in boxed)
        said = f"the adapter {HUMAN} cannot give the boxes that {names} would need"
        if boxed == every:
            raise InputError(f"Nothing is left to ask: {said}. Choose other tracks.")
        _log.warning(f"Note: {said}, so those cases are left out.")
    return [track for track in every if track not in boxed]


def _check_scorable(cases: Sequence[Case]) -> None:
    """Try the scorer before a reply is paid for, since a user's own attributes can hold anything."""
    for case in cases:
        track, outcome = track_of(case), Outcome(case, None, Grade(0.0))
        try:
            track.metrics([outcome])
            track.why_no_threshold([case])
            fits = all(isinstance(trial.series, str) for trial in track.trials(outcome))
        except (KeyError, TypeError, ValueError, IndexError, AttributeError):
            fits = False
        if not fits:
            raise InputError(
                f"The case '{case.id}' cannot be scored: its attributes have the wrong shape for "
                f"{track.name}. Write them as `spot_diff_bench generate` does, or leave them out."
            )
