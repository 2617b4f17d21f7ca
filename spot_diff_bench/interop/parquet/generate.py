"""Making a track's cases on a Ray cluster, as parquet shards."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spot_diff_bench.core.errors import InputError, require_extra
from spot_diff_bench.core.files import write_whole
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.generate import Generated, holding
from spot_diff_bench.datasets.recipes import Recipe
from spot_diff_bench.interop.parquet.card import card_note
from spot_diff_bench.interop.parquet.cluster import Cluster
from spot_diff_bench.interop.parquet.shards import CASES_A_SHARD, SHARD_PATTERN, shard_path, write_shard
from spot_diff_bench.interop.parquet.table import Table, parquet_files
from spot_diff_bench.tracks.making import make_case


@dataclass(frozen=True)
class _Shard:
    path: Path
    indices: range
    recipe: Recipe
    record: Mapping[str, Any]


def generate_shards(recipe: Recipe, n: int, out: Path, cluster: Cluster, *, force: bool = False) -> Generated:
    """Shard k always holds the same indices, so a larger `n` keeps all the full ones."""
    require_extra("pyarrow", "ray")
    folder, record = out / recipe.name, recipe.record()
    with holding(folder):
        lengths = _finished(folder, record, force)
        shards = [
            _Shard(shard_path(folder, number), range(start, min(start + CASES_A_SHARD, n)), recipe, record)
            for number, start in enumerate(range(0, n, CASES_A_SHARD))
        ]
        wanted = {shard.path: len(shard.indices) for shard in shards}
        further = {
            path: over for path, length in lengths.items() if (over := length - wanted.get(path, 0)) > 0
        }
        notes = []
        if force:
            for path in further:
                path.unlink()
                del lengths[path]
        elif further:
            notes.append(
                f"The folder's {sum(further.values())} further cases were kept; --force removes them."
            )
        missing = [shard for shard in shards if lengths.get(shard.path, 0) < len(shard.indices)]
        made = cluster.map_unordered(_make_shard, missing)
        for shard, content in with_progress(made, f"Making {recipe.name} shards", len(missing)):
            write_whole(shard.path, content)
    return Generated(recipe.name, folder, n, n - sum(len(shard.indices) for shard in missing), notes)


def _finished(folder: Path, record: Mapping[str, Any], force: bool) -> dict[Path, int]:
    """The number of cases in each whole shard of this recipe. A damaged shard is made again."""
    lengths, others = {}, []
    for path in parquet_files(folder):
        if path.parent != folder or not path.match(SHARD_PATTERN):
            raise InputError(f"{path} is no shard of ours, and would be read as one. Choose another --out.")
        try:
            table = Table(path)
        except InputError:
            path.unlink()
            continue
        if table.note.get("recipe") == record:
            lengths[path] = table.length
        elif force:
            others.append(path)
        else:
            theirs = table.note.get("recipe") or {}
            differing = [name for name in record if theirs and theirs.get(name) != record[name]]
            raise InputError(
                f"{folder} holds other cases: {path.name} differs in its "
                f"{' and '.join(differing) or 'origin'}. Choose another --out, or replace them with --force."
            )
    for path in others:
        path.unlink()
    return lengths


def _make_shard(shard: _Shard) -> bytes:
    """Runs on a worker, and returns the file, so that the nodes need no shared disk."""
    recipe = shard.recipe
    if recipe.record() != shard.record:
        raise InputError(
            "A node of the cluster has another release of spot-diff-bench, or other source files."
        )
    shipped = recipe.shipped()
    cases = (
        shipped[index] if index < len(shipped) else make_case(recipe.draw(index)) for index in shard.indices
    )
    sink = io.BytesIO()
    note = {"recipe": shard.record, **card_note(frozen=recipe.frozen, ours=not recipe.sources)}
    write_shard(sink, cases, note, lambda case: recipe.frozen)
    return sink.getvalue()
