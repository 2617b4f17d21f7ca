"""What may change when a run resumes, and what would mix two experiments in one score."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.config import RunConfig, flag, settings_of
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.messages import one_line, visible
from spot_diff_bench.models.hosted.endpoint import without_secrets
from spot_diff_bench.stored.records import EyeChart, Limit, ModelRecord, OwnImages, Response, RunSettings
from spot_diff_bench.stored.run import VERDICTS_FILE, StoredRun
from spot_diff_bench.tracks.probes.survey import Survey

_HELD = {"run": "a run on fixed cases", "eyechart": "an eye chart", "shrink": "a search over image sizes"}


def resumed_settings(earlier: StoredRun, new: RunSettings) -> RunSettings:
    """The new settings with the run's history, or an error that names each difference."""
    old = earlier.settings
    if old.command != new.command:
        raise InputError(
            f"{earlier.folder} holds {_HELD[old.command]}. Resume it with `{old.command}`, "
            "or choose another --out."
        )
    if old.shrink != new.shrink:
        raise InputError(f"{earlier.folder} holds a search on other cases. Choose another --out.")
    refused = [*_differences(old, new, _fixed(old))]
    # Only stored replies limit a change, so a token limit that the server refused can be lowered again.
    paid = [
        line
        for line in (*earlier.responses.values(), *earlier.calls.values())
        if not line.failed and line.calls is None
    ]
    paid += [
        Response(**key._asdict(), max_tokens=batch.max_tokens)
        for batch in earlier.batches
        for key in batch.questions
    ]
    if any(batch.endpoint != new.endpoint for batch in earlier.batches):
        refused.append("a batch is still open at another --base-url")
    if not all(_fits_limit(line, new.max_tokens) for line in paid):
        refused += (f"{found} (it may only be raised)" for found in _differences(old, new, ["max_tokens"]))
    if not old.shrink and any(line.repeat >= new.repeats for line in paid):
        refused += (f"{found} (it may only be raised)" for found in _differences(old, new, ["repeats"]))
    if old.prompt != new.prompt:
        refused.append("the prompt (--prompt-file) is another")
    if refused:
        raise InputError(
            f"{earlier.folder} holds a run with other settings: {'; '.join(refused)}. "
            "Give the same settings to resume it, or choose another --out."
        )
    changes = [*_differences(old, new, _rising(old)), *_judge_changes(earlier, new)]
    if old.endpoint != new.endpoint:
        changes.append("the endpoint changed")
    history = {
        "started": old.started,
        "probe": old.probe,
        "warmed_up": old.warmed_up,
        "warnings": list(dict.fromkeys(old.warnings + new.warnings)),
        "changes": old.changes + [f"{new.updated}: {change}" for change in changes],
    }
    return new.model_copy(update=history)


def extended_cases(earlier: StoredRun, chosen: Sequence[Case]) -> list[Case]:
    """The run's cases and the newly chosen ones, each track's together."""
    by_id = {case.id: case for case in chosen}
    for old in earlier.cases:
        new = by_id.get(old.id)
        if new is not None and new.digest() != old.digest():
            parts = [
                part for part in ("prompt", "images", "truth") if getattr(old, part) != getattr(new, part)
            ]
            raise InputError(
                f"{earlier.folder} holds a run on other cases: {old.id} differs in its "
                f"{' and '.join(parts) or 'level or attributes'}. "
                "Give the same dataset, or choose another --out."
            )
    if all(case.id in by_id for case in earlier.cases):
        return list(chosen)
    tracks: dict[str, dict[str, Case]] = {}
    for case in (*earlier.cases, *chosen):
        tracks.setdefault(case.track, {})[case.id] = case
    return [case for cases in tracks.values() for case in cases.values()]


