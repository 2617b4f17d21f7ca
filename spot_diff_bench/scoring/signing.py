"""What a score was earned on: the cases and their wording, as records and as one line."""

from collections.abc import Collection, Iterator

from spot_diff_bench.core.config import Signed, settings_of
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.datasets.freeze import Identity
from spot_diff_bench.scoring.model import (
    DatasetRecord,
    VariantRecord,
)
from spot_diff_bench.scoring.own import are_own_cases
from spot_diff_bench.stored.records import EyeChart, JudgeRecord, text_sha256

SHOWN_HASH_LENGTH = 12
CHART_SPLIT = "eyechart"
CHART_VERSIONS = {1: "0.2.0", 2: "0.3.0"}
"""An eye chart signs as the release that introduced its method."""


def chart_version(chart: EyeChart) -> str:
    if chart.method not in CHART_VERSIONS:
        raise InputError(
            f"This chart was steered by method {chart.method}, from a later release. Upgrade spot-diff-bench."
        )
    return CHART_VERSIONS[chart.method]


def dataset_record(identity: Identity, tracks: Collection[str]) -> DatasetRecord:
    frozen = identity.frozen.issuperset(tracks)
    version = None if are_own_cases(tracks) else identity.split.version
    return DatasetRecord(version=version, split=identity.label, digest=identity.digest, frozen=frozen)


def variant_record(
    asked: Signed, prompt: str | None = None, judge: JudgeRecord | None = None
) -> VariantRecord:
    return VariantRecord(
        **asked.model_dump(include=set(Signed.model_fields)),
        prompt_sha256=None if prompt is None else text_sha256(prompt),
        judge=judge.model if judge else None,
        judge_prompt_sha256=judge.prompt_sha256 if judge else None,
    )


def signature(dataset: DatasetRecord, variant: VariantRecord, chart: EyeChart | None = None) -> str:
    parts = {
        "version": dataset.version,
        "split": dataset.split if dataset.frozen or chart else f"{dataset.split}(not-frozen)",
        "method": chart and chart.method,
        "success": f"{chart.success:g}" if chart and chart.success != 0.5 else None,
        "seed": chart and str(chart.seed),
        "data": dataset.digest[:SHOWN_HASH_LENGTH],
        **dict(_signed_settings(variant)),
        "prompt": variant.prompt_sha256 and variant.prompt_sha256[:SHOWN_HASH_LENGTH],
        "judge": variant.judge,
        "judge-prompt": variant.judge_prompt_sha256 and variant.judge_prompt_sha256[:SHOWN_HASH_LENGTH],
    }
    return "|".join(f"{name}:{value}" for name, value in parts.items() if value)


def _signed_settings(variant: VariantRecord) -> Iterator[tuple[str, str]]:
    """Those that are not at their defaults, and always the coordinates."""
    stated = {
        "coords",
        *(name for name, value in variant if value != VariantRecord.model_fields[name].default),
    }
    for name, tags in settings_of(Signed):
        if tags.signed and name in stated:
            part, _, value = tags.signed.format(getattr(variant, name)).partition(":")
            yield part, value
