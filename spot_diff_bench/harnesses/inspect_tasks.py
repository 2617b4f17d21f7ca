"""The benchmark as an Inspect task, with our prompts, parser and scorers.

inspect eval spot_diff_bench/vpb --model openai/gpt-4o -T split=lite -T tracks=count,color
"""

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, Content, ContentImage, ContentText, ModelOutput
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState

from spot_diff_bench.core.case import COORDS, Case, Coords, Reply
from spot_diff_bench.core.config import Signed
from spot_diff_bench.core.errors import InputError
from spot_diff_bench.core.images import Picture

if TYPE_CHECKING:
    from spot_diff_bench.datasets.freeze import Identity

# Inspect imports this module whenever it looks for any task, so the rest is imported on use.

_FINISH_REASONS = {"max_tokens": "length", "model_length": "length", "content_filter": "refusal"}


@task
def vpb(
    split: str | None = None,
    tracks: str | Sequence[str] = (),
    coords: Coords = "pixel",
    dataset: str | None = None,
    per_track: int | None = None,
) -> Task:
    """How precisely a model sees.

    Args:
        split: "lite" (the default), "standard" or "hard".
        tracks: The tracks to run; all by default.
        coords: The box convention that the prompts ask for.
        dataset: A dataset folder, in place of a split.
        per_track: Only the first cases of each track.
    """
    from spot_diff_bench.api.cases import load_dataset
    from spot_diff_bench.datasets.freeze import by_track, load_freeze
    from spot_diff_bench.datasets.images import check_images
    from spot_diff_bench.scoring.signing import dataset_record, signature, variant_record

    if coords not in COORDS:
        raise InputError(f"There is no box convention '{coords}'. Choose one of {', '.join(COORDS)}.")
    cases = load_dataset(dataset, split=split, tracks=tracks, limit=per_track)
    check_images(cases)
    identity = load_freeze().identify(cases)
    sizes = {name: len(group) for name, group in by_track(cases).items()}
    return Task(
        dataset=[_sample(case, coords, sizes[case.track], identity) for case in cases],
        scorer=precision(coords),
        version=identity.split.version,
        metadata={
            "signature": signature(dataset_record(identity, sizes), variant_record(Signed(coords=coords)))
        },
    )


@metric
def tracks_and_index() -> Metric:
    """Each track's mean, marked where cases are missing, and each index whose tracks are whole and frozen."""

    def compute(scores: list[SampleScore]) -> Value:
        from spot_diff_bench.datasets.freeze import load_freeze
        from spot_diff_bench.scoring.index import weighted_index

        groups: dict[str, list[SampleScore]] = {}
        for score in scores:
            groups.setdefault((score.sample_metadata or {})["case"]["track"], []).append(score)
        figures, indexed = {}, {}
        for name, group in groups.items():
            about = group[0].sample_metadata or {}
            mean = sum(score.score.as_float() for score in group) / len(group)
            whole = len({score.sample_id for score in group}) == about["track_size"]
            figures[name if whole else f"{name} (partial)"] = mean
            if whole and about["frozen"]:
                indexed[name] = mean
        split = (scores[0].sample_metadata or {}).get("split") if scores else None
        for profile, weights in load_freeze().split(split).profiles.items():
            if (index := weighted_index(indexed, weights)) is not None:
                figures[f"vpi_{profile}"] = index
        return figures

    return compute


@scorer(metrics=[tracks_and_index()])
def precision(coords: Coords = "pixel") -> Scorer:
    """Grades from the sample's own metadata, so that `inspect score` can grade a log again."""
    from spot_diff_bench.core.files import to_json
    from spot_diff_bench.datasets.records import case_from_record
    from spot_diff_bench.tracks import Variant, track_of
    from spot_diff_bench.tracks.grading import grade_reply

    async def score(state: TaskState, target: Target) -> Score:
        case = case_from_record(state.metadata["case"], Path(), f"Sample {state.sample_id}")
        output = state.output
        if not output.choices or _failed(output):
            raise RuntimeError(f"{case.id} got no reply, which is not a wrong answer.")
        reply = Reply(output.completion, _FINISH_REASONS.get(output.stop_reason, "stop"))
        outcome = grade_reply(case, track_of(case).wordings(case, Variant(coords))[0], reply)
        return Score(
            value=outcome.grade.score,
            answer=to_json(outcome.answer),
            explanation=outcome.status,
            metadata={"status": outcome.status},
        )

    return score


def _failed(output: ModelOutput) -> bool:
    """Inspect words a request that was refused for its length as a reply, though one with no tokens."""
    if output.stop_reason == "model_length":
        return not (output.usage and output.usage.output_tokens)
    silent = output.stop_reason == "unknown" and not output.completion.strip()
    return silent or bool(output.error and output.stop_reason != "content_filter")


def _sample(case: Case, coords: Coords, track_size: int, identity: "Identity") -> Sample:
    from spot_diff_bench.datasets.records import case_record
    from spot_diff_bench.tracks import Variant, track_of

    wording = track_of(case).wordings(case, Variant(coords))[0]
    pictures = iter(case.images)
    content: list[Content] = [
        ContentText(text=part) if isinstance(part, str) else ContentImage(image=_address(next(pictures)))
        for part in wording.question(case).parts()
    ]
    return Sample(
        input=[ChatMessageUser(content=content)],
        target=wording.write(case.truth),
        id=case.id,
        metadata={
            "case": case_record(case),
            "track_size": track_size,
            "frozen": case.track in identity.frozen,
            "split": identity.split.name,
        },
    )


def _address(picture: Picture) -> str:
    if isinstance(picture.source, Path):
        return str(picture.source.resolve())
    return "data:image/png;base64," + base64.b64encode(picture.png()).decode()
