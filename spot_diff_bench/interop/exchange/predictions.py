"""A run's replies to the published DiffSpot data, in the form that its own judge reads."""

from spot_diff_bench.answers import strip_thinking
from spot_diff_bench.core.files import to_json, write_whole
from spot_diff_bench.interop.parquet.published import is_published
from spot_diff_bench.stored.records import Key
from spot_diff_bench.stored.run import PREDICTIONS_FILE, StoredRun


def write_predictions(run: StoredRun) -> None:
    """A line for each such case's first repeat. One with no reply has none, lest it be judged a miss."""
    cases = [case for case in run.cases if is_published(case)]
    if not cases:
        return
    lines = (
        {
            "id": case.id,
            "split": case.level,
            "model": run.settings.model,
            # Replies to our structured prompt must not pass for replies to the published one.
            "prompt_version": "v1.0" if run.settings.protocol == "open" else "structured",
            "raw_response": response.reply,
            "prediction": (strip_thinking(response.reply or "") or "").strip(),
        }
        for case in cases
        if (response := run.responses.get(Key(case.id))) and not response.failed
    )
    write_whole(run.folder / PREDICTIONS_FILE, "".join(to_json(line) + "\n" for line in lines))
