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
from spot_diff_bench.runs.jobs import Job, all_jobs, untried_first
from spot_diff_bench.runs.resuming import extended_cases, extended_chart, resumed_settings
from spot_diff_bench.runs.steering import METHOD
from spot_diff_bench.scoring.thresholds import LEAST_CLUSTERS
from spot_diff_bench.stored.records import (
    Batch,
    EyeChart,
    JudgeRecord,
    Key,
    Limit,
    ModelRecord,
    Response,
    RunSettings,
    text_sha256,
)
from spot_diff_bench.stored.run import StoredRun
from spot_diff_bench.tracks import Grade, Outcome, Track, canonical_name, get_track, track_names, track_of
from spot_diff_bench.tracks.making import check_series

JUDGE_KEY_VARIABLE = "JUDGE_API_KEY"
MOST_CALLS = 2000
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
    if not LEAST_CLUSTERS <= config.calls <= MOST_CALLS:
        raise InputError(f"A limit takes {LEAST_CLUSTERS} to {MOST_CALLS:,} calls, not {config.calls}.")
    if config.seed in frozen_seeds:
        raise InputError(
            f"Seed {config.seed} makes the published test cases. Give another, or none for a random one."
        )
    seed = random_seed() if config.seed is None else config.seed
    plan.settings.eyechart = EyeChart(seed=seed, method=METHOD, limits=[], success=config.success or 0.5)
    plan.new_limits = _limits(model)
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
            plan.settings.eyechart, plan.new_limits = extended_chart(earlier, plan.config, plan.new_limits)
    plan.word_jobs()
    if plan.judge and earlier is None and not any(job.wording.judged for job in plan.jobs):
        raise InputError(
            "None of these tracks has an open protocol. Leave out --protocol open, or add one that has."
        )
    return plan


def _blank_plan(model: ModelSpec) -> Plan:
    config = model.config
    if config.batch and model.api is None:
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


def _limits(model: ModelSpec) -> list[tuple[Limit, ...]]:
    config = model.config
    measurable = [name for name in track_names() if get_track(name).axis]
    wanted: dict[tuple[str, ...], Track] = {}
    for text in config.tracks or measurable:
        name, _, series = text.partition(":")
        track = get_track(canonical_name(name))
        if track.axis is None:
            raise InputError(
                f"{track.name} has no physical axis. An eye chart takes: {', '.join(measurable)}."
            )
        if forms := _forms(track, series.strip(), config):
            wanted[track.name, *forms] = track
        elif config.tracks:
            raise InputError(f"{track.name} has no simple form. Leave out that track, or --form simple.")
    kept = _answerable(model, wanted.values())
    return [
        tuple(Limit(track=name, series=series, calls=config.calls) for series in forms)
        for (name, *forms), track in wanted.items()
        if track in kept
    ]


def _forms(track: Track, named: str, config: RunConfig) -> list[str]:
    """The series that may measure this track. One that the user names is the only one."""
    standard, simple = list(track.series[:1] or [""]), [track.simple_series] if track.simple_series else []
    if named:
        series = next((known for known in (*track.series, *simple) if known.lower() == named.lower()), named)
        check_series(track, series)
        return [series]
    if config.is_auto("form"):
        return standard + simple
    return simple if config.form == "simple" else standard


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
