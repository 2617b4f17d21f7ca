"""Writing cases as parquet for other tools."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.files import atomic_output
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import Freeze, by_track
from spot_diff_bench.interop.parquet import published
from spot_diff_bench.interop.parquet.card import card_note, write_card
from spot_diff_bench.interop.parquet.shards import CASES_A_SHARD, shard_path, write_shard
from spot_diff_bench.interop.parquet.table import SUFFIX, write_rows


def export_shards(cases: Sequence[Case], out: Path, freeze: Freeze) -> None:
    """A folder in our schema, with a card."""
    with atomic_output(out) as draft:
        for path, shard in _shards(cases, draft):
            with path.open("wb") as sink:
                write_shard(sink, shard, _note(shard, freeze), freeze.holds)
        write_card(draft, freeze.identify(cases).split)


def export_published(cases: Sequence[Case], out: Path, freeze: Freeze) -> None:
    """One file in the published DiffSpot schema, or a folder of them with a card."""

    def write(path: Path, some: Sequence[Case]) -> None:
        with path.open("wb") as sink:
            write_rows(sink, published.COLUMNS, map(published.row_of, some), _note(some, freeze))

    with atomic_output(out) as draft:
        if out.suffix.lower() == SUFFIX:
            write(draft, cases)
            return
        for path, shard in _shards(cases, draft):
            write(path, shard)
        write_card(draft, freeze.identify(cases).split)


def _shards(cases: Sequence[Case], folder: Path) -> Iterable[tuple[Path, Sequence[Case]]]:
    shards = []
    for track, group in by_track(cases).items():
        (folder / track).mkdir(parents=True)
        for number, start in enumerate(range(0, len(group), CASES_A_SHARD)):
            shards.append((shard_path(folder / track, number), group[start : start + CASES_A_SHARD]))
    return with_progress(shards, "Writing shards", len(shards))


def _note(cases: Sequence[Case], freeze: Freeze) -> dict[str, Any]:
    frozen = [freeze.holds(case) for case in cases]
    return card_note(frozen=any(frozen), ours=all(frozen))
