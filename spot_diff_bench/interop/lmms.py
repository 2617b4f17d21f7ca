"""Writing a task for lmms-eval: the cases, and a YAML file that names the functions in `lmms_task`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import TaggedScalar

from spot_diff_bench.core.case import Case, Coords
from spot_diff_bench.core.config import Signed
from spot_diff_bench.core.files import FORMAT, atomic_output
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import load_freeze
from spot_diff_bench.datasets.records import CANARY
from spot_diff_bench.interop.parquet.table import Columns, Row, write_rows
from spot_diff_bench.interop.trainers import SCHEMAS
from spot_diff_bench.scoring.signing import dataset_record, signature, variant_record
from spot_diff_bench.tracks.grading import with_coords

_DATA_FILE = "test.parquet"
_COLUMNS: Columns = {
    **SCHEMAS["trl"].columns,
    "track_size": "int64",
    "split": "string",
    "profiles": "string[]",
    "canary": "string",
}
# lmms-eval's own cap of 1,024 cuts many replies short, and a task cannot tell that it did.
_MAX_TOKENS = 4096


def write_task(cases: Sequence[Case], coords: Coords, out: Path) -> str:
    """Write the task's folder, and return the name to give lmms-eval's --tasks."""
    freeze = load_freeze()
    identity, sizes = freeze.identify(cases), Counter(case.track for case in cases)
    profiles = [name for name, weights in identity.split.profiles.items() if identity.frozen >= set(weights)]

    def row(case: Case) -> Row:
        return SCHEMAS["trl"].row(with_coords(case, coords), 0) | {
            "track_size": sizes[case.track],
            "split": identity.split.name,
            "profiles": profiles,
            "canary": CANARY if freeze.holds(case) else None,
        }

    name = f"spot_diff_{identity.label}" + (f"_{coords}" if coords != "pixel" else "")
    signed = signature(dataset_record(identity, sizes), variant_record(Signed(coords=coords)))
    config = _config(name, list(sizes), profiles) | {
        "metadata": {"version": identity.split.version, "signature": signed}
    }
    with atomic_output(out) as draft:
        draft.mkdir()
        with (draft / _DATA_FILE).open("wb") as sink:
            rows = map(row, with_progress(cases, "Writing rows", len(cases)))
            write_rows(sink, _COLUMNS, rows, {"format": FORMAT})
        yaml = YAML()
        # lmms-eval reads YAML 1.1, where a track named "on" or "no" is a boolean unless it is quoted.
        yaml.version = (1, 1)
        yaml.dump(config, draft / f"{name}.yaml")
    return name


def _config(name: str, tracks: Sequence[str], profiles: Sequence[str]) -> dict[str, Any]:
    aggregations = {
        **dict.fromkeys(tracks, "track_score"),
        **{f"vpi_{profile}": "index" for profile in profiles},
        "failed_calls": "failed_calls",
    }
    hooks = ("doc_to_visual", "doc_to_text", "doc_to_messages", "doc_to_target", "process_results")
    return {
        "task": name,
        "dataset_path": "parquet",
        "dataset_kwargs": {"data_files": {"test": _DATA_FILE}},
        "test_split": "test",
        "output_type": "generate_until",
        # By default a reply ends at its first blank line, which may come before its answer.
        "generation_kwargs": {"max_new_tokens": _MAX_TOKENS, "temperature": 0, "until": []},
        # Our parser has its own rules for thinking.
        "reasoning_tags": "none",
        **{hook: _function(hook) for hook in hooks},
        "metric_list": [
            {"metric": metric, "aggregation": _function(how), "higher_is_better": how != "failed_calls"}
            for metric, how in aggregations.items()
        ],
    }


def _function(name: str) -> TaggedScalar:
    """A function of `lmms_task`, with the tag that makes lmms-eval import it."""
    return TaggedScalar(f"spot_diff_bench.harnesses.lmms_task.{name}", tag="!function")