def extended_chart(
    earlier: StoredRun, config: RunConfig, wanted: Sequence[tuple[Limit, ...]]
) -> tuple[EyeChart, list[tuple[Limit, ...]]]:
    """The folder's chart with any further calls, and those of the wanted limits that it has in no form."""
    assert earlier.settings.eyechart is not None
    chart = earlier.settings.eyechart.model_copy(deep=True)
    for name in ("seed", "success"):
        if getattr(config, name) not in (None, getattr(chart, name)):
            raise InputError(
                f"{earlier.folder} holds an eye chart of {name} {getattr(chart, name)}. "
                f"Leave out {flag(name)} to resume it, or choose another --out."
            )
    held = {(limit.track, limit.series): limit for limit in chart.limits}
    new = []
    for forms in wanted:
        same = [(held[key], form) for form in forms if (key := (form.track, form.series)) in held]
        alike = [(limit, form) for limit, form in same if limit.probes == form.probes]
        for limit, form in alike:
            limit.calls = max(limit.calls, form.calls)
        if same and not alike:
            raise InputError(
                f"{earlier.folder} holds {forms[0].track} on these images in the other form. "
                "Leave out --form to resume it, or choose another --out."
            )
        if not same:
            new.append(forms)
    return chart, new


def extended_images(
    earlier: StoredRun, given: Sequence[OwnImages], surveys: Mapping[str, Survey]
) -> list[OwnImages]:
    """The chart's sets of images with any further ones. Each that it has must be given again, unchanged."""
    assert earlier.settings.eyechart is not None
    held = {each.series: each for each in earlier.settings.eyechart.own_images}
    for old in (each for series, each in held.items() if series not in surveys):
        rival = next((each for series, each in surveys.items() if series not in held), None)
        if rival is None or not (rival.label == old.label or _share_an_image(rival, old)):
            raise InputError(
                f"{earlier.folder} holds a chart on the images of {visible(old.label)}. "
                "Give them as --images to resume it, or choose another --out."
            )
        strange = [visible(str(image.path)) for image in rival.images if image.checksum not in old.checksums]
        change = f"{strange[0]} is new or was altered" if strange else "a file was removed or renamed"
        raise InputError(
            f"The images of {visible(rival.label)} have changed since the chart in {earlier.folder} was "
            f"begun: {change}. Put them back as they were, or choose another --out."
        )
    return list((held | {each.series: each for each in given}).values())


def _share_an_image(found: Survey, stored: OwnImages) -> bool:
    return any(image.checksum in stored.checksums for image in found.images)


def _fixed(record: ModelRecord) -> list[str]:
    return ["adapter", "model", *(name for name, tags in settings_of(type(record)) if tags.shapes_reply)]


def _rising(record: ModelRecord) -> list[str]:
    return [name for name, tags in settings_of(type(record)) if tags.may_rise]


def _judge_changes(earlier: StoredRun, new: RunSettings) -> list[str]:
    old, judge = earlier.settings.judge, new.judge
    if old is None or judge is None or all(verdict.failed for verdict in earlier.verdicts.values()):
        return []
    refused = [*_differences(old, judge, _fixed(old), "judge_")]
    if old.prompt_sha256 != judge.prompt_sha256:
        refused.append("its prompt (--judge-prompt-file) is another")
    if refused:
        raise InputError(
            f"{earlier.folder} holds another judge's verdicts: {'; '.join(refused)}. "
            f"To judge the same replies anew, move {VERDICTS_FILE} out of the folder."
        )
    return [*_differences(old, judge, _rising(old), "judge_")]


def _differences(old: ModelRecord, new: ModelRecord, names: Iterable[str], prefix: str = "") -> Iterator[str]:
    for name in names:
        # A stored run may hold a secret that its release did not hide, and this message must not print it.
        was, now = without_secrets(getattr(old, name)), without_secrets(getattr(new, name))
        if was != now:
            yield f"{flag(prefix + name)} was {_shown(was)} and is now {_shown(now)}"


def _shown(value: object) -> str:
    return "not set" if value in (None, [], {}) else one_line(str(value), 200)


def _fits_limit(reply: Response, limit: int | None) -> bool:
    """Whether a stored reply could have come under this token limit."""
    if limit is None or reply.max_tokens == limit:
        return reply.max_tokens == limit
    length = reply.usage.output_tokens
    # A reply's own limit may have been the server's, which shows only in its length.
    return limit > ((reply.max_tokens or length or 0) if reply.cut_off or not length else length)
