"""What lmms-eval calls in a task of `export --format lmms-eval`. Exported tasks name this module's path."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, TypeAlias

from spot_diff_bench.core.images import on_white
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.interop.trainers import gold_reply, score_reply
from spot_diff_bench.scoring.index import weighted_index

Doc: TypeAlias = Mapping[str, Any]
Results: TypeAlias = Sequence[Mapping[str, Any]]

_FAILURES = ("[LMMS_EVAL_REQUEST_FAILED", "[LMMS_EVAL_BUDGET_EXCEEDED")


def doc_to_visual(doc: Doc) -> list[Any]:
    return [on_white(image) for image in doc["images"]]


def doc_to_text(doc: Doc, lmms_eval_specific_kwargs: Any = None) -> str:
    return str(doc["prompt"][0]["content"][-1]["text"])


def doc_to_messages(doc: Doc) -> list[dict[str, Any]]:
    """Each image after its label. lmms-eval's older "simple" models take the two functions above instead."""
    images = iter(doc_to_visual(doc))
    content = [
        {"type": "image", "url": next(images)} if part["type"] == "image" else part
        for part in doc["prompt"][0]["content"]
    ]
    return [{"role": "user", "content": content}]


def doc_to_target(doc: Doc) -> str:
    return gold_reply(doc)


def process_results(doc: Doc, results: Sequence[str]) -> dict[str, Any]:
    """A failed call gets no score. Many of lmms-eval's models report theirs as an empty reply."""
    failed = sum(not reply or reply.startswith(_FAILURES) for reply in results)
    score = None if failed else fmean(score_reply(doc, reply) for reply in results)
    # lmms-eval takes a standard error over whatever is named "score", which would be wrong for an index.
    for_index = {"value": score, **{name: doc[name] for name in ("track", "track_size", "split")}}
    return {
        doc["track"]: {} if score is None else {"score": score},
        **{f"vpi_{profile}": {**for_index, "profile": profile} for profile in doc["profiles"]},
        "failed_calls": {"count": failed},
    }


def track_score(results: Results) -> float | None:
    """None if a call failed, since the mean of the rest would be over other cases."""
    return fmean(result["score"] for result in results) if all(results) else None


def index(results: Results) -> float | None:
    """None unless each weighted track is whole."""
    by_track: dict[str, list[Mapping[str, Any]]] = {}
    for result in results:
        if result["value"] is not None:
            by_track.setdefault(result["track"], []).append(result)
    whole = {
        track: fmean(result["value"] for result in group)
        for track, group in by_track.items()
        if len(group) == group[0]["track_size"]
    }
    return weighted_index(whole, load_freeze().split(results[0]["split"]).profiles[results[0]["profile"]])


def failed_calls(results: Results) -> int:
    return sum(result["count"] for result in results)
