"""Write a task for lmms-eval: the cases, and a YAML file that names the functions in `lmms_task`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from spot_diff_bench.api.freeze import load_freeze
from spot_diff_bench.core.case import Case, Coords
from spot_diff_bench.core.files import FORMAT, atomic_output
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.records import CANARY
from spot_diff_bench.interop.parquet.table import Columns, Row, write_rows
from spot_diff_bench.interop.parquet.trainers import SCHEMAS, trl_row
from spot_diff_bench.scoring.signing import dataset_record, signature, variant_record
from spot_diff_bench.tracks import Variant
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


class _Function(str):
    """The name of a function in `lmms_task`."""


class _Dumper(yaml.SafeDumper):
    """It writes a `_Function` with the tag that lmms-eval imports by."""


_Dumper.add_representer(
    _Function,
    lambda dumper, name: dumper.represent_scalar("!function", f"spot_diff_bench.harnesses.lmms_task.{name}"),
)


def write_task(cases: Sequence[Case], coords: Coords, out: Path) -> str:
    """The task's name is returned."""
    freeze = load_freeze()
    identity, sizes = freeze.identify(cases), Counter(case.track for case in cases)
    profiles = [name for name, weights in identity.split.profiles.items() if identity.frozen >= set(weights)]

    def row(case: Case) -> Row:
        return trl_row(with_coords(case, coords)) | {
            "track_size": sizes[case.track],
            "split": identity.split.name,
            "profiles": profiles,
            "canary": CANARY if freeze.holds(case) else None,
        }

    name = f"spot_diff_{identity.label}" + (f"_{coords}" if coords != "pixel" else "")
    signed = signature(dataset_record(identity, sizes), variant_record(Variant(coords)))
    config = _config(name, list(sizes), profiles) | {
        "metadata": {"version": identity.split.version, "signature": signed}
    }
    with atomic_output(out) as draft:
        draft.mkdir()
        with (draft / _DATA_FILE).open("wb") as sink:
            rows = map(row, with_progress(cases, "Writing rows", len(cases)))
            write_rows(sink, _COLUMNS, rows, {"format": FORMAT})
        (draft / f"{name}.yaml").write_text(yaml.dump(config, Dumper=_Dumper, sort_keys=False), "utf-8")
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
        **{hook: _Function(hook) for hook in hooks},
        "metric_list": [
            {"metric": metric, "aggregation": _Function(how), "higher_is_better": how != "failed_calls"}
            for metric, how in aggregations.items()
        ],
    }
