"""Writing cases as parquet for other tools, with the dataset card that the hub and `datasets` read."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spot_diff_bench.core.case import Case
from spot_diff_bench.core.files import atomic_output, write_whole
from spot_diff_bench.core.progress import with_progress
from spot_diff_bench.datasets.freeze import Freeze, Split, by_track
from spot_diff_bench.datasets.records import CANARY
from spot_diff_bench.interop.parquet import published
from spot_diff_bench.interop.parquet.shards import CASES_A_SHARD, SHARD_PATTERN, shard_path, write_shard
from spot_diff_bench.interop.parquet.table import SUFFIX, Table, write_rows
from spot_diff_bench.tracks import all_track_names

CARD_FILE = "README.md"
_CARD_TEMPLATE = Path(__file__).with_name("card.md.jinja")
_CARD_SIGN = "<!-- Written by spot_diff_bench. Delete this line to keep your own edits. -->"


def export_shards(cases: Sequence[Case], out: Path, freeze: Freeze) -> None:
    """A folder in our schema, with a card."""
    with atomic_output(out) as draft:
        for path, shard in _split_into_shards(cases, draft):
            with path.open("wb") as sink:
                write_shard(sink, shard, _note_of(shard, freeze), freeze.holds)
        write_card(draft, freeze.identify(cases).split)


def export_published(cases: Sequence[Case], out: Path, freeze: Freeze) -> None:
    """One file in the published DiffSpot schema, or a folder of them with a card."""

    def write(path: Path, some: Sequence[Case]) -> None:
        with path.open("wb") as sink:
            write_rows(sink, published.COLUMNS, map(published.row_of, some), _note_of(some, freeze))

    with atomic_output(out) as draft:
        if out.suffix.lower() == SUFFIX:
            write(draft, cases)
            return
        for path, shard in _split_into_shards(cases, draft):
            write(path, shard)
        write_card(draft, freeze.identify(cases).split)


def _split_into_shards(cases: Sequence[Case], folder: Path) -> Iterable[tuple[Path, Sequence[Case]]]:
    shards = []
    for track, group in by_track(cases).items():
        (folder / track).mkdir(parents=True)
        for number, start in enumerate(range(0, len(group), CASES_A_SHARD)):
            shards.append((shard_path(folder / track, number), group[start : start + CASES_A_SHARD]))
    return with_progress(shards, "Writing shards", len(shards))


def _note_of(cases: Sequence[Case], freeze: Freeze) -> dict[str, Any]:
    frozen = [freeze.holds(case) for case in cases]
    return card_note(frozen=any(frozen), ours=all(frozen))


def card_note(*, frozen: bool, ours: bool) -> dict[str, Any]:
    """A file's footer, which the card reads: whether it holds test cases, and whether we drew them all."""
    return {"canary": CANARY if frozen else None, "ours": ours}


def write_card(folder: Path, split: Split) -> None:
    """Describe the tracks that the folder holds. A README of the user's own is left alone."""
    from jinja2 import StrictUndefined, Template

    card = folder / CARD_FILE
    if card.exists() and _CARD_SIGN.encode() not in card.read_bytes():
        return
    found = {
        name: [Table(file) for file in (folder / name).glob(SHARD_PATTERN)] for name in all_track_names()
    }
    tables = [table for group in found.values() for table in group]
    template = Template(
        _CARD_TEMPLATE.read_text("utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=StrictUndefined,
    )
    text = template.render(
        sign=_CARD_SIGN,
        version=split.version,
        shard_pattern=SHARD_PATTERN,
        tracks=[split.track(name) for name in found if found[name]],
        sizes={name: sum(table.length for table in group) for name, group in found.items()},
        columns=tables[0].columns,
        ours=all(table.note.get("ours") for table in tables),
        canaries=sorted({str(table.note["canary"]) for table in tables if table.note.get("canary")}),
    )
    write_whole(card, text)
